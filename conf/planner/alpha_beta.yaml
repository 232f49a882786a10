# Minimax's value with pruning, a transposition table and move ordering.
# The search stops at the first limit it reaches. With none set, docs/minimax.md gives its budget.
name: alpha_beta
iterations: null  # positions a move
seconds: null  # a move
depth: null  # moves ahead, by either player
# solve=true asks for the game's result alone, and not for the quickest win. It sets no limit of its own.
