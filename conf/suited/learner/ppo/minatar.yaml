when: {name: gymnasium, id: '*MinAtar/*'}
steps: 7e5
activation: relu
normalize_observations: true
worlds: 64
epochs: 3
discount: 0.97
gae_lambda: 0.8
entropy_weight: 0.05  # with less, Breakout stays at a score of 6 for long
learning_rate: 3e-3
final_learning_rate: 1e-3
