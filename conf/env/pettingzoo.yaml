# A parallel PettingZoo environment with discrete actions. Needs the pettingzoo extra.
name: pettingzoo
id: classic/rps-v2  # an id of PettingZoo's registry, or a module that has parallel_env
arguments: {}  # for the environment, as in env.arguments.max_cycles=50
discount: 0.9  # for learners that take the environment's; returns are reported undiscounted
