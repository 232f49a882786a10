# @package _global_
# WoLF-PHC on the grid game, with Bowling and Veloso's schedules as other implementations give them.
defaults:
  - override /env: grid_game
  - override /learner: wolf_phc

learner:
  steps: 100_000
  learning_rate: {start: 0.1, end: 0.0, halving: 5000, clock: steps}  # 1 / (10 + t / 500)
  delta_win: {start: 0.001, halving: 10_000, clock: steps}  # 1 / (1000 + t / 10)
  delta_lose: {start: 0.004, halving: 10_000, clock: steps}
