"""One module a game, named as in `env=`."""
