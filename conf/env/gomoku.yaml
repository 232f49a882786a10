# Exactly five stones in a line win.
name: gomoku
size: 15  # 5 to 20
