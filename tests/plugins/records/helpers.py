from pathlib import Path

CASES = Path(__file__).with_name("cases")
BLACK_WINS, WHITE_WINS, DRAW = (1, -1), (-1, 1), (0, 0)


def names(env, game):
    state, moves = game.start, []
    for action in game.actions:
        moves.append(env.action_name(state, action))
        state = env.step(state, action)
    return moves
