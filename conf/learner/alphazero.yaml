# A policy and value network that learns from the search that it guides.
name: alphazero
network: null  # sparse, residual or a plugin's; null is sparse on a board that is not too large
channels: null  # either of these two selects the residual network, which has 32 and 3
blocks: null

games: null  # of self-play. Below this line, null is the value under `usual`.
records: null  # games to imitate first: a match's folder, an SGF file, or a folder of either
record_passes: 2

# Each is gumbel or puct, with any option of that planner.
self_play: {name: gumbel, iterations: null, exploration: 1.5, explore: true}
play: {name: puct, iterations: null, seconds: null, explore: false}  # the trained agent's search
worlds: 128  # games played at once: in a round, or in the batches of a network outside the search
random_moves: 0.3  # their chance at a game's start, from which it fades; so the network also meets blunders

replay_size: null  # positions
reuse: null  # how often a position is trained on, on average
batch_size: null
learning_rate: null
weight_decay: 0.01
td_lambda: null  # 1 takes the game's result as the value's target, 0 the search's value

usual:
  compiled:  # for a network that runs inside the search, as sparse does
    games: 24000
    self_play: {iterations: 32, value_scale: 0.3}
    play: {iterations: 10000, exploration: 2, solver: null}
    replay_size: 300000
    reuse: 2
    batch_size: 512
    learning_rate: 3e-3
    td_lambda: 0.8
  batched:  # for any other, which PyTorch evaluates
    games: 6000
    self_play: {iterations: 16}
    play: {iterations: 200}
    replay_size: 100000
    reuse: 4
    batch_size: 128
    learning_rate: 2e-3
    td_lambda: 0.9

curve_points: 8
curve_games: 40  # a point, against each opponent
curve_simulations: 16
curve_opponents: [100, 1000]  # iterations of uct
curve_file: null  # test positions, as the evaluator positions reads them; their error rate joins the curve

accelerator: cpu  # cpu, gpu, cuda, mps or auto
precision: 32-true  # or bf16-mixed
trainer: {}  # further arguments of Lightning's Trainer
