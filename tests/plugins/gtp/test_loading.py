from contextlib import closing

import pytest

from framework.plugins.gtp.engine import Engine
from tests.plugins.gtp.helpers import session
from tests.plugins.records.helpers import CASES


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.sgf"


def test_a_position_is_loaded_from_sgf(path):
    path.write_text("(;SZ[5]KM[0.5]AB[aa];W[ee];B[cc];W[bb])")
    answers = session()(f"loadsgf {path} 3;final_status_list alive;final_score")
    assert answers[1:] == ["= C3\nA5\nE1", "= B+0.5"]


@pytest.mark.parametrize(
    ("facts", "score", "notice"),
    [
        ("KM[375]", "W+7.5", "375 is 7.5"),
        ("KM[650]", "W+6.5", "650 is 6.5"),
        ("KM[750]", "W+7.5", "750 is 7.5"),
        ("KM[0]HA[0]RU[Japanese]", "W+6.5", "taken as 6.5"),
        ("KM[0]HA[1]", "0", ""),
        ("", "W+2", "stays 2"),
    ],
)
def test_a_records_komi_replaces_the_last_and_a_guess_is_told(path, capsys, facts, score, notice):
    path.write_text(f"(;SZ[5]{facts};B[aa];W[ee])")
    assert session()(f"komi 2;loadsgf {path};final_score")[-1] == f"= {score}"
    said = capsys.readouterr().err
    assert notice in said if notice else "game.sgf" not in said


@pytest.mark.parametrize("name", ["twice_at_the_end.sgf", "edited_later.sgf"])
def test_every_position_of_an_odd_record_is_the_one_that_gnu_go_loads(gnugo, name):
    ours = session()
    with closing(Engine(gnugo.split(), 60)) as peer:
        for number in [*range(1, 9), ""]:
            peer.ask(f"loadsgf {CASES / name} {number}")
            theirs = [stone for colour in "bw" for stone in sorted(peer.ask(f"list_stones {colour}").split())]
            loaded, stones = ours(f"loadsgf {CASES / name} {number};final_status_list alive")
            assert (loaded, sorted(stones.split()[1:])) == ("=", sorted(theirs))


@pytest.mark.parametrize(
    ("rest", "oddity"),
    [
        (";B[bb];W[cc])", "a move is illegal (move 3, B b4)"),
        (";B[zz])", "a move is off the board (move 3, B[zz])"),
        (";B[c", "the SGF is broken (after move 2)"),
    ],
)
def test_a_position_is_loaded_before_an_oddity_but_not_past_it(path, capsys, rest, oddity):
    path.write_text(f"(;SZ[5]KM[7.5];B[aa];W[bb]{rest}")
    answers = session()(f"loadsgf {path} 3;loadsgf {path};loadsgf {path} 4;final_status_list alive")
    assert answers == ["=", "? cannot load file", "? cannot load file", "= A5\nB4"]
    assert f"{oddity}. To load the position before it, give the move number 3." in capsys.readouterr().err


def test_stones_that_are_edited_later_are_on_the_board(path):
    path.write_text("(;SZ[5];B[aa];W[bb];AE[aa]AB[bb];W[cc])")
    assert session()(f"loadsgf {path};final_status_list alive")[1] == "= B4\nC3"
