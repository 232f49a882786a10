# Learn a table of action values. A rate is a number, or end + (start - end) / (1 + t / halving).
name: q_learning
steps: 3_000_000
episodes: null  # if set, it takes the place of steps
move: epsilon_greedy  # greedy, epsilon_greedy, softmax or random
target: greedy  # one of those, for its expected value, or next_move
play: greedy  # what the trained agent does
initial_value: 0.0
discount: null  # null is the environment's
learning_rate: {start: 1.0, end: 0.0, halving: 50, clock: visits}  # t counts steps, or visits
epsilon: {start: 1.0, end: 0.3, halving: 1000, clock: visits}
temperature: 0.1  # of softmax
