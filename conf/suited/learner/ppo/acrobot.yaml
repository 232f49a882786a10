when: {name: gymnasium, id: Acrobot-*}
steps: 1.2e5
hidden: [32, 32]
normalize_observations: true
worlds: 16  # few, so that episodes end early in the run: only their ends tell good from bad
round_moves: 128
batch_size: 256
curve_episodes: 8
