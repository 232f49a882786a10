# How far the chosen arm of a bandit falls short of the best, at the planner's budget and at smaller ones.
name: regret
problems: 1000
rivals: {}  # further seats for the same problems and plots, as in +planner@evaluator.rivals.LABEL=sh
