# Two players race through a 3x3 grid to one goal.
name: grid_game
discount: 0.9
move_limit: 100
