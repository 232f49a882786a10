# How often the agent misses the best moves of known positions. docs/positions.md describes the file.
name: positions
file: null  # required: a CSV file with the columns `moves` (or `board`) and `best`
positions: null  # the first so many; null is all
