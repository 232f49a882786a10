# Flip the discs that you trap; most discs win.
name: reversi
size: 8  # even, 4 to 20
