# Monte Carlo tree search with UCB1 at every node.
name: uct
iterations: null  # a move; 1000 if seconds is null too
seconds: null  # a move; with iterations too, the search ends at whichever comes first
exploration: 1.0  # c in mean + c * sqrt(2 ln N / n), for returns from -1 to 1
recommend: most_visited  # most_visited, best_mean or lower_bound
solver: false  # back up proven wins, losses and draws; null is true wherever it fits
reuse: false  # keep the subtree for the next move; null as above
return_range: null  # such as [-1,1]; null learns it from the returns, unless the game is won, lost or drawn
megabytes: 1000  # a tree of this size stops growing, and the search goes on
selection: null  # null is the planner's own; docs/parts.md lists the parts
playout: null
backup: null
root: null
evaluation: null
