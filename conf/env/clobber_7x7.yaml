# Clobber on the board of the Anytime Sequential Halving study.
defaults:
  - clobber

rows: 7
columns: 7
