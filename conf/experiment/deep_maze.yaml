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
evaluator:
  rivals:
    no_teacher:
      steps: ${learner.steps}
      hidden: ${learner.hidden}
    stuck_memory:
      steps: ${learner.steps}
      hidden: ${learner.hidden}
      stuck_memory: true
