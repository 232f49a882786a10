"""What the games are made of. Import its names from `framework.plugins.board_games`."""
