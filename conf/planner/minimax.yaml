# Try every line, one move deeper each pass.
# The search stops at the first limit it reaches. With none set, docs/minimax.md gives its budget.
name: minimax
iterations: null  # positions a move
seconds: null  # a move
depth: null  # moves ahead, by either player
