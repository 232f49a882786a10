# @package _global_
# The settings of markovjs-gridworld. Ten episodes nearly always find the best path.
defaults:
  - override /env: gridworld
  - override /learner: q_learning

learner:
  episodes: 10
  learning_rate: 0.9
  epsilon: 0.1
