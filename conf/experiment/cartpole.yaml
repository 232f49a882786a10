# @package _global_
# CartPole with the DQN settings of RL Baselines3 Zoo. Needs the gymnasium extra.
defaults:
  - override /env: gymnasium
  - override /learner: dqn
  - _self_

env:
  id: CartPole-v1
learner:
  steps: 5e4
  hidden: [256, 256]
  dueling: false
  worlds: 1
  round_moves: 256
  round_updates: 128
  warmup_steps: 1000
  replay_size: 1e5
  batch_size: 64
  discount: 0.99
  n_step: 1
  double: false
  reward_scale: 1
  target_updates: 128  # once a round
  learning_rate: 2.3e-3
  final_learning_rate: null
  max_gradient_norm: 10
  averaging: null
  epsilon: 0.04
  exploration_share: 0.16
evaluator:
  episodes: 100
