# A parallel PettingZoo environment with discrete actions. Needs the pettingzoo extra.
name: pettingzoo
id: classic/rps-v2  # an id of PettingZoo's registry, or a module that has parallel_env
arguments: {}  # for the environment, as in env.arguments.max_cycles=50
wrappers: null  # innermost first, as in ['supersuit.frame_stack_v1(4)']
pixels: null  # whether images that may reach 255 are divided by that; null looks at a few of them
move_limit: null  # null is 10,000
discount: 0.9  # for learners that take the environment's; returns are reported undiscounted
