# Go with area scoring, positional superko and no suicide. Black is player 0.
name: go
size: 9  # 2 to 19
komi: 7.5  # added to White's area; with a whole number a game can be drawn
