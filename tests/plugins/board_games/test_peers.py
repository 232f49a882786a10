"""Random games beside OpenSpiel, on several sizes, with the same legal moves and results at every step."""

import random

import pytest

from .play import cells_showing, game, legal_names

pyspiel = pytest.importorskip("pyspiel")


def side_by_side(env, peer, their_moves, is_comparable=lambda ours, theirs: True, games=8):
    """`their_moves(state)` maps each move, in our notation, to OpenSpiel's actions."""
    rng, peer = random.Random(0), pyspiel.load_game(peer)
    for _ in range(games):
        ours, theirs = env.initial_state(), peer.new_initial_state()
        while is_comparable(ours, theirs) and not theirs.is_terminal():
            moves = their_moves(theirs)
            assert (legal_names(env, ours), env.player(ours)) == (set(moves), theirs.current_player())
            move = rng.choice(sorted(moves))
            ours = env.step(ours, env.parse_action(ours, move))
            for action in moves[move]:
                theirs.apply_action(action)
        if is_comparable(ours, theirs):
            assert env.is_terminal(ours)
            assert list(env.returns(ours)) == theirs.returns()


def by_number(name):
    return lambda state: {name(action): [action] for action in state.legal_actions()}


def by_text(state):
    return {state.action_to_string(action): [action] for action in state.legal_actions()}


@pytest.mark.parametrize(("rows", "columns"), [(6, 7), (4, 4), (4, 16), (8, 8), (20, 20)])
def test_connect_four(rows, columns):
    env = game("connect_four", rows=rows, columns=columns)
    side_by_side(
        env, f"connect_four(rows={rows},columns={columns})", by_number(lambda column: str(column + 1))
    )


@pytest.mark.parametrize(
    ("rows", "columns", "k"), [(3, 3, 3), (1, 5, 2), (4, 4, 4), (5, 12, 4), (8, 8, 7), (20, 20, 6)]
)
def test_tic_tac_toe(rows, columns, k):
    env = game("tic_tac_toe", rows=rows, columns=columns, k=k)
    side_by_side(env, f"mnk(m={columns},n={rows},k={k})", by_number(env.grid.names.__getitem__))


@pytest.mark.parametrize("size", [2, 5, 8, 11, 20])
def test_hex(size):
    side_by_side(game("hex", size=size, swap=False), f"hex(board_size={size})", by_text)


def test_reversi():
    side_by_side(game("reversi"), "othello", by_text, games=20)


@pytest.mark.parametrize("size", [5, 8, 15, 20])
def test_gomoku_until_there_are_six_in_a_line(size):
    env = game("gomoku", size=size)

    def has_no_six(ours, theirs):
        for symbol in "XO" if theirs.is_terminal() else "":
            stones = {divmod(env.grid.names.index(name), size) for name in cells_showing(env, ours, symbol)}
            for up, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                if any(
                    all((row + up * i, column + right * i) in stones for i in range(6))
                    for row, column in stones
                ):
                    return False
        return True

    side_by_side(env, f"gomoku(size={size})", by_number(env.grid.names.__getitem__), has_no_six)


def cells_moved(rename):
    """For games whose moves OpenSpiel writes as two cells of one digit each."""

    def moves(state):
        return {
            f"{rename(text[:2])}-{rename(text[2:4])}": actions for text, actions in by_text(state).items()
        }

    return moves


@pytest.mark.parametrize("size", [6, 7, 8])
def test_breakthrough(size):
    upside_down = cells_moved(lambda cell: f"{cell[0]}{size + 1 - int(cell[1])}")
    side_by_side(game("breakthrough", size=size), f"breakthrough(rows={size},columns={size})", upside_down)


@pytest.mark.parametrize(("rows", "columns"), [(5, 6), (2, 2), (3, 8), (8, 8)])
def test_clobber(rows, columns):
    env = game("clobber", rows=rows, columns=columns)
    mirrored = cells_moved(lambda cell: env.grid.letters[::-1][ord(cell[0]) - ord("a")] + cell[1])
    side_by_side(env, f"clobber(rows={rows},columns={columns})", mirrored)


@pytest.mark.parametrize("size", [6, 8, 10])
def test_amazons(size):
    env = game("amazons", size=size)

    def cell(action):
        row, column = divmod(action, size)
        return env.grid.names[(size - 1 - row) * size + column]

    def moves(state):
        if len(state.history()) % 3:
            return by_number(cell)(state)
        pairs = [(queen, to) for queen in state.legal_actions() for to in state.child(queen).legal_actions()]
        return {f"{cell(queen)}-{cell(to)}": [queen, to] for queen, to in pairs}

    side_by_side(env, f"amazons(board_size={size})", moves)


@pytest.mark.parametrize("size", [3, 5, 9, 11])
def test_atari_go_is_go_until_the_first_capture(size):
    env, rng = game("atari_go", size=size), random.Random(0)
    for _ in range(8):
        ours, theirs = env.initial_state(), pyspiel.load_game(f"go(board_size={size})").new_initial_state()
        stones = 0
        while not env.is_terminal(ours):
            moves = {text.split()[1].lower(): actions for text, actions in by_text(theirs).items()}
            assert legal_names(env, ours) == (moves.keys() - {"pass"} or {"pass"})
            move, mover = rng.choice(sorted(legal_names(env, ours))), env.player(ours)
            ours = env.step(ours, env.parse_action(ours, move))
            theirs.apply_action(*moves[move])
            stones += move != "pass"
            has_captured = sum(theirs.observation_tensor(0)[: 2 * size**2]) < stones
            assert env.returns(ours)[mover] == has_captured
