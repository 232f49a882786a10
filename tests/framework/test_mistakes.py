import itertools
import os
import subprocess
import sys

import numpy as np
import pytest

import framework
from framework import CHANCE, NOBODY, Environment, Options, RulesError, make, testing
from framework.base import mistakes
from framework.compiled import Batch, Rules
from tests.conftest import ROOT
from tests.framework.nim import nim

DIE = (
    ("keyed = win", "chance = keyed = win"),
    ("key=key", "outcomes, key=key"),
    ("return state.turn if", "return CHANCE if state.left == 5 else state.turn if"),
    (
        "class Nim",
        "@inline\ndef outcomes(setup, state, actions, odds):\n"
        "    actions[0], odds[0] = 0, 1.0\n    return 1\nclass Nim",
    ),
)
FOR_EVER = ("    tally(state, action)\n", "    if state.left == 5:\n        return\n")
IS_RARE = "(state.left == 6 and state.taken[0, 2] == 101)"  # a count that no episode from the start reaches


def with_rule(name, arguments, body):
    rule = f"@inline\ndef {name}(setup, state, {arguments}):\n    {body}\nclass Nim"
    return ("class Nim", rule), ("key=key", f"key=key, {name}={name}")


# The edits, what the message says, and the line that it quotes.
COMPILED = {
    "huge id": ([("] = index", "] = index + 10**6")], "legal gives the id 1000000", "def legal"),
    "id -1": ([("] = index", "] = index - 1")], "legal gives the id -1", "def legal"),
    "id one too high": ([("] = index", "] = index + 1")], "legal gives the id 3", "def legal"),
    "id twice": ([("] = index", "] = 0")], "legal gives the id 0 twice", "def legal"),
    "no move": ([("min(3, state.left)", "min(3, state.left - 1)")], "legal gives nothing", "def legal"),
    "gap": ([("range(count)", "range(count - 1)")], "legal counts entry 2", "def legal"),
    "sixty moves": ([("min(3, state.left)", "60")], "legal uses the index 3 in an arg", "actions[index] ="),
    "player": ([("return state.turn if", "return state.turn + 1 if")], "player gives 2", "def player"),
    "nan": ([("+= 1.0", "+= np.nan")], "apply writes a number that is not finite", "+= np.nan"),
    "reward set": ([("    tally(", "    rewards[0] = 1.0\n    tally(")], r"apply .* with \+=", "def apply"),
    "loser unpaid": ([("-= 1.0", "-= 0.0")], "apply pays .* declares `win_lose_draw`", "def apply"),
    "reward before": ([("[1 - state.turn]", "[state.turn - 1]")], "apply uses the index -1", "turn - 1] -="),
    "write": ([("turn, action]", "turn, action + 1]")], "apply uses the index 3 in an array", "action + 1]"),
    "read": ([("+ state.turn\n", "+ state.taken[0][state.left]\n")], "key uses the index 12", "[0][state"),
    "njit helper": (
        [("@inline\ndef tally", "import numba\n@numba.njit\ndef tally"), ("turn, action]", "turn, 3]")],
        "apply uses the index 3",
        "turn, 3]",
    ),
    "float index": ([("turn, action]", "turn, action / 1]")], "apply .* whole number", "action / 1]"),
    "plain helper": ([("@inline\ndef tally", "def tally")], "apply .* with @inline", "tally(state, action)"),
    "field": ([("state.left = ", "state.lft = ")], "reset .* field 'lft'. Did you mean left", "state.lft"),
    "order": ([("reset, player, legal", "reset, legal, player")], "player must take 2", "def legal"),
    "assertion": ([("    tally(", "    assert action < 2, 'few'\n    tally(")], "apply .*: few", "assert"),
    "loop": ([("    tally(", "    while action == 0: pass\n    tally(")], "apply does not leave", "while"),
    "chance for ever": ([*DIE, FOR_EVER], "player has given CHANCE", "def player"),
    "undeclared chance": (DIE[2:], "player .* needs `chance`", "def player"),
    "odds": ([*DIE, ("0, 1.0", "0, 0.5")], "outcomes .* do not sum to 1", "def outcomes"),
    "observation": (
        [
            *with_rule("observe", "observer, out", "out[0] = 1"),
            ("keyed =", "observation_shape = (2,); keyed ="),
        ],
        "observe leaves entry 1 unwritten",
        "def observe",
    ),
    "heuristic": (
        with_rule("heuristic", "observer", "return 1 / (state.left - 4)"),
        "not finite",
        "def heur",
    ),
    "priority": (
        with_rule("move_priority", "action", "return state.taken[0, action + 1]"),
        "move_priority uses the index 3",
        "action + 1]",
    ),
    "endless priority": (
        with_rule("move_priority", "action", "return 1 / action"),
        "not finite",
        "def move_",
    ),
    "playout": (
        with_rule("playout", "rewards, rng, actions, movers", "actions[0], movers[0] = 0, 2; return 1"),
        "playout gives 2",
        "def playout",
    ),
}


class Plain(Environment):
    players, actions, keyed = 2, 3, True

    def reset(self, seed):
        return 12, 0

    def mover(self, position):
        return position[1] if position[0] > 0 else NOBODY

    def legal(self, position, player):
        return list(range(min(3, position[0])))

    def apply(self, position, action, seed):
        left, turn = position[0] - action - 1, position[1]
        return (left, 1 - turn), [(left == 0) * (1 - 2 * turn), (left == 0) * (2 * turn - 1)]

    def key(self, position, player):
        return hash(position)


def late(wrong, rule):
    """The rule goes wrong near the end, which a search meets before any move is played."""
    return lambda self, position, *rest: wrong if position[0] == 2 else rule(self, position, *rest)


def tossing(odds):
    return {"chance": True, "mover": late(CHANCE, Plain.mover), "outcomes": lambda *_: odds}


PLAIN = {
    "players 1 and 2": ({"mover": lambda self, position: position[1] + 1}, "mover gives 2"),
    "no mover": ({"mover": late(None, Plain.mover)}, "mover gives None"),
    "nan": ({"apply": late(((0, 0), [np.nan, 0]), Plain.apply)}, r"apply gives the rewards \[nan"),
    "loser unpaid": ({"win_lose_draw": True, "apply": late(((0, 0), [1, 0]), Plain.apply)}, "apply pays"),
    "paid early": ({"win_lose_draw": True, "apply": late(((1, 0), [1, -1]), Plain.apply)}, "apply pays"),
    "no rewards": ({"apply": late(0, Plain.apply)}, "apply gives 0. It must give a pair"),
    "no move": ({"legal": late([], Plain.legal)}, "legal gives nothing"),
    "float id": ({"legal": late([1.0], Plain.legal)}, r"legal gives \[1.0\]"),
    "id -1": ({"legal": late([-1], Plain.legal)}, r"legal gives \[-1\]"),
    "pairs": (tossing([(0, 1.0)]), r"outcomes .* dict\(pairs\)"),
    "odds": (tossing({0: 0.5}), "outcomes .* do not sum to 1"),
    "chance for ever": (
        tossing({0: 1.0}) | {"apply": late(((2, 0), [0, 0]), Plain.apply)},
        "mover has given",
    ),
}


def search(env, name="uct"):
    return make("planner", name).plan(env, env.initial_state())


def step(env):
    state = env.initial_state()
    while not env.is_over(state):
        state = env.step(state, env.legal_actions(state)[0])


def in_a_batch(env):
    batch = Batch(env, [0])
    while batch.running.any():
        batch.step(np.zeros((1, 2), int))


@pytest.mark.parametrize("case", COMPILED)
def test_a_mistake_in_compiled_rules_is_named_with_its_line_before_any_search(case):
    edits, message, line = COMPILED[case]
    with pytest.raises(RulesError, match=f"Nim: the rule .*{message}") as caught:
        search(nim(*edits))
    *_, place, quoted = lines = str(caught.value).splitlines()
    assert place.startswith('  File "<nim')
    assert line in quoted
    assert len(lines) <= 5


@pytest.mark.parametrize("case", ["sixty moves", "write", "chance for ever"])
def test_the_checker_finds_it_and_leaves_the_environment_unchecked(case):
    env = nim(*COMPILED[case][0])
    with pytest.raises(testing.BrokenContract, match=COMPILED[case][1]):
        testing.check_environment(env)
    assert not env.checks_every_call


@pytest.mark.parametrize("use", [search, step, in_a_batch, testing.check_environment])
@pytest.mark.parametrize("case", PLAIN)
def test_a_mistake_in_plain_rules_is_named_wherever_they_are_called(case, use, monkeypatch):
    monkeypatch.setattr(mistakes, "CHANCE_LIMIT", 500 if "ever" in case else mistakes.CHANCE_LIMIT)
    changes, message = PLAIN[case]
    with pytest.raises(RulesError, match=f"Faulty: the rule {message}.*\n  File .*test_mistakes.py"):
        use(type("Faulty", (Plain,), changes)(Options()))


@pytest.mark.parametrize(
    "agent", ["planner=grave", "planner=alpha_beta", "planner=random", "learner=q_learning"]
)
def test_a_job_never_blames_the_agent(agent, install, run):
    plain = type("Faulty", (Plain,), {"win_lose_draw": True, **PLAIN["id -1"][0]})
    install(env={"plain": plain, "fast": type(nim(*COMPILED["id one too high"][0]))})
    for name in ("plain", "fast"):
        with pytest.raises(RulesError, match=f"^{name}: the rule legal"):
            run(f"env={name}", agent)


@pytest.mark.parametrize("name", ["uct", "grave", "sh", "gumbel", "alpha_beta"])
def test_a_search_winds_down_from_a_mistake_at_any_call(name):
    def failing(rule):
        return lambda self, *given: None if next(self.calls) == 0 else rule(self, *given)

    faulty = type("Faulty", (Plain,), {r: failing(getattr(Plain, r)) for r in ("mover", "legal", "apply")})
    for first in range(1, 80):
        env = faulty(Options())
        env.calls = itertools.count(-first)
        with pytest.raises(RulesError, match="gives None"):
            search(env, name)


def test_the_trial_is_repeated_only_for_other_code_or_sizes(monkeypatch):
    edits = [("= setup.counters", "= setup.counters + state.taken[0, setup.counters // 20]")]
    step(nim(*edits))
    with pytest.raises(RulesError, match="index 3"):
        step(nim(*edits, counters=60))
    monkeypatch.setattr(Rules, "new_states", None)  # which a trial needs
    step(nim(*edits, ("import numpy", "# A remark.\nimport numpy")))
    with pytest.raises(TypeError):
        step(nim(*edits, counters=60))


def test_the_trial_plays_the_longest_game_too():
    with pytest.raises(RulesError, match="raises AssertionError"):
        step(nim(("    tally(", "    assert state.taken[0, 0] < 30\n    tally("), counters=70))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("] = index", f"] = index + 10**9 * {IS_RARE}"), "legal gives the id"),
        (("min(3, state.left)", f"min(3, state.left) * (not {IS_RARE})"), "legal gives nothing"),
        (("state.turn if", f"state.turn + 9 * {IS_RARE} if"), "player gives"),
        (("    tally(", f"    rewards[0] += np.inf if {IS_RARE} else 0\n    tally("), "apply .* not finite"),
    ],
)
def test_a_mistake_that_the_trial_misses_still_ends_in_a_message(edit, message):
    env = nim(edit, ("+= 1\n", "+= 0\n"))
    fields = env.view(env.reset(0))
    fields["taken"][0, 2] = 101
    start = framework.State(env.position_of(fields), 0, (0.0, 0.0), 0, 0)
    for name in ("uct", "alpha_beta"):
        with pytest.raises(RulesError, match=f"{message}.*checked=true"):
            make("planner", name).plan(env, start)
    with pytest.raises(RulesError, match=message):
        for _ in range(12):
            start = env.step(start, env.legal_actions(start)[0])
    step(env)


def test_an_index_into_the_unused_rows_of_the_last_field_is_outside():
    with pytest.raises(RulesError, match="index 1 in an array of 1"):
        step(nim(("    keyed =", "    tail_length = 1\n    keyed =")))


def test_a_declared_rule_that_is_missing_is_not_called():
    with pytest.raises(RulesError, match=r"rule key is missing.*`keyed`"):
        search(nim((", key=key", "")))


@pytest.mark.parametrize("name", ["tic_tac_toe", "gridworld", "bandit"])
def test_the_checked_mode_changes_no_result(name):
    env = make("env", name)
    bare, rules = search(env), env.rules
    env.check_every_call()
    assert search(env) == bare
    assert env.rules.addresses != rules.addresses


def python(code, **variables):
    variables = {**os.environ, **variables}
    return subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, env=variables, capture_output=True, text=True
    )


def test_numbas_switches_check_or_are_refused_with_the_mend():
    code = "import framework; env = framework.make('env', 'bandit'); env.reset(0); print(env.rules.guards)"
    assert "THOROUGH" in python(code, NUMBA_BOUNDSCHECK="1").stdout
    last_line = python(code, NUMBA_DISABLE_JIT="1").stderr.splitlines()[-1]
    assert "UsageError" in last_line
    assert "Unset NUMBA_DISABLE_JIT" in last_line


def test_no_mutation_of_sound_rules_ends_the_process_by_a_signal():
    done = python("from tests.framework.mutants import try_mutants; try_mutants(20)")
    assert done.returncode == 0, done.stdout + done.stderr
    assert 5 <= done.stdout.count("refused") < 20
