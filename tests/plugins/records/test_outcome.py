import random

import pytest
from sgfmill.boards import Board

import framework
from framework.plugins.records.outcome import recorded_komi, returns_under
from framework.plugins.records.reading import read_records
from framework.plugins.records.results import read_result
from framework.plugins.records.sgf import describe_lead, first_game
from tests.plugins.records.helpers import BLACK_WINS, CASES, DRAW, WHITE_WINS

BLACK, WHITE = 0, 1
FOX = "AP[GNU Go:3.8]AP[foxwq]"
TWO_STONES, FIVE_STONES = "HA[2]AB[aa][ee]", "HA[5]AB[aa][ee][ae][ea][bb]"


@pytest.fixture
def game(tmp_path):
    def game(facts, moves=None):
        moves = moves or (";W[cc];B[dd]" if "AB" in facts else ";B[cc];W[dd]")
        (tmp_path / "game.sgf").write_text(f"(;SZ[5]{facts}{moves})", encoding="utf-8")
        return first_game(tmp_path / "game.sgf")

    return game


def test_a_komi_that_fox_did_not_record_leaves_the_winners_and_is_counted(capsys):
    games = read_records(framework.make("env", "go", size=9), CASES / "unrecorded_komi.sgf")
    assert [game.returns for game in games] == [BLACK_WINS, BLACK_WINS, WHITE_WINS]
    assert "3: a komi of 0 stands for one that was not recorded" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("facts", "komi", "is_remarked"),
    [
        ("KM[6.50]", 6.5, False),
        ("KM[0,5]", 0.5, False),
        ("KM[-50]HA[0]", -50, False),
        ("KO[6.5]", 6.5, False),
        ("KM[375]RU[Chinese]", 7.5, True),
        ("KM[-375]", -7.5, True),
        ("KM[650]RU[Japanese]", 6.5, True),
        ("KM[750]RU[Chinese]", 7.5, True),
        ("KM[350]RU[Chinese]", 7, True),
        ("KM[350]RU[Japanese]", 3.5, True),
        (f"KM[50]RU[Japanese]{FOX}", 0.5, True),
        ("KM[3.75]", 7.5, True),
        ("KM[2.5]RU[Chinese]US[GoGoD95]", 5, True),
        ("KM[2.5]RU[Chinese]", 2.5, False),
        ("KM[0]HA[0]RU[Japanese]RE[W+R]", 6.5, True),
        ("KM[0]HA[0]RU[Chinese]RE[B+0.75]", 7.5, True),
        ("KM[0.0]RE[B+2.5]", 6.5, True),
        (f"KM[0]HA[1]RU[Japanese]RE[B+R]{FOX}", 0, False),
        (f"KM[0]{TWO_STONES}RE[B+2.5]{FOX}", 0, False),
        ("KM[0]HA[0]RE[B+2]", 0, False),
        ("KM[0]HA[0]DT[1846-09-11]RE[B+R]", 0, False),
        ("KM[0]RE[B+R]US[GoGoD95]", 0, False),
        ("KM[0.00]HA[0]RE[B+Resign]", 0, False),
        (TWO_STONES, 0, True),
        ("DT[Published 1921]", 0, True),
        ("KM[]", None, False),
        ("KM[nan]", None, False),
        ("KM[999]", None, False),
    ],
)
def test_the_komi_is_found_in_points_and_any_guess_is_remarked(game, facts, komi, is_remarked):
    found = recorded_komi(game(facts))
    assert (found.points, bool(found.remarks)) == (komi, is_remarked)


@pytest.mark.parametrize(
    ("text", "winner", "margin"),
    [
        ("B+13.50", BLACK, 13.5),
        ("w + 0,5", WHITE, 0.5),
        ("White+Resign", WHITE, None),
        ("W+Time Over", WHITE, None),
        ("W+0", WHITE, None),
        ("B+R (moves beyond 120 not known)", BLACK, None),
        ("Black wins by 3.5 points", BLACK, 3.5),
        ("B+2 1/4 zi", BLACK, 2.25),
        ("White resigns.", BLACK, None),
        ("Black resigns. W 12.5 B 3.0", WHITE, None),
        ("Black lost on time", WHITE, None),
        ("White forfeits on time.", BLACK, None),
        ("黑中盘胜", BLACK, None),
        ("白胜黑", WHITE, None),
        ("白胜43.5目", WHITE, 43.5),
        ("黑胜1又3/4子", BLACK, 1.75),
        ("共281手 白胜3/4子", WHITE, 0.75),
        ("黑超时负", WHITE, None),
        ("白3目半勝ち", WHITE, 3.5),
        ("黒半目勝ち", BLACK, 0.5),
        ("119수 흑불계승", BLACK, None),
        ("250수 백2집반승", WHITE, 2.5),
        ("Jigo", None, 0),
        ("0", None, 0),
    ],
)
def test_a_result_is_read_in_each_servers_words(text, winner, margin):
    assert read_result(text)[:2] == (winner, margin)


@pytest.mark.parametrize(
    "text", ["", "?", "Void", "Both lost", "B 3 W 12", "B+F", "W+Forfeit", "B+Illegal", "W+Offline"]
)
def test_a_game_that_the_board_did_not_decide_has_no_result(text):
    assert read_result(text) is None


@pytest.mark.parametrize(
    ("facts", "returns", "remark"),
    [
        ("KM[7.5]RE[W+Time]", WHITE_WINS, None),
        ("KM[7.5]RU[Chinese]RE[B+1.5]", BLACK_WINS, None),
        ("KM[6.5]RE[Black wins by resignation]", BLACK_WINS, "winner is kept"),
        ("KM[0.5]RE[B+R]", None, "result is dropped"),
        ("KM[0.5]RE[W+R]", WHITE_WINS, "winner is kept"),
        ("KM[0.5]RE[B+3.5]", WHITE_WINS, "result is changed"),
        ("KM[0,5]RE[B+7,5]", BLACK_WINS, "winner is kept"),
        ("KM[0.5]RE[B+7]", DRAW, "result is changed"),
        ("KM[7]RE[Jigo]", WHITE_WINS, "result is changed"),
        ("KM[3.75]RE[B+0.25]", BLACK_WINS, "converted to points"),
        ("KM[375]RE[W+0.25]", WHITE_WINS, "converted to points"),
        ("KM[2.75]RE[B+1.25]", BLACK_WINS, "winner is kept"),
        ("KM[550]RU[Chinese]RE[B+1.75]", BLACK_WINS, "winner is kept"),
        (f"KM[0]{TWO_STONES}RE[B+R]", None, "result is dropped"),
        (f"KM[0]{TWO_STONES}RE[B+3]", WHITE_WINS, "result is changed"),
        (f"KM[0]{TWO_STONES}RU[Chinese]RE[B+3.5]{FOX}", BLACK_WINS, "winner is kept"),
        (f"KM[0.5]{FIVE_STONES}RU[Japanese]RE[B+3.5]", BLACK_WINS, "winner is kept"),
        (f"KM[0.5]{FIVE_STONES}RU[Chinese]RE[B+3.5]", BLACK_WINS, "winner is kept"),
        (f"KM[0.5]{FIVE_STONES}RU[NZ]RE[B+4.5]", WHITE_WINS, "result is changed"),
        ("RE[b+0.5]", BLACK_WINS, "taken as it stands"),
        ("KM[7.5]RE[Void]", None, "no result"),
    ],
)
def test_a_result_is_converted_to_our_rules_and_any_change_is_counted(
    game, read, tmp_path, capsys, facts, returns, remark
):
    game(facts)
    assert read((tmp_path / "game.sgf").read_bytes())[0].returns == returns
    said = capsys.readouterr().err
    assert remark in said if remark else "game.sgf" not in said


def test_a_komi_in_hundredths_of_stones_is_converted_and_counted(capsys):
    (game,) = read_records(framework.make("env", "go", size=9, komi=5.5), CASES / "komi_375.sgf")
    assert game.returns == WHITE_WINS
    assert "komi_375.sgf: 375 is 7.5)" in capsys.readouterr().err


def test_a_count_of_territory_gives_the_lead_in_area(go, game):
    """In random games, sgfmill's board tells the territory and the prisoners."""
    compared = 0
    for seed in range(40):
        rng, handicap = random.Random(seed), [0, 24, 12][: seed % 4]
        state = go.arrange(handicap, (), WHITE if handicap else BLACK)
        board, moves, lead = Board(5), "", 0
        board.apply_setup([divmod(cell, 5) for cell in handicap], [], [])
        for _ in range(rng.randrange(20, 50)):
            if not (cells := go.legal_actions(state)[:-1]):
                break
            colour, (row, column) = "bw"[state.mover], divmod(cell := rng.choice(cells), 5)
            before = len(board.list_occupied_points())
            board.play(row, column, colour)
            lead += (before + 1 - len(board.list_occupied_points())) * (1 if colour == "b" else -1)
            moves += f";{colour.upper()}[{'abcde'[column]}{'edcba'[row]}]"
            state = go.step(state, cell)
        area = board.area_score()
        if area % 2 == 0:  # an odd number of points belongs to nobody
            continue
        lead += area - sum(1 if colour == "b" else -1 for colour, _ in board.list_occupied_points())
        stones = "".join(f"AB[{point}]" for point in ["ae", "ea", "cc"][: len(handicap)])
        record = game(f"KM[6.5]RU[Japanese]RE[{describe_lead(lead - 6.5)}]{stones}", moves)
        assert returns_under(record, area)[0] == DRAW
        compared += 1
    assert compared >= 15


def test_a_records_own_words_cannot_steer_the_terminal(read, capsys):
    read("(;SZ[5]RE[\x1b[2J" + "x" * 10_000 + "];B[cc])")
    said = capsys.readouterr().err
    assert "\x1b" not in said
    assert len(said) < 1000
