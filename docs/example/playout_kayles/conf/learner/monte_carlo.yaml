name: monte_carlo
episodes: 20_000
epsilon: 0.1  # the share of moves that explore
