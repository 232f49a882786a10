# Find the best arm. Each episode is a new problem; a search's iterations are its pulls.
name: bandit
arms: 10
distribution: gaussian  # gaussian, with means from N(0, 1); or bernoulli, with means uniform on [0, 1]
noise: 1.0  # the standard deviation of a gaussian arm's reward
means: null  # such as [0.5,0.45,0.2]: the same arms in every problem, in place of `arms` drawn ones
