# A policy and value network that learns from the search that it guides.
name: alphazero
games: 6000  # of self-play
records: null  # games to imitate first: a match's folder, an SGF file, or a folder of either
record_passes: 2

# Each is gumbel or puct, with any option of that planner.
self_play: {name: gumbel, iterations: 16, exploration: 1.5, explore: true}
play: {name: puct, iterations: 200, explore: false}  # the trained agent's search
worlds: 128  # games played at once, and so the size of the network's batch
random_moves: 0.3  # their chance at a game's start, from which it fades; so the network also meets blunders

channels: 32
blocks: 3  # of two convolutions each

replay_size: 100000  # positions
reuse: 4  # how often a position is trained on, on average
batch_size: 128
learning_rate: 2e-3
weight_decay: 0.01
td_lambda: 0.9  # 1 takes the game's result as the value's target, 0 the search's value

curve_points: 8
curve_games: 40  # a point, against each opponent
curve_simulations: 16
curve_opponents: [100, 1000]  # iterations of uct

accelerator: cpu  # cpu, gpu, cuda, mps or auto
precision: 32-true  # or bf16-mixed
