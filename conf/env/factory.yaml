# Two robots pick bars from one dispenser and deliver them. It has no end.
name: factory
discount: 0.8
move_limit: 100  # play then starts again; values count the moves beyond it too
