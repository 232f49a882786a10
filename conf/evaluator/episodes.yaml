# Play whole episodes. Other seats go to the opponent, or else to the agent itself.
name: episodes
episodes: null  # null is 1,000, or 1 when a human plays
