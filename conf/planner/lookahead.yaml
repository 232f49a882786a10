# Search the known maze a few moves deep for the best shaped return, and fall back on frontier.
name: lookahead
depth: 7  # moves; each further one takes about 2.5 times as long
discount: 0.88
