# @package _global_
defaults:
  - override /planner: continuous_sh
  - override /planner@opponent: sh
