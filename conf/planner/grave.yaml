# The strongest search without a network: GRAVE, with the solver and tree reuse.
defaults:
  - /selection@_here_: grave  # its options `reference`, `bias`, `prior_weight` and `expand_after`
  - _self_
name: grave
iterations: null  # a move; 1000 if seconds is null too
seconds: null  # a move; with iterations too, the search ends at whichever comes first
exploration: 2.0  # c in mean + c * sqrt(2 ln N / n) / K, with K legal moves, for returns from -1 to 1
heuristic_share: null  # of a leaf's value, in a game that has a heuristic; null is 0.5, or 0 with go_patterns
recommend: most_visited  # most_visited, best_mean or lower_bound
solver: null  # back up proven wins, losses and draws; null is true wherever it fits
reuse: null  # keep the subtree for the next move; null as above
return_range: null  # such as [-1,1]; null learns it from the returns, unless the game is won, lost or drawn
megabytes: 1000  # a tree of this size stops growing, and the search goes on
selection: null  # null is the planner's own; docs/parts.md lists the parts
playout: null
backup: null
root: null
evaluation: null
