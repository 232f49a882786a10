import sys
from importlib.metadata import EntryPoint
from types import ModuleType

import pytest

import framework
from framework import Planner, UsageError, hookimpl
from framework import registry as registry_module
from framework.config.job import Settings
from framework.registry import registry
from framework.running.cli import main
from tests.toys import ALL, Counter, Mimic, Say

JOB = ("env=counter", "planner=say", "evaluator=once")


@pytest.fixture
def installed(monkeypatch, install):
    """Finds the toys and these plugins as entry points. Each is a dict of its hooks, or of their results."""

    def installed(**plugins):
        for name, hooks in plugins.items():
            monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
            for hook, given in hooks.items():
                function = given if callable(given) else hookimpl((lambda result: lambda: result)(given))
                setattr(module, f"playout_{hook}", function)
        points = [EntryPoint(name, name, "playout") for name in plugins]
        monkeypatch.setattr(registry_module, "entry_points", lambda group: points)
        registry.cache_clear()
        install(**ALL)

    return installed


@pytest.mark.parametrize(
    ("hooks", "cause"),
    [
        ({"learners": hookimpl(lambda: 1 / 0)}, "ZeroDivisionError"),
        ({"commands": hookimpl(lambda: sys.exit("no licence"))}, "SystemExit: no licence"),
        ({"learners": [Mimic]}, "playout_learners must return a dict"),
        ({"learners": {"my learner": Mimic}}, "a name is made of letters"),
        ({"commands": {"greet": 7}}, "neither callable"),
        ({"learner": {"mine": Mimic}}, "playout_learner is no hook. Did you mean playout_learners?"),
        ({"learners": lambda: {}}, "playout_learners lacks @hookimpl"),
        ({"finish": hookimpl(lambda outcome: None)}, "outcome"),
        ({"config_path": "conf"}, "not pkg://PACKAGE"),
        ({"config_path": "pkg://no_such_package"}, "No module named 'no_such_package'"),
    ],
)
def test_a_broken_plugin_is_named_offers_nothing_and_stops_no_run(installed, run, capsys, hooks, cause):
    installed(faulty={"planners": {"mine": Say}, **hooks})
    assert run(*JOB).metrics["right"] == 1
    with pytest.raises(UsageError, match="The plugin faulty failed to load") as refusal:
        framework.make("planner", "mine")
    assert cause in str(refusal.value)
    assert main([]) == 0
    assert cause in capsys.readouterr().out


@pytest.mark.parametrize(
    ("factory", "cause"),
    [
        (Counter, "Counter is of the kind env"),
        (dict, "no subclass of Environment, Planner"),
        (type("Idle", (Planner,), {}), "Idle lacks decide"),
        (type("Loose", (Say,), {"__annotations__": {"options": dict}}), "no subclass of Options"),
        ("tests.toys:Nothing", "AttributeError"),
    ],
)
def test_a_wrong_class_is_named_when_it_is_chosen(installed, run, factory, cause):
    installed(faulty={"planners": {"mine": factory}, "evaluators": {"judge": factory}})
    assert run("env=counter", "planner=say", "evaluator.episodes=2").metrics["return"] == 3
    with pytest.raises(UsageError, match=f"The plugin faulty could not load planner=mine: .*{cause}"):
        run("env=counter", "planner=mine")


def test_a_plugin_without_hooks_is_named(installed):
    installed(empty={})
    assert "has no hook" in registry().broken["empty"]


def test_a_planner_and_a_learner_cannot_share_a_name(installed, run):
    installed(one={"planners": {"twin": Say}}, other={"learners": {"twin": Mimic}})
    assert run(*JOB).metrics["right"] == 1
    with pytest.raises(UsageError, match="twin is a planner of the plugin one and a learner of other"):
        run("env=bids", "planner=random", "planner@opponent=twin")


def test_two_commands_of_one_name_are_refused_and_others_run(installed, capsys):
    installed(
        one={"commands": {"greet": print, "echo": "builtins:print"}}, other={"commands": {"greet": print}}
    )
    assert (main(["echo", "hello"]), main(["greet"])) == (0, 2)
    printed = capsys.readouterr()
    assert "hello" in printed.out
    assert "The plugins one and other both offer the command greet" in printed.err


def test_a_shadowed_yaml_is_named(installed, run, tmp_path, capsys):
    for plugin in ("one", "other"):
        for path in ("experiment/study", "planner/mine", "planner/random"):
            (file := tmp_path / plugin / f"{path}.yaml").parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"name: {file.stem}")
    one, other = ({"config_path": f"file://{tmp_path / plugin}"} for plugin in ("one", "other"))
    installed(one=one | {"planners": {"mine": Say}}, other=other)
    run("env=counter", "planner=random", "evaluator=once")
    assert "planner/random.yaml of the plugin one and other is not read" in capsys.readouterr().err
    with pytest.raises(UsageError, match=r"one and other both have planner/mine\.yaml"):
        framework.make("planner", "mine")
    with pytest.raises(UsageError, match=r"one and other both have experiment/study\.yaml"):
        run("experiment=study")


def test_a_failing_report_hook_costs_only_its_own_part(installed, run, capsys):
    installed(
        raising={"report_sections": hookimpl(lambda result: 1 / 0), "finish": hookimpl(lambda: 1 / 0)},
        wrong={"report_sections": "<p>no list</p>"},
        sound={"report_sections": ["<h2>Sound</h2>"]},
    )
    assert "<h2>Sound</h2>" in (run(*JOB).folder / "report.html").read_text()
    notices = capsys.readouterr().err
    assert "The plugin raising failed in playout_report_sections: ZeroDivisionError" in notices
    assert "The plugin raising failed in playout_finish" in notices
    assert "The plugin wrong failed in playout_report_sections: it must return a list" in notices


def wrapper(change):
    def around():
        return change((yield))

    return hookimpl(around, wrapper=True)


def test_a_wrapper_replaces_hides_and_adds_components(installed):
    class Mine(Say):
        pass

    def change(tables):
        kept = [{name: own for name, own in table.items() if name != "uct"} for table in tables]
        return [*({**own, "random": Mine} if "random" in own else own for own in kept), {"extra": Say}]

    installed(around={"planners": wrapper(change)})
    assert registry().find("planner", "random") is Mine
    assert registry().offers["planner"]["extra"] == {"around": Say}
    assert "uct" not in registry().offers["planner"] and not registry().failures()


@pytest.mark.parametrize("hook", ["environments", "selection_rules", "config_path", "kinds", "settings"])
@pytest.mark.parametrize(
    "faulty",
    [
        wrapper(lambda results: results.clear() or 1 / 0),
        wrapper(lambda results: None),
        wrapper(lambda results: [7]),
        hookimpl(lambda: (yield 1 / 0), wrapper=True),
        hookimpl(lambda: [(yield), (yield)], wrapper=True),
        hookimpl(lambda: (yield), hookwrapper=True),
    ],
)
def test_a_faulty_wrapper_costs_only_its_own_plugin(installed, hook, faulty):
    installed(faulty={"planners": {"mine": Say}, hook: faulty})
    assert list(registry().broken) == ["faulty"] and "mine" not in registry().offers["planner"]
    assert "hex" in registry().offers["env"] and "ucb1" in registry().offers["selection"]
    assert "wandb" in registry().settings


def test_wrappers_surround_the_report_and_the_sweep(installed, run, capsys, tmp_path):
    seen = []

    @hookimpl(wrapper=True)
    def around_finish(result):
        seen.append((result.folder / "report.html").exists())
        answers = yield
        seen.append((result.folder / "report.html").exists())
        return answers

    installed(
        sound={
            "report_sections": wrapper(lambda lists: [*lists, ["<h2>Last</h2>"]]),
            "finish": around_finish,
        },
        faulty={hook: wrapper(lambda _: 1 / 0) for hook in ("report_sections", "finish", "sweep")},
    )
    assert main([*JOB, "wandb.mode=disabled", f"hydra.run.dir={tmp_path / 'run'}"]) == 0
    assert "<h2>Last</h2>" in (tmp_path / "run/report.html").read_text() and seen == [False, True]
    assert capsys.readouterr().err.count("The plugin faulty failed in") == 3


def test_a_plugins_own_key_reaches_its_sweep_hook_and_no_job(installed, run):
    seen = []

    @hookimpl(tryfirst=True)
    def sweep(composer, overrides):
        seen.append(composer.compose(overrides).repeats)
        return True

    installed(mine={"settings": {"repeats": 1}, "sweep": sweep})
    assert (main([*JOB]), main([*JOB, "repeats=3"]), seen) == (0, 0, [1, 3])
    assert "repeats" not in run(*JOB).config
    with pytest.raises(UsageError, match="Did you mean repeats"):
        run(*JOB, "repeets=2")


@pytest.mark.parametrize("key", [*Settings.model_fields, "checked", "wandb"])
def test_a_plugin_cannot_take_a_key_that_exists(installed, key):
    installed(faulty={"settings": {key: 1}})
    assert f"the top-level key {key}, which exists" in registry().broken["faulty"]


def test_a_tracker_has_no_option_name(toys, run):
    with pytest.raises(UsageError, match=r"Unknown key wandb\.name\. Did you mean run_name"):
        run(*JOB, "wandb.name=x")
