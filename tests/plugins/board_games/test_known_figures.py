"""The rules and playouts against Ludii 1.3.12: its move counts, its recorded games and its random play."""

import json
import math

import pytest

from .loops import Playouts, perft
from .play import game

CLOBBER_7X7 = {"rows": 7, "columns": 7}
PERFT = [
    ("amazons", {}, [80, 2176, 168_420, 4_307_152]),
    ("atari_go", {}, [81, 6480, 511_920]),
    ("breakthrough", {}, [22, 484, 11_132, 256_036]),
    ("clobber", {}, [49, 2116, 80_063, 2_630_382]),
    ("clobber", CLOBBER_7X7, [84, 6544, 471_776]),
    ("connect_four", {}, [7, 49, 343, 2401, 16_807, 117_649, 823_536, 5_673_234]),
    ("go", {}, [82, 6643, 531_522]),
    ("gomoku", {}, [225, 50_400, 11_239_200]),
    ("hex", {}, [121, 14_641, 1_742_400]),
    ("pentalath", {}, [70, 4830, 328_440]),
    ("reversi", {}, [4, 12, 56, 244, 1396, 8200, 55_092, 390_216]),
    ("tablut", {}, [80, 4400, 353_200, 19_901_208]),
    ("tic_tac_toe", {}, [9, 72, 504, 3024, 15_120, 54_720, 148_176, 200_448, 127_872]),
    ("yavalath", {}, [61, 3721, 219_600]),
]

# Mean moves, the first colour's wins in %, and half of that figure's 95% interval.
RANDOM_PLAY = {
    "amazons": (136.5, 50.7, 1.0),
    "atari_go": (48.0, 51.1, 0.7),
    "breakthrough": (64.1, 51.0, 1.0),
    "clobber": (18.95, 50.4, 0.5),
    "gomoku": (112.6, 50.8, 0.3),
    "hex": (107.5, 52.1, 0.5),
    "pentalath": (50.5, 51.8, 1.0),
    "reversi": (62.4 - 2, 45.5, 1.5),  # Ludii ends with two passes
    "tablut": (104.2, 15.2, 1.2),
    "yavalath": (19.6, 47.0, 0.2),
}


@pytest.mark.parametrize(("name", "options", "counts"), PERFT)
def test_move_sequences_are_as_many_as_known(name, options, counts):
    assert perft(game(name, **options), len(counts)) == counts


@pytest.mark.parametrize("trace", [*RANDOM_PLAY, "clobber_7x7"])
def test_recorded_games_replay(trace, reference_data):
    env = game("clobber", **CLOBBER_7X7) if trace == "clobber_7x7" else game(trace)
    records = (reference_data / "traces" / f"{trace}.jsonl").read_text().splitlines()
    assert records
    for record in map(json.loads, records):
        state = env.initial_state()
        for move, legal, mover in zip(record["moves"], record["legal"], record["player"], strict=True):
            assert (len(env.legal_actions(state)), env.player(state)) == (legal, mover)
            state = env.step(state, env.parse_action(state, move))
        assert env.is_terminal(state)
        assert list(env.returns(state)) == record["returns"]


@pytest.mark.parametrize("name", RANDOM_PLAY)
def test_playouts_end_as_uniform_play_does(name):
    env, games = game(name), 50_000
    moves, percent, margin = RANDOM_PLAY[name]
    playouts = Playouts(env, env.initial_state(), games)
    is_swapped = (playouts.actions[:, 1] == env.grid.size) & (env.last_action == "swap")
    share = (playouts.returns[range(games), is_swapped.astype(int)] > 0).mean()
    their_games = share * (1 - share) / (margin / 196) ** 2
    errors = 3.5 * math.sqrt(1 / games + 1 / their_games)
    assert share == pytest.approx(percent / 100, abs=errors * math.sqrt(share * (1 - share)))
    rounding = 0.05
    assert playouts.lengths.mean() == pytest.approx(moves, abs=errors * playouts.lengths.std() + rounding)


def test_tic_tac_toe_has_5478_positions_and_as_many_keys():
    env = game("tic_tac_toe")
    positions, layer = set(), [env.initial_state()]
    while layer:
        positions |= {state.position for state in layer}
        children = (env.step(state, action) for state in layer for action in env.legal_actions(state))
        layer = list({child.position: child for child in children}.values())
    assert len(positions) == len({env.key(position, 0) for position in positions}) == 5478
