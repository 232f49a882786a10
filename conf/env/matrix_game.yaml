# Any one-shot game; as it stands, the prisoner's dilemma. Player 0 picks the row.
name: matrix_game
payoffs:  # a matrix per player, or player 0's alone for a zero-sum game
  - [[3, 0], [5, 1]]
  - [[3, 5], [0, 1]]
names: null  # of the actions; null numbers them from 0
