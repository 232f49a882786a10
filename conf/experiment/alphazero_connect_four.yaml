# @package _global_
# About 14 minutes of processor time, which two cores share. Then a match against grave at 20 ms a move.
defaults:
  - override /env: connect_four
  - override /learner: alphazero
  - override /planner@opponent: grave
  - override /evaluator: match
learner:
  network: {name: sparse, width: 128, patches: false}  # the lines are all that counts in this game
  games: 400000
  worlds: 256
  random_moves: 0.6
  replay_size: 2000000
  batch_size: 2048
  play: {seconds: 0.02}
opponent:
  seconds: 0.02
evaluator:
  games: 200
