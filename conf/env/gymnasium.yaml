# Any Gymnasium environment with discrete actions. Needs the gymnasium extra.
name: gymnasium
id: CartPole-v1
arguments: {}  # for gymnasium.make, as in env.arguments.is_slippery=false
wrappers: null  # innermost first, as in ['FrameStackObservation(4)', minigrid.wrappers.ImgObsWrapper]
pixels: null  # whether images that may reach 255 are divided by that; null looks at a few of them
move_limit: null  # null is the environment's time limit, or 10,000 if it states none
discount: 0.99  # for learners that take the environment's; returns are reported undiscounted
