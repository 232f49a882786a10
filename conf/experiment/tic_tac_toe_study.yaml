# @package _global_
# Monte Carlo tree search against minimax and alpha-beta on growing boards: score, and time per move.
defaults:
  - override /env: tic_tac_toe
  - override /planner: uct
  - override /planner@opponent: minimax
  - override /evaluator: match

planner:
  iterations: 1000
opponent:
  depth: 4  # at one depth the two opponents see the same, and differ in time
evaluator:
  games: 200

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      env: "{rows:3,columns:3,k:3},{rows:4,columns:4,k:4},{rows:5,columns:5,k:4}"
      planner@opponent: minimax,alpha_beta
