# Play the opponent in both seats by turns.
name: match
games: null  # null is 100, or 2 with a human, or at most 100,000 with sprt
openings: null  # random first moves, shared by a pair of games; null is a few for two deterministic agents, else 0
batch: 128  # games played side by side, where an agent's network evaluates in batches; 1 plays each alone
sprt: null  # two Elo leads, as in [0,20]: stop once the games show which of them the agent is nearer to
sprt_error: 0.05  # how often sprt picks one lead when the other is true
default_opponent: random  # the planner to meet when no opponent is named
shown: 6  # of the agent's games that the report lets you step through, with wins, losses and draws among them
