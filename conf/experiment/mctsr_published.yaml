# @package _global_
# The search settings of Zhang et al. 2024 (arXiv 2406.07394) and their code. Name a model and a file.
defaults:
  - override /env: word_problems
  - override /planner: mctsr
  - override /evaluator: accuracy

planner:
  iterations: 8
  exploration: 1.4
  children: 3
  suppress_from: 95
  suppress_to: 50
