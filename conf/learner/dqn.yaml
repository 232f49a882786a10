# One deep Q-network: the ensemble with a single member.
defaults:
  - dqn_ensemble
  - _self_

name: dqn
members: 1
