# Climb slowly while winning and fast while losing. A rate is a number, or end + (start - end) / (1 + t / halving).
name: wolf_phc
steps: 1_000_000
episodes: null  # if set, it takes the place of steps
initial_value: 0.0
discount: null  # null is the environment's
first_policies: null  # a list of probabilities per player; null is uniform
epsilon: 0.05
learning_rate: {start: 0.2, end: 0.01, halving: 500, clock: visits}  # t counts steps, or visits
delta_win: {start: 0.001, end: 0.0, halving: 1000, clock: visits}
delta_lose: {start: 0.004, end: 0.0, halving: 1000, clock: visits}
