# Proximal policy optimisation. conf/suited/learner/ppo has other defaults for some environments.
name: ppo
steps: 5e5  # moves played, over all worlds

network: null  # a plugin's; null is mlp, with the next three options
hidden: [64, 64]  # widths of the dense layers, for the policy and again for the value
channels: []  # widths of 3x3 convolutions before them, for observations made of planes
activation: tanh  # or relu
upright: true  # show the network one mirror image of each observation, if the environment names one
normalize_observations: false  # by their running mean and standard deviation

worlds: 32  # episodes played at once
round_moves: 32  # a round is this many moves in every world,
epochs: 4  # then this many passes over them
batch_size: 512

discount: null  # null is the environment's
gae_lambda: 0.95
clip: 0.2  # a change of an action's probability by more than this share earns nothing
value_weight: 0.5
entropy_weight: 0.01
learning_rate: 1e-3
final_learning_rate: 0  # reached linearly; null keeps the rate
max_gradient_norm: 0.5

curve_points: 10  # greedy trials for the learning curve
curve_episodes: 16
keep_best: false  # keep the agent of the curve's best point, and not the last one
accelerator: cpu  # cpu, gpu, cuda, mps or auto
precision: 32-true  # or bf16-mixed
trainer: {}  # for Lightning's Trainer, as in learner.trainer.profiler=simple
