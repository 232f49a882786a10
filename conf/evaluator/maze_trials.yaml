# Deep Maze's published protocol. It also measures an agent's teacher and members.
name: maze_trials
maps: 100
starts: 20  # on each map; a trial is one start on every map
rivals: {}  # further seats by name, as in +planner@evaluator.rivals.bar=frontier
