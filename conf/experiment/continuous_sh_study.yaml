# @package _global_
# continuous_sh on the games of anytime_sh_study, at its two smallest budgets.
defaults:
  - anytime_sh_study

hydra:
  sweeper:
    params:
      ++planner.iterations: 1000,5000
      pairing: continuous_sh_vs_uct,continuous_sh_vs_sh
