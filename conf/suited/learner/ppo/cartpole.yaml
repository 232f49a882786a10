when: {name: gymnasium, id: CartPole-*}
steps: 48e3
hidden: [32, 32]
learning_rate: 1e-2
curve_points: 5
curve_episodes: 4
