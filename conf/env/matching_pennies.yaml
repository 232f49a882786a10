# Player 0 wins if the pennies match.
name: matching_pennies
payoffs: [[1, -1], [-1, 1]]
names: [heads, tails]
