# Paper wraps rock, scissors cut paper, rock blunts scissors.
name: rock_paper_scissors
payoffs: [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]
names: [rock, paper, scissors]
