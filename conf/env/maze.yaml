# Explore an unseen maze.
name: maze
size: 64  # cells a side, inside a solid rim as thick as the sight
wall_density: 0.2
sight: 3  # cells revealed in each direction: 3 is a 7x7 block
move_limit: 1000
observation: map  # map, or the published window
window: 17  # cells a side of the window observation
edge_cost: 0.4  # in training only, the cost of each unit that a move adds to the edge of the unseen area
patience: 60  # in training only, cut an episode after this many moves that reveal nothing
