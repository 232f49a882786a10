# Explore an unseen maze.
name: maze
size: 64  # cells a side, inside a solid rim as thick as the sight
wall_density: 0.2
sight: 3  # cells revealed in each direction: 3 is a 7x7 block
move_limit: 1000
observation: map  # map, or the published window
window: 17  # cells a side of the window observation
patience: 60  # in training only, cut an episode after this many moves that reveal nothing
