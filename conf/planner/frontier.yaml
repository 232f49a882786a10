# Walk the shortest known path to a cell of the maze that reveals something.
name: frontier
