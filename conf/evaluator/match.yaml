# Play the opponent (random, if none is named) in both seats by turns.
name: match
games: null  # null is 100, or 2 with a human
openings: null  # random first moves, shared by a pair of games; null is a few for two deterministic agents, else 0
