"""A program that follows the released docs still runs."""

import json
import pkgutil
import runpy
import shutil
import zipfile
from pathlib import Path

import pytest

import framework
from framework.config import Composer
from framework.registry import registry
from framework.running.cli import main
from tests.docs.pages import Example
from tests.docs.reader import PLAYOUT, Reader, arguments_of, check_options, small_budgets
from tests.released import make_docs

RELEASED = json.loads(Path(__file__).with_name("docs.json").read_text("utf-8"))
# The job that leaves the outputs/RUN which a page's Python reads.
EARLIER_RUNS = {"go": ("env=go", "env.size=7"), "matches": ("env=connect_four",)}


def shown(kind):
    pages = {page: [text for own, text in all_ if own == kind] for page, all_ in RELEASED["examples"].items()}
    return {page: texts for page, texts in pages.items() if texts}


@pytest.fixture(scope="module")
def tutorial_site(tmp_path_factory):
    site = tmp_path_factory.mktemp("released_tutorial")
    with zipfile.ZipFile(Path(__file__).with_name("tutorial.zip")) as archive:
        archive.extractall(site)
    own_tests = (site / "tests/test_contracts.py").rename(site / "own_tests.py")
    (site / "tests").rmdir()
    # Under another name, since today's tutorial may be imported in the same process.
    (site / "playout_kayles").rename(site / "released_kayles")
    for path in site.rglob("*.py"):
        path.write_text(path.read_text("utf-8").replace("playout_kayles", "released_kayles"), "utf-8")
    (about := site / "released_kayles-0.1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Name: released-kayles\nVersion: 0.1.0\n")
    (about / "entry_points.txt").write_text("[playout]\nkayles = released_kayles\n")
    return own_tests.parent


@pytest.fixture
def tutorial(tutorial_site, monkeypatch):
    monkeypatch.syspath_prepend(tutorial_site)
    registry.cache_clear()
    yield tutorial_site
    registry.cache_clear()


def test_every_python_name_is_there_and_takes_the_same_first_arguments():
    for name, parameters in RELEASED["python"].items():
        assert make_docs.parameters(pkgutil.resolve_name(name))[: len(parameters)] == parameters, name


def test_every_component_and_preset_can_be_chosen():
    composer = Composer()
    for group, names in RELEASED["choices"].items():
        assert set(names) <= set(composer.options(group))


@pytest.mark.parametrize("kind", RELEASED["options"])
def test_every_option_is_taken(kind):
    for name, options in RELEASED["options"][kind].items():
        assert set(options) <= set(make_docs.options(kind, name)), name


@pytest.mark.parametrize("evaluator", RELEASED["metrics"])
def test_every_metric_is_given(evaluator):
    assert set(RELEASED["metrics"][evaluator]) <= set(make_docs.metrics(evaluator))


@pytest.mark.parametrize("page", shown("command"))
def test_the_options_of_every_command_pass_their_checks(page, tutorial):
    for command in shown("command")[page]:
        arguments = arguments_of(command) if PLAYOUT in command else []
        if arguments and arguments[0] in ("report", "gtp"):
            assert registry().find("command", arguments[0])
        elif arguments:
            check_options(arguments)


def test_report_takes_its_flags(stored, tmp_path):
    flags = ["--metric", "score", "--figures", "--label", "score=Points", "--output", str(tmp_path)]
    assert main(["report", str(stored / "uct"), str(stored / "grave"), *flags]) == 0
    assert {path.suffix for path in (tmp_path / "figures").iterdir()} == {".pdf", ".svg", ".csv"}
    assert any("Points" in path.read_text() for path in tmp_path.glob("figures/*.svg"))


@pytest.mark.parametrize("page", shown("python"))
def test_the_python_examples_run(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if page in EARLIER_RUNS:
        earlier = run(*EARLIER_RUNS[page], "planner=random", "evaluator.games=8")
        shutil.copytree(earlier.folder, "outputs/RUN")
    reader = Reader(Path(f"{page}.md"))
    for text in shown("python")[page]:
        reader.run_python(Example("python", text))


@pytest.mark.parametrize("name", ["kayles", "fast_kayles"])
def test_the_tutorials_plugin_passes_its_own_tests_and_runs(tutorial, run, name):
    own_tests = runpy.run_path(tutorial / "own_tests.py")
    own_tests["test_the_plugin_keeps_the_contracts"](name)
    own_tests["test_the_compiled_rules_are_the_plain_ones"](0)
    with small_budgets(unless=False):
        learned = run(f"env={name}", "env.pins=5", "learner=monte_carlo", "evaluator=blunders")
        assert run(f"agent={learned.folder}", "evaluator=blunders").metrics == learned.metrics
    assert type(framework.make("env", name)).__module__.startswith("released_kayles")
