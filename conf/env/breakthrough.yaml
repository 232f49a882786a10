# Race a pawn to the far row.
name: breakthrough
size: 8  # 4 to 20
