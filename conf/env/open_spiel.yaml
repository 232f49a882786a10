# An OpenSpiel game of perfect information. Needs the open_spiel extra.
name: open_spiel
id: connect_four
arguments: {}  # the game's parameters, as in env.arguments.rows=5
