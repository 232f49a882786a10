# @package _global_
# The board game experiment of Sagers, Winands and Soemers 2024 (arXiv 2411.07171): 210 matches, cheapest first.
# Narrow it as in planner.iterations=1000,5000 env=hex,gomoku pairing=sh_vs_uct.
defaults:
  - /pairing: anytime_sh_vs_uct
  - override /env: hex
  - override /evaluator: match

planner:
  return_range: [-1, 1]
opponent:
  iterations: ${planner.iterations}
  return_range: ${planner.return_range}
evaluator:
  games: 150
  openings: 0

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      ++planner.iterations: 1000,5000,10000,20000,30000,40000,50000
      env: yavalath,clobber_7x7,atari_go,hex,breakthrough,pentalath,gomoku,reversi,amazons,tablut
      pairing: anytime_sh_vs_uct,sh_vs_uct,anytime_sh_vs_sh
