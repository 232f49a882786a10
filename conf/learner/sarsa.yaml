# Q-learning's table and options, learning from the move that it really makes next.
defaults:
  - q_learning
  - _self_
name: sarsa
target: next_move
epsilon: {start: 1.0, end: 0.0, halving: 300, clock: visits}  # its values include exploration, so that fades
