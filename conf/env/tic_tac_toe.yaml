# The m,n,k game: k or more stones in a line win.
name: tic_tac_toe
rows: 3  # 1 to 20
columns: 3  # 1 to 20
k: 3  # from 2 to the longer side
