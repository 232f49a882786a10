"""Runs from objects that no plugin offers, as a notebook makes them."""

import json
import pickle
import random

import pytest

import framework
from framework import NOBODY, Decision, Environment, Options, Planner, UsageError, make
from framework.plugins.board_games.games.hex import Hex
from framework.plugins.mcts.options import AnytimeOptions
from framework.plugins.mcts.planners import Uct
from framework.plugins.mcts.playout.mast import Mast
from framework.plugins.reports.survey import find_runs
from framework.running.cli import main
from tests.toys import Counter, Mimic, Once, Say

GAMES = "evaluator.games=4"


class PileOptions(Options):
    size: int = 7


class Pile(Environment):
    """Take one or two. Whoever takes the last wins."""

    options: PileOptions
    players, actions, win_lose_draw = 2, 2, True

    def __init__(self, options):
        super().__init__(options)
        self.move_limit = options.size + 1

    def reset(self, seed):
        return self.options.size, 0

    def mover(self, position):
        return position[1] if position[0] > 0 else NOBODY

    def apply(self, position, action, seed):
        left, player = position[0] - action - 1, position[1]
        return (left, 1 - player), [(left <= 0) * (1.0 if own == player else -1.0) for own in (0, 1)]


class Biased(Planner):
    """Has an argument that is no option, and counts its moves."""

    def __init__(self, bias=0.5):
        super().__init__()
        self.bias, self.moves, self._stop_at = bias, 0, None

    def decide(self, env, state, player, seed):
        self.moves += 1
        if self.moves == self._stop_at:
            raise KeyboardInterrupt
        return Decision(int(random.Random(seed).random() < self.bias))


class MyUct(Uct):
    pass


class MyMast(Mast):
    pass


def outcome(result):
    return {name: value for name, value in result.metrics.items() if "seconds" not in name}


def record(result):
    return json.loads((result.folder / "run.json").read_text())


def test_a_component_is_made_from_the_values_of_its_options():
    assert (Pile().move_limit, Pile(size=5).move_limit, Pile(PileOptions(size=3)).move_limit) == (8, 6, 4)
    assert pickle.loads(pickle.dumps(Pile(size=5))).config() == {"name": "Pile", "size": 5}
    with pytest.raises(UsageError, match=r"env\.siez\. Did you mean size"):
        Pile(siez=5)
    with pytest.raises(UsageError, match="by name: size"):
        Pile(5)


def test_a_built_in_and_its_subclass_have_the_defaults_of_the_yaml():
    assert Uct(iterations=9).config() == make("planner", "uct", iterations=9).config()
    assert MyUct().config() == make("planner", "uct").config() | {"name": "MyUct"}
    assert type("MyHex", (Hex,), {})(size=5).options == make("env", "hex", size=5).options


def test_an_offered_subclass_inherits_the_defaults_that_its_schema_does_not_replace(install):
    class BoldOptions(AnytimeOptions):
        exploration: float = 3
        nerve: int = 1

    class Bold(Uct):
        options: BoldOptions

    install(planner={"mine": MyUct, "bold": Bold}, env={"my_hex": type("MyHex", (Hex,), {})})
    usual = make("planner", "uct").config()
    assert make("planner", "mine").config() == usual | {"name": "mine"}
    assert make("planner", "bold").config() == usual | {"name": "bold", "exploration": 3, "nerve": 1}
    assert make("env", "my_hex").options == make("env", "hex").options


def test_objects_give_the_results_and_the_folder_that_names_do(toys, run):
    named = run("env=counter", "env.limit=5", "learner=mimic", "evaluator=once", "seed=1")
    result = run(env=Counter(limit=5), learner=Mimic(), evaluator=Once(), seed=1)
    assert (result.metrics, result.config) == (named.metrics, named.config)
    assert record(result) == record(named)
    assert {own.name for own in result.folder.iterdir()} == {own.name for own in named.folder.iterdir()}


def test_overrides_apply_to_a_new_object_and_an_object_replaces_a_presets(run):
    game, planner = Pile(), Say(action=1)
    result = run(GAMES, "env.size=3", "opponent.action=0", env=game, planner=planner, opponent=planner)
    assert result.config["env"] == {"name": "Pile", "size": 3} and game.options.size == 7
    assert result.config["opponent"]["action"] == 0 and result.agent is planner
    preset = run("experiment=cartpole", env=Counter(), learner=Mimic(), evaluator=Once())
    assert preset.config["learner"] == {"name": "Mimic"}


@pytest.mark.parametrize(
    ("overrides", "keywords", "message"),
    [
        (["env.siez=3"], {}, "Did you mean size"),
        (["env=hex"], {}, "env is given twice"),
        (["opponent=uct"], {}, "opponent is given twice"),
        (["~env.size"], {}, "env.size"),
        (["planner.bias=1"], {"planner": Biased()}, "Unknown key planner.bias"),
        ([], {"env": Pile}, "Make an object of it"),
        ([], {"env": object()}, "subclass of Environment"),
        ([], {"planner": Mimic()}, "Give it as learner"),
        ([], {"oponent": Say()}, "Did you mean opponent"),
        ([], {"sed": 1}, "Did you mean seed"),
    ],
)
def test_a_mistake_is_refused_with_its_mend(run, overrides, keywords, message):
    with pytest.raises(UsageError, match=message):
        run(GAMES, *overrides, **{"env": Pile(), "planner": Say(), "opponent": "random"} | keywords)


def test_an_override_is_refused_if_it_would_lose_an_assigned_fact(run):
    game = Pile()
    game.discount = 0.9
    with pytest.raises(UsageError, match="would lack discount"):
        run(GAMES, "env.size=3", env=game, planner=Say(), opponent="random")


def test_an_object_cannot_pass_for_a_built_in(run):
    planner = Say()
    planner.name = "uct"
    with pytest.raises(UsageError, match="Rename it"):
        run(env=Pile(), planner=planner)


def test_a_report_pools_the_seeds_of_one_object_and_parts_objects_that_differ(run, tmp_path):
    planner, changed = Biased(0.1), Biased(0.1)
    changed.bias = 0.7
    for seed, own in enumerate([planner, planner, Biased(0.1), Biased(0.9), changed]):
        run(GAMES, env=Pile(), planner=own, opponent="random", seed=seed)
    first, *others = [own.settings for own in find_runs(tmp_path)]
    assert [own == first for own in others] == [True, True, False, False]
    assert main(["report", str(tmp_path)]) == 0


def test_two_objects_of_one_class_keep_their_seats(run):
    result = run(GAMES, env=Pile(size=2), planner=Biased(1), opponent=Biased(0))
    assert result.metrics["score"] == 1


def test_a_run_resumes_with_the_same_objects_and_else_says_what_it_lacks(run, tmp_path, capsys):
    job, planner = ("evaluator.games=40", "workers=1", "env.size=9"), Biased()
    planner._stop_at = 60
    with pytest.raises(KeyboardInterrupt):
        run(*job, env=Pile(), planner=planner, opponent="random")
    assert "call framework.run as before" in capsys.readouterr().err
    folder = tmp_path / "run0"
    assert main([f"resume={folder}"]) == 2
    assert "objects from Python: env=Pile, planner=Biased" in capsys.readouterr().err
    with pytest.raises(UsageError, match=r"has env\.size=9, and not 7"):
        framework.run(resume=folder, env=Pile(), planner=planner)
    with pytest.raises(UsageError, match="the code of planner=Biased is not the same"):
        framework.run(*job, resume=folder, env=Pile(), planner=Biased(0.9))
    with pytest.raises(UsageError, match="A resume keeps its config"):
        framework.run(*job, resume=folder, env=Pile(), planner=planner, opponent="uct")
    resumed = framework.run(*job, resume=folder, env=Pile(), planner=planner, opponent="random")
    assert outcome(resumed) == outcome(run(*job, env=Pile(), planner=Biased(), opponent="random"))


def test_a_saved_agent_loads_with_the_same_objects_and_else_says_what_it_lacks(run):
    first = run(env=Counter(), learner=Mimic(), evaluator=Once(), seed=1)
    with pytest.raises(UsageError, match="objects from Python: env=Counter"):
        run(agent=first.folder, learner=Mimic())
    with pytest.raises(UsageError, match="objects from Python: learner=Mimic"):
        run(agent=first.folder, env=Counter())
    again = run(agent=first.folder, env=Counter(), learner=Mimic(), evaluator=Once())
    assert again.agent.options.action == 1 and "learner" not in again.config


def test_a_trained_agent_takes_a_seat(run):
    trained = run("learner.episodes=200", GAMES, env="tic_tac_toe", learner="q_learning")
    result = run(GAMES, env="tic_tac_toe", planner="random", opponent=trained.agent)
    assert result.config["opponent"] == str(trained.folder)


def test_objects_enter_a_tournament(run):
    one = Biased(1)
    evaluator = make("evaluator", "tournament", games=4, entrants={"two": one, "single": Biased(0)})
    result = run(env=Pile(size=2), planner=Say(action=0), evaluator=evaluator, **{"evaluator.games": 6})
    assert result.metrics["two/score"] == 1 and one.name == "Biased"
    assert record(result)["objects"]["evaluator.entrants.two"] == "Biased"


def test_a_part_from_a_notebook_is_recorded_and_can_be_overridden(run):
    planner = make("planner", "uct", iterations=8, playout=MyMast())
    job = {"env": "tic_tac_toe", "opponent": "random"}
    result = run(GAMES, "planner.playout.epsilon=0.3", planner=planner, **job)
    assert result.config["planner"]["playout"]["epsilon"] == 0.3
    assert "planner.playout.code" in find_runs(result.folder)[0].settings
    with pytest.raises(UsageError, match="objects from Python: planner=uct with MyMast"):
        run(GAMES, agent=result.folder, **job)
    assert outcome(run(GAMES, agent=result.folder, planner=planner, **job)) == outcome(result)
