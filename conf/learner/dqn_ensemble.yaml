# Deep Q-networks that train side by side and vote. conf/suited/learner changes these for some environments.
name: dqn_ensemble
steps: 1e5  # moves played, over all worlds
members: 4
voting: mean_q  # mean_q, or the published product of (1 + softmax)

network: null  # any other network, in place of the one that the next three options describe
hidden: [128, 128]  # widths of the dense layers
channels: []  # widths of 3x3 convolutions before them, for observations made of planes
dueling: true
upright: true  # show the network one mirror image of each observation, if the environment names one

worlds: 16  # episodes played at once, rounded up so that every member plays as many
round_moves: 1  # a round is this many moves in every world,
round_updates: 1  # then this many updates of every member
warmup_steps: 1000  # no updates before these
replay_size: 1e5
batch_size: 64  # of each member

prioritised: false  # replay the moves with large TD errors more often
priority_exponent: 0.6  # a move is drawn in proportion to its absolute TD error to this power
importance_exponent: 0.4  # of the weights that correct for that; it rises linearly to 1

discount: null  # null is the environment's
n_step: 3
double: true
reward_scale: 1
target_updates: 100  # between copies to the target network
learning_rate: 1e-3
final_learning_rate: 5e-5  # reached linearly over the second half; null keeps the rate
max_gradient_norm: null  # of each member
averaging: 100  # the agent is the mean of the weights over about this many updates; null is the last weights

epsilon: 0.02  # reached linearly from 1
exploration_share: 0.2  # of the steps, until then
random_repeats: 1  # a random action is held for 1 to this many moves, which carries the agent further
stuck_memory: false  # restart a stuck agent with more exploration, and replay those moves apart

curve_points: 10  # greedy trials for the learning curve
curve_episodes: 8
keep_best: false  # keep the agent of the curve's best point, and not the last
accelerator: cpu  # cpu, gpu, cuda, mps or auto
precision: 32-true  # or bf16-mixed
trainer: {}  # for Lightning's Trainer, as in learner.trainer.profiler=simple
