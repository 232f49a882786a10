# @package _global_
# The bandit experiment of Sagers, Winands and Soemers 2024 (arXiv 2411.07171), on ten times the problems.
defaults:
  - /planner@evaluator.rivals.sh: sh
  - /planner@evaluator.rivals.timed_sh: sh
  - /planner@evaluator.rivals.anytime_sh: anytime_sh
  - override /env: bandit
  - override /planner: uct
  - override /evaluator: regret

planner:  # UCB1
  iterations: 18500
  exploration: 0.5  # mean + 0.707 * sqrt(ln t / n)
  recommend: best_mean
  return_range: [-1, 1]  # so that the constants count as published, whatever the rewards' spread

evaluator:
  rivals:
    sh:
      iterations: ${planner.iterations}
      return_range: ${planner.return_range}
    timed_sh:
      seconds: 0.002  # of the order of the others' time; the plots place it by the pulls that it makes
      return_range: ${planner.return_range}
    anytime_sh:
      iterations: ${planner.iterations}
      recommend: best_mean
      return_range: ${planner.return_range}
