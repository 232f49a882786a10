# @package _global_
defaults:
  - override /planner: sh
  - override /planner@opponent: uct
