# The commonest of a language model's answers.
defaults:
  - direct
  - _self_

name: majority_vote
calls: 35  # a question, one for each answer
