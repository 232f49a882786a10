# A round robin of the agent and the entrants, with Elo ratings.
name: tournament
entrants: {}  # seats by name, as in +planner@evaluator.entrants.quick=uct or evaluator.entrants.old=outputs/RUN
games: 100  # of each pairing, half in each seat
openings: null  # random first moves, shared by a pair of games; null is a few if two players are deterministic, else 0
batch: 128  # games played side by side, where an agent's network evaluates in batches; 1 plays each alone
anchor: null  # the entrant whose rating is 0; null makes the mean rating 0
shown: 6  # of the agent's games that the report lets you step through, with wins, losses and draws among them
