when: {name: gymnasium, id: CartPole-*}
steps: 4e4
hidden: [32, 32]
epochs: 5
# With a nearer horizon or a wider clip, some seeds learn to balance while the cart drifts off its track.
discount: 0.997
gae_lambda: 0.98
clip: 0.1
learning_rate: 7e-3
curve_points: 5
curve_episodes: 4
