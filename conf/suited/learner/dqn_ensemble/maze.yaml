when: {name: maze}
steps: 3e6
hidden: [256, 128]
dueling: true
worlds: 256
round_moves: 1
round_updates: 1
warmup_steps: 1e4
replay_size: 2e5
batch_size: 128
n_step: 3
double: true
reward_scale: 0.2
target_updates: 200
learning_rate: 1e-3
final_learning_rate: 5e-5
max_gradient_norm: null
epsilon: 0.02
exploration_share: 0.1
curve_episodes: 32
