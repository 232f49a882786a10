# @package _global_
# A quarter of an hour of self-play on one core, then a match against uct with 50 times the simulations.
defaults:
  - override /env: connect_four
  - override /learner: alphazero
  - override /planner@opponent: uct
  - override /evaluator: match
learner:
  games: 18000
opponent:
  iterations: 10000
evaluator:
  games: 400
