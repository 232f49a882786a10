when: {name: maze}
steps: 5e6
hidden: [128, 64, 64]
dueling: true
worlds: 384
round_moves: 1
round_updates: 1
warmup_steps: 1e4
replay_size: 3e5
batch_size: 256
discount: 0.9  # shaping stands in for the far future, whose noise would hide the differences between moves
n_step: 3
double: false
reward_scale: 0.045
target_updates: 50
learning_rate: 1.5e-3
final_learning_rate: 2e-5
max_gradient_norm: null
epsilon: 0.005
exploration_share: 0.03
curve_episodes: 32
