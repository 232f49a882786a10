# Any Gymnasium environment with discrete actions. Needs the gymnasium extra.
name: gymnasium
id: CartPole-v1
arguments: {}  # for gymnasium.make, as in env.arguments.is_slippery=false
