# Any Gymnasium environment with discrete actions. Needs the gymnasium extra.
name: gymnasium
id: CartPole-v1
arguments: {}  # for gymnasium.make, as in env.arguments.is_slippery=false
discount: 0.99  # for learners that take the environment's; returns are reported undiscounted
