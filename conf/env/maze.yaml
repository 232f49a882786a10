# Explore an unseen maze.
name: maze
size: 64  # cells a side, inside a solid rim as thick as the sight
wall_density: 0.2
sight: 3  # cells revealed in each direction: 3 is a 7x7 block
move_limit: 1000
observation: gains  # gains, map, or the published window
window: 17  # cells a side of the window observation

# Shaping, which training adds to the reward, and results leave out. lookahead uses the first three too.
edge_cost: 2.3  # of each unit that a move adds to the edge of the unseen area
island_cost: 6  # of each piece that a move cuts off that area
outer_bonus: 1.1  # for revealing a cell, times its distance from the centre in halves of the side
approach_bonus: 2.5  # after three moves that reveal nothing, for heading towards the unseen cells
revisit_cost: 1.5  # of a move, times the logarithm of the visits to its cell
patience: 60  # in training only, cut an episode after this many moves that reveal nothing
