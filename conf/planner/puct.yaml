# AlphaZero's search: a prior steers the visits, and a network or a playout values each leaf.
name: puct
iterations: null  # simulations a move; 1000 if seconds is null too
seconds: null  # a move; with iterations too, the search ends at whichever comes first
network: null  # the folder of an alphazero run; null is a uniform prior with playouts
playout_share: 0.0  # of a leaf's value, beside the network's; AlphaGo took 0.5
exploration: 4.0  # c in value + c * prior * sqrt(N + 1) / (n + 1)
explore: false  # as in self-play: noise on the root's prior, and the first 30 moves drawn by their visits
solver: false  # back up proven wins, losses and draws; null is true wherever it fits
reuse: false  # keep the subtree for the next move; null as above
return_range: null  # such as [-1,1]; null learns it from the returns, unless the game is won, lost or drawn
megabytes: 1000  # a tree of this size stops growing, and the search goes on
selection: null  # null is the planner's own; docs/parts.md lists the parts
playout: null
backup: null
root: null
evaluation: null
