when: {name: gymnasium, id: MountainCar-v*}
steps: 2.5e5
hidden: [32, 32]
normalize_observations: true
gae_lambda: 0.98
entropy_weight: 0
learning_rate: 4e-3
