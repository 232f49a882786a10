"""An author's mistake in a part ends in a short message that points at their own code."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import framework
from framework import Options, UsageError
from framework.compiled import inline
from framework.plugins.mcts import Selection, mean, trial
from framework.plugins.mcts.forest import Forest
from framework.registry import registry
from framework.testing import BrokenContract, check_part
from tests.plugins.mcts import flawed
from tests.plugins.mcts.flawed import Flaw

ROOT = Path(__file__).parents[3]


@pytest.fixture
def env():
    return framework.make("env", "connect_four")


def message(planner, env):
    with pytest.raises(UsageError) as caught:
        planner.plan(env, env.initial_state())
    assert len(str(caught.value)) < 900
    return str(caught.value)


@pytest.mark.parametrize(
    ("flaw", "number", "words", "line"),
    [
        (Flaw.TABLE_INDEX, 3, "Rule.score uses the index 3 in an array of 3", "return self.bonus["),
        (Flaw.TREE_INDEX, 10**9, "Rule.score uses the index 1000000000", "return tree.nodes[index]"),
        (Flaw.NAN_SCORE, 0, "Rule.score gives NaN", "return math.sqrt(-child"),
        (Flaw.NAN_FIELD, 0, "Rule.update writes NaN", "node.squares +="),
        (Flaw.ENDLESS, 0, "Rule.score does not leave a loop", "while self.flaw"),
        (Flaw.EXCEPTION, 0, "Rule.score raises ValueError: no {score}", "raise ValueError"),
        (Flaw.BEST, 7, "no child of the node", "def best("),
        (Flaw.CHOOSE, 1, "Rule.choose gives 2, which is no child", "def choose("),
        (Flaw.NO_MOVE, 0, "Rule.choose chooses no move at the root", "def choose("),
        (Flaw.ROOT_CHOICE, 0, "Root.choose gives 0, which is no child", "def choose("),
        (Flaw.RECOMMEND, -1, "Root.recommend gives -1, which is no child", "def recommend("),
        (Flaw.PICK, 7, "Policy.pick gives the illegal move 7", "def pick("),
        (Flaw.APPLY, 99, "Policy.pick makes the move 99, which is not legal", "call.apply("),
        (Flaw.PLAYER, 2, "Policy.pick asks the rules about player 2", "call.heuristic("),
        (Flaw.SHORT_LIST, 0, "too short: they need 7 entries", "call.legal("),
        (Flaw.REWARD, 0, "Policy.play_out gives player 0 a reward that is not finite", "def play_out("),
        (Flaw.COMBINE, 0, "Highest.combine gives a value that is infinite", "def combine("),
    ],
)
def test_a_mistake_names_its_part_hook_and_line(env, flaw, number, words, line):
    text = message(flawed.planner(flaw, number), env)
    assert words in text and flawed.__file__ in text and line in text


def test_no_mutation_of_sound_parts_ends_the_process_by_a_signal():
    command = sys.executable, "-c", "from tests.plugins.mcts.flawed import try_mutants; try_mutants(80)"
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=230)
    assert done.returncode == 0, done.stdout[-300:] + done.stderr[-2000:]
    assert done.stdout.count("refused") > 40 and "plays" in done.stdout


def test_the_checked_mode_makes_the_same_decisions_and_checks_every_search(env, monkeypatch):
    planner, state = flawed.planner(iterations=2000), env.initial_state()
    fast = planner.plan(env, state)
    env.check_every_call()
    assert planner.plan(env, state) == fast
    monkeypatch.setattr(trial, "try_out", None)
    assert "index 5 in an array of 3" in message(flawed.planner(Flaw.TABLE_INDEX, 5), env)


def test_a_passed_trial_is_remembered_on_disk(env, monkeypatch):
    flawed.planner().plan(env, env.initial_state())
    trial._passed.clear()
    sizes, build = [], Forest.__init__
    monkeypatch.setattr(Forest, "__init__", lambda *arguments: sizes.append(0) or build(*arguments))
    flawed.planner().plan(env, env.initial_state())
    assert len(sizes) == 1


def plain(number):
    return number


CELL = """
class Mine(Selection):
    fields = {{"squares": np.float64}}
    def tables(self, env): return {{"bonus": np.zeros(9)}}
    def unmarked(self): return 1.0
    def score(self, tree, parent, child): return mean(child)
    {}
"""


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def score(s, t, p, child): return child.sqares", "unknown field 'sqares'. Did you mean squares?"),
        ("def score(s, t, p, c): return s.bonos[0]", "attribute 'bonos' of Mine. Did you mean bonus?"),
        ("def score(s, tree, p, c): return tree.scael.unit", "of Tree. Did you mean scale?"),
        ("def score(s, t, p, c): return s.bonus[c.total]", "An index must be a whole number"),
        ("def score(s, t, p, c): return plain(1.0)", "with @inline"),
        ("def score(s, t, p, c): return s.unmarked()", "unmarked, which is not compiled"),
        ("def score(s, t, p, c): return np.zeros(3)[0]", "cannot make arrays"),
        ("def score(s, t, p, c): return mean(c, p)", "Mine.score does not compile"),
        ("def score(s, t, p, c): return s.score(t, p, c)", "Mine.score"),
        ("def score(s, t, p, c): mean(c)", "must give a number, but can give nothing"),
        ("def score(s, p, c): return 0.0", "must take the arguments (self, tree, parent, child)"),
        ("def update(s, node): pass", "Mine.update must take the arguments (self, node, value)"),
        ("def udpate(s, node, value): pass", "no hook, and nothing calls it. Did you mean update?"),
        ("def tables(s, env): return {'seen': [0]}", "gives seen, of the type list"),
        ("def tables(s, env): return {'score': np.zeros(1)}", "also the name of a method"),
        ("def tables(s, env): return {'seen': np.zeros(env.size)}", "Mine.tables raises AttributeError"),
        ("def workspace(s, env, room): return {'ones': np.ones(3)}", "not all zeros"),
        ("fields = {'a b': float}", "the field 'a b' needs another name"),
        ("fields = {'note': str}", "the field note has the type"),
    ],
)
def test_code_in_a_cell_that_cannot_work_is_explained(env, code, words):
    scope = {"Selection": Selection, "np": np, "mean": mean, "plain": plain, "__name__": "__main__"}
    exec(compile(CELL.format(code), "<cell>", "exec"), scope)
    text = message(framework.make("planner", "uct", selection=scope["Mine"]()), env)
    assert words in text and "Mine" in text
    assert 'File "<cell>", line 7' in text or code.startswith("fields")


class HabitOptions(Options):
    habit: int = 0


class Habits(Selection):
    options: HabitOptions

    def workspace(self, env, room):
        return {"calls": np.zeros(1)}

    def score(self, tree, parent, child):
        self.calls[0] += 1
        noise = np.random.random() if self.habit == 1 else self.calls[0] % 7 if self.habit == 2 else 0.0
        return mean(child) + noise + (1.0 if self.habit == 3 else tree.scale.unit) * self.doubt(child)

    @inline
    def doubt(self, child):
        return 2 / child.visits


@pytest.mark.parametrize(
    ("habit", "words"), [(1, "one seed gives two"), (2, "depends on the one before"), (3, "scale of the")]
)
def test_check_part_finds_what_no_single_search_shows(env, habit, words):
    with pytest.raises(BrokenContract, match=words):
        check_part(Habits(habit=habit), env)


def test_a_record_that_would_abort_the_compiler_is_refused(env):
    class Large(Habits):
        def workspace(self, env, room):
            return {"large": np.zeros(1, [("cells", np.uint8, 70_000)])[0]}

    with pytest.raises(UsageError, match="workspace of Large are too large"):
        framework.make("planner", "uct", selection=Large()).plan(env, env.initial_state())


def test_check_part_passes_a_sound_part(env):
    check_part(Habits(), env)


def test_check_part_finds_a_recommendation_that_disturbs_the_search(env):
    class Restless(flawed.Root):
        is_scale_free = False

        def merit(self, tree, child):
            child.total -= 1
            return child.visits

    with pytest.raises(BrokenContract, match="in slices"):
        check_part(Restless(), env)


@pytest.mark.parametrize(
    ("kind", "name"),
    [(kind, name) for kind in ("selection", "playout", "backup") for name in registry().offers[kind]],
)
def test_built_in_parts_pass(kind, name):
    part = getattr(framework.make("planner", "uct", **{kind: name}).options, kind)
    games = (
        framework.make("env", "breakthrough" if part.needs else "connect_four"),
        framework.make("env", "go", size=5),
    )
    check_part(part, next(game for game in games if not part.unmet_needs(game)))


def test_the_checked_loop_is_cached_on_disk():
    program = (
        "import framework; env = framework.make('env', 'tic_tac_toe'); env.check_every_call(); "
        "framework.make('planner', 'uct').plan(env, env.initial_state())"
    )
    for _ in range(2):
        done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
