import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sgfmill.sgf import Sgf_game
from sgfmill.sgf_moves import get_setup_and_moves

import framework
from framework import UsageError
from framework.plugins.records.reading import read_records
from framework.plugins.records.writing import write_sgf_files
from tests.plugins.evaluators.matches.helpers import records
from tests.plugins.records.helpers import BLACK_WINS, CASES, WHITE_WINS, names

GAME = "(;FF[4]GM[1]SZ[5]KM[7.5]RE[B+R];B[cc];W[ab];B[])"


def test_a_matchs_games_come_back_from_its_folder_and_its_file(run):
    env = framework.make("env", "connect_four")
    folder = run("env=connect_four", "planner=random", "evaluator.games=6", "evaluator.openings=2").folder
    expected = [(game["moves"], tuple(game["returns"]), 2) for game in records(folder)]
    for path in (folder, folder / "games.jsonl", folder.parent):
        assert [
            (names(env, game), game.returns, game.opening) for game in read_records(env, path)
        ] == expected
    assert not (folder / "sgf").exists()
    with pytest.raises(UsageError, match=r"6: played with env\.rows=6"):
        read_records(framework.make("env", "connect_four", rows=5), folder)
    with pytest.raises(UsageError, match="6: played with env=connect_four"):
        read_records(framework.make("env", "tic_tac_toe"), folder)
    with pytest.raises(UsageError, match=r"config\.yaml, which says what was played, is missing"):
        read_records(env, shutil.copy(folder / "games.jsonl", folder.parent))


def test_ones_own_sgf_folder_is_left_alone_and_random_openings_stay_marked(go, tmp_path):
    match = ("env=go", "env.size=5", "planner=random", "evaluator.games=2", "evaluator.openings=4")
    framework.run(*match, "wandb.mode=disabled", f"hydra.run.dir={tmp_path}")
    for path in (tmp_path / "result.json", *tmp_path.glob("sgf/*")):
        path.unlink()
    (tmp_path / "sgf/mine.sgf").write_text(GAME)  # put there while the run was stopped
    framework.run(f"resume={tmp_path}")
    assert [game.opening for game in read_records(go, tmp_path / "sgf")] == [0]
    assert [game.opening for game in read_records(go, tmp_path / "sgf_2")] == [4, 4]


def test_go_is_written_as_sgf_that_sgfmill_counts_alike_and_that_is_read_once(run, go):
    entrant = "evaluator.entrants={plain:random}"
    folder = run(
        "env=go", "env.size=5", "planner=random", "evaluator=tournament", entrant, "evaluator.games=12"
    ).folder
    for game in records(folder):
        sgf = Sgf_game.from_bytes((folder / "sgf" / f"{game['number']:02}.sgf").read_bytes())
        board, moves = get_setup_and_moves(sgf)
        for colour, point in moves:
            if point:
                board.play(*point, colour)
        lead = board.area_score() - sgf.get_komi()
        assert sgf.get_root().get("RE") == f"{'BW'[lead < 0]}+{abs(lead)}"
        assert [*map(sgf.get_player_name, "bw")] == game["players"]
    from_match, from_sgf = (
        [(game.actions, game.returns) for game in read_records(go, path)] for path in (folder, folder / "sgf")
    )
    assert from_match == from_sgf
    assert len(from_match) == 12


def test_a_players_name_stays_text(run):
    name = "é];B[aa]\\"
    result = run("env=go", "env.size=5", "planner=random", "evaluator.games=1")
    path = result.folder / "games.jsonl"
    path.write_text(path.read_text().replace('"random"', '"é];B[aa]\\\\"'), encoding="utf-8")
    write_sgf_files(result)
    assert Sgf_game.from_bytes((result.folder / "sgf_2/0.sgf").read_bytes()).get_player_name("b") == name


@pytest.mark.parametrize(
    "text",
    [
        GAME,
        "\ufeffSubject: a game\r\n" + GAME.replace(";", "\r\n;"),
        GAME.replace("B[]", "B[tt]"),
        GAME.replace("SZ[5]", "SiZe[5:5]").replace("W[", "White["),
        GAME.replace(";W[ab];B[]", "(;W[ab](;B[])(;B[dd]))(;W[ee])"),
        GAME.replace(";W[", ";C[a remark (;SZ[9\\])];W["),
        GAME.replace("KM", "CA[Shift_JIS]PB[十段]PW[能]KM").encode("shift_jis"),
        GAME.replace("KM", "CA[GBK]PB[乚]KM").encode("gbk"),
        GAME.replace("KM", "CA[UTF-8]PB[é]KM").encode("latin-1"),
        GAME.replace("KM", "CA[unheard-of]KM"),
        GAME.replace("KM", "CA[GBK]KM").encode("utf-16"),
        b"\xfe\xff" + GAME.encode("utf-16-be"),
        GAME.replace(";B[cc];W[ab]", r"\r\n;B[cc]\r\n(;W[ab]") + r"\r\n(;W[ee]))",
        GAME.replace("(;", "(\r\nTE[a cup]").replace("KM", "KO"),
        GAME.replace("KM", ";KM").replace("RE[B+R]", "").replace("B[]", "B[pass]RE[B+R]"),
        GAME.replace("cc", "CC").replace("ab", " ab "),
        GAME.replace("B[]", "B[];AE[cc]"),
    ],
)
def test_every_spelling_of_a_game_gives_its_main_line(go, read, text):
    (game,) = read(text)
    assert (names(go, game), game.returns) == (["c3", "a4", "pass"], BLACK_WINS)


def test_utf_16_is_read():
    go = framework.make("env", "go", size=9)
    (game,) = read_records(go, CASES / "utf16.sgf")
    assert (names(go, game)[:2], game.returns) == (["c7", "g3"], BLACK_WINS)


@pytest.mark.parametrize("stones", ["AB[aa][ba]", "AB[aa:ba]", ";AB[aa][ba][ca];AE[ca]", ";B[aa];B[ba]"])
def test_handicap_stones_are_on_the_start_state(go, read, stones):
    (game,) = read(f"(;SZ[5]HA[2]{stones};W[cc];B[dd])")
    assert (go.stones(game.start), game.start.mover, names(go, game)) == (([20, 21], []), 1, ["c3", "d2"])


def test_a_handicap_without_its_stones_gets_the_usual_ones(tmp_path, capsys):
    go = framework.make("env", "go", size=9)
    (tmp_path / "a.sgf").write_text("(;SZ[9]KM[0]HA[2];W[ee];B[cc])")
    (game,) = read_records(go, tmp_path)
    assert [go.grid.names[cell] for cell in go.stones(game.start)[0]] == ["c3", "g7"]
    assert "1: the handicap stones are missing" in capsys.readouterr().err


def test_a_third_pass_is_no_oddity(go, read, capsys):
    assert names(go, read(GAME.replace("B[]", "B[];W[];B[]"))[0]) == ["c3", "a4", "pass", "pass"]
    assert "game.sgf" not in capsys.readouterr().err


SEND_TWO = ";B[ad];W[cd];B[bd];W[de];B[ce];W[ae];B[]"  # White gives two stones, and takes one


@pytest.mark.parametrize(
    ("moves", "used", "kind", "place"),
    [
        (";B[aa];W[bb];B[bb];W[cc])", 2, "a move is illegal", "move 3, B b4"),
        (";B[ab];W[cc];B[ba];W[aa])", 3, "a move is illegal", "move 4, W a5"),
        (";B[aa];W[bb];B[ff];W[cc])", 2, "a move is off the board", "move 3, B[ff]"),
        (";B[aa];W[bb];W[cc])", 2, "a colour moves twice in a row", "move 3, W c3"),
        (";B[aa];AW[bb];W[cc])", 1, "stones are added or removed during the game", "move 2, W c3"),
        (";B[cc];W[];B[];W[aa])", 3, "play goes on after two passes", "move 4, W a5"),
        (f"{SEND_TWO};W[be];B[ce])", 8, "a move repeats a board", "move 9, B c1"),
        (";B[aa]?(;W[bb])(;W[cc]))", 1, "the SGF is broken", "after move 1"),
        (";B[aa];W[bb];B[cc]]", 3, "the SGF is broken", "after move 3"),
    ],
)
def test_the_moves_before_an_oddity_are_used_and_it_is_named(read, capsys, moves, used, kind, place):
    odd, *others = read(f"(;SZ[5]KM[7.5]RE[W+R]{moves}" + GAME)
    assert (len(odd.actions), odd.returns, [len(game.actions) for game in others]) == (used, WHITE_WINS, [3])
    (line,) = [line for line in capsys.readouterr().err.splitlines() if line.startswith("  ")]
    assert line.startswith(f"  1: the moves are used up to where {kind}")
    assert line.endswith(f"game.sgf: {place})")


def test_a_game_that_is_never_closed_leaves_the_next_ones_whole(go, read):
    games = read("(;SZ[5];B[aa];W[bb]" + GAME * 2)
    assert [names(go, game) for game in games] == [["a5", "b4"], *[["c3", "a4", "pass"]] * 2]


@pytest.mark.parametrize(("name", "used"), [("twice_at_the_end.sgf", 6), ("edited_later.sgf", 4)])
def test_a_late_oddity_costs_only_the_moves_after_it(name, used):
    (game,) = read_records(framework.make("env", "go", size=9), CASES / name)
    assert len(game.actions) == used


UNUSABLE = {
    "(;SZ[9];B[aa])": "the board is 9x9",
    "(;GM[1];B[aa])": "the board is 19x19",
    "(;SZ[5:7];B[aa])": "the board is not square",
    "(;GM[11]SZ[5];B[aa])": "the game is not Go",
    "(;SZ[5]AB[aa];W[aa])": "a move is illegal",
    "(;SZ[5];B[zz])": "a move is off the board",
    "(;SZ[5]AB[aa]AW[ab][ba];W[cc])": "the stones that are set up make no legal position",
    "(;SZ[5])": "there are no moves",
    "(;SZ[five];B[aa])": "the SGF is broken",
    "(;PB[[clan]name]SZ[5];B[aa](;W[bb])(;W[cc]))": "the SGF is broken",
}


def test_unusable_games_of_a_collection_are_skipped_and_counted(read, capsys):
    assert len(read(GAME.join(["", *UNUSABLE, ""]))) == len(UNUSABLE) + 1
    assert "Skipped 10 of the 21 games" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *UNUSABLE.items(),
        ("", "the file holds no SGF"),
        (GAME.encode("utf-16-le"), "the file is in .*UTF-16.*"),
    ],
)
def test_records_without_a_usable_game_are_refused_with_the_reason(read, text, reason):
    with pytest.raises(UsageError, match=f"1: {reason} .in .*game.sgf"):
        read(text)


@given(st.integers(0, len(GAME)), st.integers(0, 6), st.text("[]();:\\BWAZS019at", max_size=4))
def test_a_damaged_file_gives_legal_games_or_a_usage_error(go, read, start, length, noise):
    try:
        games = read(GAME[:start] + noise + GAME[start + length :])
    except UsageError as error:
        assert "No game in" in str(error)
    else:
        assert all(names(go, game) for game in games)


def test_a_folder_is_searched_to_its_depth_and_read_lazily(go, tmp_path):
    with pytest.raises(UsageError, match="holds no games"):
        read_records(go, tmp_path)
    (tmp_path / "2020" / "May").mkdir(parents=True)
    for name in ("a.SGF", "._a.sgf", "notes.txt", "2020/May/b.sgf"):
        (tmp_path / name).write_text(GAME)
    games = read_records(go, tmp_path)
    (tmp_path / "2020/May/b.sgf").write_text(GAME.replace("B+R", "W+R"))
    assert [game.returns for game in games] == [BLACK_WINS, WHITE_WINS]
    with pytest.raises(UsageError, match="SGF is read for env=go only"):
        read_records(framework.make("env", "connect_four"), tmp_path)


def test_a_servers_own_format_is_counted_and_not_passed_over(go, tmp_path):
    (tmp_path / "game.gib").write_text("STO 0 2 1 2 2")
    with pytest.raises(UsageError, match="1: the file is GIB, which a Go editor can save as SGF"):
        read_records(go, tmp_path)


def test_a_matchs_illegal_move_is_named(run):
    folder = run("env=tic_tac_toe", "planner=random", "evaluator.games=1").folder
    (game,) = records(folder)
    first = game["moves"][0]
    (folder / "games.jsonl").write_text(json.dumps(game | {"moves": [first, first]}))
    with pytest.raises(UsageError, match=f"a move is illegal .*: game 0, move 2, {first}"):
        read_records(framework.make("env", "tic_tac_toe"), folder)
