# Uniformly random legal moves.
name: random
