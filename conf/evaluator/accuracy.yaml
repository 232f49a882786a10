# How often the chosen answer is right, and how often any was.
name: accuracy
problems: null  # the first so many; null is all
baselines: [direct, majority_vote, best_of_n]  # run on the planner's model, with as many calls as it made
