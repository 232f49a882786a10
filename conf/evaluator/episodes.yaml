# Play whole episodes. Other seats go to the opponent, or else to the agent itself.
name: episodes
episodes: 1000
