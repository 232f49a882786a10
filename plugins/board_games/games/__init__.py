"""One module or package a game, named as in `env=`."""
