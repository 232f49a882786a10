# One network that learns from an ensemble. It takes dqn's options too.
defaults:
  - dqn
  - dqn_ensemble@teacher  # trained first, unless learner.teacher=RUN names a saved one
  - _self_

name: distill
td: true  # add the student's own TD loss to the KL divergence; false is copying alone
temperature: 0.05  # of the softmax over the teacher's votes and over the student's values
