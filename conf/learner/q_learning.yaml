# Learn a table of action values. A rate is a number, or end + (start - end) / (1 + t / halving).
name: q_learning
steps: null  # null is 3 million, and more while optimism still looks for the path
episodes: null  # if set, it takes the place of steps
move: epsilon_greedy  # greedy, epsilon_greedy, softmax or random
target: greedy  # one of those, for its expected value, or next_move
play: greedy  # what the trained agent does
discount: null  # null is the environment's
# null is 0, except for one player with a fixed start and no chance. There, unless you change move, target or the
# next two rates, it finds the path by optimistic values, at learning rate 1 and without random moves.
initial_value: null
learning_rate: {start: 1.0, end: 0.0, halving: 50, clock: visits}  # t counts steps, or visits
epsilon: {start: 1.0, end: 0.3, halving: 1000, clock: visits}
temperature: 0.1  # of softmax
