# @package _global_
# For large maps with several goals: optimism makes Q-learning try every order of them. Add env.map=FILE.
defaults:
  - override /env: gridworld
  - override /learner: q_learning

learner:
  steps: 5_000_000
  initial_value: 1.0
  epsilon: 0.1
