"""Who moves, when it is not one player."""

CHANCE, EVERYONE, NOBODY = -1, -2, -3
