# @package _global_
# grave with Go knowledge against GNU Go's default level, which must be installed. About 25 minutes.
defaults:
  - override /env: go
  - override /planner: grave
  - override /planner@opponent: gtp
  - override /evaluator: match
env:
  size: 9
planner:
  seconds: 0.2
  playout: go_patterns
evaluator:
  games: 100
workers: 1  # both sides think by the clock
