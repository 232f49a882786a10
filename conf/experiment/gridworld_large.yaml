# @package _global_
# Plain Q-learning for large maps with several goals, from a fixed optimistic value. Add env.map=FILE.
defaults:
  - override /env: gridworld
  - override /learner: q_learning

learner:
  steps: 5_000_000
  initial_value: 1.0
  epsilon: 0.1
