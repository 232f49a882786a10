# An OpenSpiel game of perfect information. Needs the open_spiel extra.
name: open_spiel
id: connect_four
arguments: {}  # the game's parameters, as in env.arguments.rows=5
history: true  # tables tell states apart by their past, in games where it counts; null goes by the text alone
