# Additions of five numbers, for planner.model=scripted.
name: sums
count: 1000
seed: ${seed}
