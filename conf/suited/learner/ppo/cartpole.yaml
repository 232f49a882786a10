when: {name: gymnasium, id: CartPole-*}
steps: 45e3
hidden: [32, 32]
normalize_observations: true
epochs: 5
gae_lambda: 0.98
entropy_weight: 0
learning_rate: 4e-3
curve_points: 5
curve_episodes: 4
