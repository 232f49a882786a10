# @package _global_
# The factory's published settings. They do not converge: docs/multi_agent.md says why.
defaults:
  - override /env: factory
  - override /learner: wolf_phc

env:
  move_limit: 15_000  # one unbroken episode
learner:
  steps: 15_000
  epsilon: 0.0
  learning_rate: 0.2
  delta_win: 0.0025
  delta_lose: 0.01
