# @package _global_
defaults:
  - override /planner: anytime_sh
  - override /planner@opponent: uct

planner:
  recommend: best_mean  # as published
