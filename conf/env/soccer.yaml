# Littman's soccer on a 4x5 pitch. The first goal ends the game.
name: soccer
discount: 0.9
move_limit: 100
