when: {name: gymnasium, id: CartPole-*}
steps: 4e4
hidden: [32, 32]
epochs: 5
learning_rate: 7e-3
curve_points: 5
curve_episodes: 4
