# Sequential Halving over moves sampled from a prior. It improves on the prior with very few simulations.
name: gumbel
iterations: null  # simulations a move; 1000 if seconds is null too
seconds: null  # a move; with iterations too, the search ends at whichever comes first
network: null  # the folder of an alphazero run; null is a uniform prior with playouts
playout_share: 0.0  # of a leaf's value, beside the network's; AlphaGo took 0.5
considered: null  # moves sampled at the root; null is 16 with a network, and all without
value_scale: 0.1  # how far values outweigh the prior
least_spread: null  # values are stretched to that scale, unless they lie closer than this; see docs/alphazero.md
exploration: 4.0  # c of PUCT, which selects below the root
full: false  # true selects there by the improved policy, as mctx does; it needs a network's steady values
explore: true  # Gumbel noise; false takes the likeliest moves and plays the best
solver: false  # back up proven wins, losses and draws; null is true wherever it fits
reuse: false  # keep the subtree for the next move; null as above
return_range: null  # such as [-1,1]; null learns it from the returns, unless the game is won, lost or drawn
megabytes: 1000  # a tree of this size stops growing, and the search goes on
selection: null  # null is the planner's own; docs/parts.md lists the parts
playout: null
backup: null
root: null
evaluation: null
