# Single random moves cancel out and never reach the flag. Held ones rock the car up the hill.
when: {name: gymnasium, id: MountainCar-*}
steps: 1.5e5
hidden: [64, 64]
warmup_steps: 2e4
n_step: 10
reward_scale: 0.1
target_updates: 50
learning_rate: 4e-3
exploration_share: 0.4
random_repeats: 60
