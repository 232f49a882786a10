# @package _global_
# WoLF-PHC from a skewed start. With learner.delta_lose.start=5e-5 it is plain PHC.
defaults:
  - override /env: matching_pennies
  - override /learner: wolf_phc

learner:
  steps: 1_000_000
  first_policies: [[0.9, 0.1], [0.2, 0.8]]
  learning_rate: {start: 0.01, end: 0.0, halving: 1_000_000, clock: steps}  # 1 / (100 + t / 10000)
  delta_win: {start: 0.00005, halving: 20_000, clock: steps}  # 1 / (20000 + t)
  delta_lose: {start: 0.0001, halving: 20_000, clock: steps}
