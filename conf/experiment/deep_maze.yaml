# @package _global_
# The Deep Maze study: members, ensemble, student, and the same network without a teacher, with and without
# stuck memory. Repeat it over seeds with -m seed=0,1,2,3.
defaults:
  - /learner@evaluator.rivals.no_teacher: dqn
  - /learner@evaluator.rivals.stuck_memory: dqn
  - _self_
  - override /env: maze
  - override /learner: distill
  - override /evaluator: maze_trials

env:
  observation: window
  # The study shapes the reward by the edge alone.
  edge_cost: 0.4
  island_cost: 0
  outer_bonus: 0
  approach_bonus: 0
  revisit_cost: 0
learner:
  # The published returns and discount, and what suits them. Every network of the study trains with these.
  <<: &training
    n_step: 3
    discount: 0.95
    double: true
    reward_scale: 0.2
    worlds: 256
    replay_size: 2e5
    batch_size: 128
    target_updates: 200
    learning_rate: 1e-3
    final_learning_rate: 5e-5
    averaging: null
    epsilon: 0.02
    exploration_share: 0.1
  steps: 2e6
  hidden: [128, 128]
  teacher:
    <<: *training
    steps: 3e6
    hidden: [256, 128]
evaluator:
  rivals:
    no_teacher:
      <<: *training
      steps: ${learner.steps}
      hidden: ${learner.hidden}
    stuck_memory:
      <<: *training
      steps: ${learner.steps}
      hidden: ${learner.hidden}
      stuck_memory: true
