# You, at the terminal. Type a move in the game's notation, ? for the legal moves, or quit.
name: human
