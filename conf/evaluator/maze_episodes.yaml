# The maze's usual evaluator: whole episodes, with rivals on the same mazes.
name: maze_episodes
episodes: null  # null is 1,000, or 1 when a human plays
rivals: null  # further seats by name. null is frontier and lookahead beside a trained agent, and none beside a planner.
rival_episodes: 256  # the rivals play only this many of the first mazes, since lookahead is slow
