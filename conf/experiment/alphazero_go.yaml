# @package _global_
# A quarter of an hour of self-play on one core, then a match against uct with ten times the simulations.
defaults:
  - override /env: go
  - override /learner: alphazero
  - override /planner@opponent: uct
  - override /evaluator: match
learner:
  channels: 32
  blocks: 3
env:
  size: 7
opponent:
  iterations: 2000
evaluator:
  games: 100
