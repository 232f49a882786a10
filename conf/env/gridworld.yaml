# Collect every goal without stepping on a hazard.
name: gridworld
map:  # a file, or the rows themselves: S start, G goal, X hazard, # wall, . floor. Quote a row that has a #.
  - S X G
  - . . .
  - . . .
goal_reward: 1.0
hazard_reward: -1.0
step_reward: -0.01  # added to every move
discount: 0.9
observation: position_and_goals  # or position, which hides the goals that are left
move_limit: null  # null is enough for the shortest way to every goal
