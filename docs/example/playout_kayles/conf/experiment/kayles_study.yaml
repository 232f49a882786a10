# @package _global_
defaults:
  - override /env: kayles
  - override /planner: flat
  - override /evaluator: blunders

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      ++planner.playouts: 1,10
