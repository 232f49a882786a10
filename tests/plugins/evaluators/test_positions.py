"""The positions evaluator, on files as people write them."""

import csv
import json

import pytest

import framework
from framework import NOBODY, Decision, Environment, Options, Planner, UsageError, make
from framework.plugins.evaluators import error_rates, read_positions
from framework.statistics import proportion
from framework.testing import check_evaluator

# The first player wins in column 1; the second must block in 7; any first move is taken to be right.
CLEAN = "moves,best\n1 2 1 2 1 2,1\n7 1 7 1 7,7\n,1 2 3 4 5 6 7\n"


class Lowest(Planner):
    """Plays the lowest action, and fails once it has been asked `patience` times."""

    patience = 100

    def decide(self, env, state, player, seed):
        type(self).patience -= 1
        if self.patience < 0:
            raise KeyboardInterrupt
        return Decision(env.legal_actions(state)[0], value=0.25)


class Counter(Environment):
    """Its moves have names of several words, which a spreadsheet would take for formulas."""

    actions = 3

    def reset(self, seed):
        return 0

    def mover(self, position):
        return NOBODY if position > 9 else 0

    def apply(self, position, action, seed):
        return position + action + 1, (0,)

    def action_name(self, state, action):
        return f"=add {action + 1}, quickly"


@pytest.fixture
def file(tmp_path):
    def file(text):
        path = tmp_path / "suite.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return file


@pytest.fixture
def lowest(install, monkeypatch):
    install(planner={"lowest": Lowest})
    monkeypatch.setattr(Lowest, "patience", 100)


def test_it_reports_both_rates_and_the_missed_positions(run, file, lowest):
    result = run("env=connect_four", "planner=lowest", "evaluator=positions", f"evaluator.file={file(CLEAN)}")
    assert result.estimates["error_rate"] == proportion(1, 3)
    assert result.estimates["critical_error_rate"] == proportion(1, 2)
    (missed,) = csv.DictReader((result.folder / "missed.csv").read_text("utf-8-sig").splitlines())
    assert [missed[name] for name in ("line", "moves", "best", "chosen")] == ["3", "7 1 7 1 7", "7", "1"]
    assert "Line 3: Yellow chose 1. Best: 7" in (result.folder / "report.html").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").upper(),
        "My suite,\n\n" + CLEAN.replace("\n", ",,\n\n,,\n"),
        CLEAN.replace("\n7", "\n\ufeffmoves,best\n7"),
        'note,best,moves\n"two\nlines",1,"1,2,1,2,1,2"\ncafé,7,7 1  7 1 7\n,1 2 3 4 5 6 7\n'.encode("cp1252"),
        "moves,best\n121212,1\n71717,7\n,1234567\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_positions(file, text):
    env = make("env", "connect_four")
    clean, other = (
        [(own.state, own.best) for own in read_positions(env, file(each))] for each in (CLEAN, text)
    )
    assert other == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("moves,best\n\n4 4 8,1\n", "line 3: in move 3 of `moves`, '8' is not a legal move"),
        ("moves,best\n4 4 4 4 4 4,3 4\n", "line 2: in `best`, '4' is not a legal move"),
        ("moves,best\n4 4\n", "line 2: `best` is empty"),
        ("moves,best\n1 2 1 2 1 2 1 2,1\n", "line 2: the game is over after move 7"),
        ("moves,best\n4 4,3,5\n", "line 2: it has more cells than the header"),
        ('moves,best,note\n4,4,"oops\n3,4,\n', "line 2: a cell does not end"),
        ("moves,best\n4.45E+15,1\n", "line 2: in move 2 of `moves`"),
        ("moves,best,Best\n4,4,3\n", "two columns are named best"),
        ("moves,best\n", "holds no positions"),
        ("4 4,3\n", "has no header"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_line(file, text, message):
    with pytest.raises(UsageError, match=message):
        read_positions(make("env", "connect_four"), file(text))


def test_a_board_stands_in_for_moves_and_survives_the_file_of_missed_positions(run, file, lowest):
    env = make("env", "connect_four")
    by_moves = read_positions(env, file(CLEAN))[1]
    board = env.render(by_moves.state).replace("\n", "\r\n")
    path = file(f'board,best\r\n"{board}",7\r\n')
    result = run("planner=lowest", "evaluator=positions", f"evaluator.file={path}", env=env)
    (again,) = read_positions(env, result.folder / "missed.csv")
    assert (again.state.position, again.best) == (by_moves.state.position, by_moves.best)
    with pytest.raises(UsageError, match="line 10: "):
        read_positions(env, file(f'board,best\n"{board}",7\n"{board.replace("O", "X")}",7\n'))


def test_moves_run_together_are_refused_where_they_are_ambiguous(file):
    with pytest.raises(UsageError, match="'112' is not a legal move"):
        read_positions(make("env", "connect_four", columns=12), file("moves,best\n112,1\n"))


def test_moves_are_refused_where_chance_has_a_say(file):
    env = Counter(Options())
    env.noisy = True
    with pytest.raises(UsageError, match="has chance"):
        read_positions(env, file('moves,best\n"=add 1, quickly","=add 1, quickly"\n'))


def test_missed_positions_stay_text_and_can_be_read_again(run, file, lowest):
    env, path = Counter(Options()), file("moves;best\n=add 2, quickly =add 3, quickly;=add 2, quickly\n")
    missed = (
        run("planner=lowest", "evaluator=positions", f"evaluator.file={path}", env=env).folder / "missed.csv"
    )
    assert missed.read_text().count("\"'=add") == 3
    (again,) = read_positions(env, missed)
    assert (again.state.position, again.best) == (5, {1})


def test_workers_change_nothing_and_a_curve_gets_the_same_rates(run, file):
    env, agent, path = make("env", "connect_four"), make("planner", "random"), file(CLEAN * 20)
    check_evaluator(make("evaluator", "positions", file=str(path)), env, agent)
    result = run("evaluator=positions", f"evaluator.file={path}", "seed=3", env=env, planner=agent)
    rates = error_rates(env, agent, read_positions(env, path), seed=3, workers=2)
    assert rates.items() < result.estimates.items()
    assert rates["critical_error_rate"].low < 6 / 7 < rates["critical_error_rate"].high


def test_a_search_carries_no_tree_from_one_position_of_a_game_to_the_next(run, file):
    def last_value(first_row):
        path = file(f"moves,best\n{first_row},4\n4 4,4\n")
        result = run("evaluator=positions", f"evaluator.file={path}", "workers=1", env=env, planner=search)
        return json.loads((result.folder / "positions.jsonl").read_text().splitlines()[-1])["value"]

    env, search = make("env", "connect_four"), make("planner", "uct", iterations=3000, reuse=True)
    assert last_value("") == last_value("1 1")


def test_a_stopped_run_answers_only_the_rest(run, file, lowest, tmp_path):
    Lowest.patience = 3  # with the untimed first decision
    with pytest.raises(KeyboardInterrupt):
        run(
            "env=connect_four",
            "planner=lowest",
            "evaluator=positions",
            f"evaluator.file={file(CLEAN)}",
            "workers=1",
        )
    Lowest.patience = 2
    result = framework.run(f"resume='{tmp_path / 'run0'}'")
    assert (result.metrics["errors"], result.metrics["positions"]) == (1, 3)
    answers = (result.folder / "positions.jsonl").read_text().splitlines()
    assert [json.loads(answer)["line"] for answer in answers] == [2, 3, 4]


def test_the_published_positions_of_connect_four_are_read(reference_data):
    puzzles = read_positions(
        make("env", "connect_four"), reference_data / "connect_four_middle_medium.csv", 3
    )
    assert [(own.state.moves, own.is_critical) for own in puzzles] == [(15, True), (16, True), (16, False)]
