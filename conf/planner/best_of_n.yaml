# The answer that the model itself grades highest, of several.
defaults:
  - direct
  - _self_

name: best_of_n
calls: 35  # a question, two for each answer
