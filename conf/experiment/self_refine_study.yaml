# @package _global_
# Self-refine beside its baselines at 35 calls, by how much a rewrite helps and how noisy the judge is.
defaults:
  - override /env: sums
  - override /planner: mctsr
  - override /evaluator: accuracy

env:
  count: 500

planner:
  model: scripted

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      planner.script.repair: 0,0.1,0.3
      planner.script.judge_noise: 15,60
