"""Follows a page's examples in order, in this process and at small budgets."""

import ast
import io
import json
import re
import shlex
import shutil
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import get_type_hints
from unittest.mock import patch

import pytest

import framework
from framework.base.given import attributes_of
from framework.config import Composer
from framework.config.job import Settings
from framework.plugins.sweeps import grid
from framework.plugins.sweeps.space import combinations, sample_jobs
from framework.plugins.sweeps.sweep import Sweep
from framework.registry import KINDS, Registry, registry
from framework.running.cli import main
from tests.conftest import ROOT
from tests.docs import needs

PLAYOUT = "python -m framework"
# Each is added to the commands that match, and overrides what they say.
CHEAPER = {
    r"(max|min)imize=": "hydra.sweeper.n_trials=2",
    r"launcher=joblib": "hydra.launcher.n_jobs=1",
    r"^(-|\S+=)": "wandb.mode=disabled",
}
CLAIM = re.compile(r"  # ((?:(?:-?\d[\d.]*|True|False)(?:, )?)+)(?::|$)")  # as in `agent.value  # 0.6561`


class Reader:
    def __init__(self, page):
        self.page, self.names = page, {"framework": framework}
        self.folders = []  # of the runs and sweeps so far
        for name, text in needs.FILES.items():
            write(name, text)

    def follow(self, example):
        is_outside = any(re.search(pattern, example.text) for pattern in needs.OUTSIDE)
        if example.kind == "excerpt":
            assert example.text in (self.page.parent / example.shown).read_text("utf-8"), "The file differs."
        elif example.kind == "yaml" and (named := re.match(r"# (conf/(\w+)/(\w+)\.yaml)", example.text)):
            write(named[1], example.text)
            check_options([f"{named[2]}={named[3]}"])
        elif example.kind == "python" and is_outside:
            imports = [own for own in ast.parse(example.text).body if "Import" in type(own).__name__]
            exec(compile(ast.Module(imports, []), self.page.name, "exec"), self.names)
        elif example.kind == "python":
            self._with_earlier_runs(self.run_python, example)
        elif example.kind == "command" and PLAYOUT not in example.text:
            check_other_program(example.text)
        elif example.kind == "command" and is_outside:
            check_options(arguments_of(example.text))
        elif example.kind == "command":
            self._with_earlier_runs(self._command, example)

    def _with_earlier_runs(self, attempt, example):
        """outputs/RUN or outputs/SWEEP stands for the page's latest one with which the example works."""
        if not (names := set(re.findall(r"outputs/[A-Z_]+\b", example.text))):
            return attempt(example)
        wanted = "sweep.json" if "SWEEP" in example.text else "result.json"
        fault = AssertionError(f"No example above this one makes {' and '.join(names)}.")
        for folder in [folder for folder in reversed(self.folders) if (folder / wanted).exists()]:
            for name in names:
                shutil.rmtree(name, ignore_errors=True)
                shutil.copytree(folder, name)
                if f"resume={name}" in example.text:  # as if it had been stopped at the last moment
                    max(Path(name).rglob("result.json")).unlink()
            try:
                return attempt(example)
            except Exception as error:
                error.__context__, fault = fault, error
        raise fault

    def _command(self, example):
        arguments = arguments_of(example.text)
        arguments += [own for pattern, own in CHEAPER.items() if re.search(pattern, " ".join(arguments))]
        before, output = set(Path().rglob("result.json")), io.StringIO()
        with (
            small_budgets(unless=example.shown),
            patch("sys.stdin", io.TextIOWrapper(io.BytesIO(b"quit\n"))),
            redirect_stdout(output),
            redirect_stderr(output),
        ):
            try:
                status = main(arguments)
            except SystemExit as end:  # after --help
                status = end.code or 0
        printed = output.getvalue()
        assert status == 0 and printed, printed
        for line in example.shown.splitlines():
            assert line.split() in map(str.split, printed.splitlines()), f"{line!r} is not in:\n{printed}"
        results = sorted(set(Path().rglob("result.json")) - before)
        assert results or "wandb.mode=disabled" not in arguments or "--help" in arguments, printed
        for result in results:
            assert json.loads(result.read_text())["metrics"] and result.with_name("report.html").exists()
        self._note(results)

    def run_python(self, example):
        lines, before = example.text.splitlines(), set(Path().rglob("result.json"))
        run = framework.run
        with (
            small_budgets(unless=any(map(CLAIM.search, lines))),
            patch("framework.run", lambda *overrides, **own: run(*overrides, "wandb.mode=disabled", **own)),
        ):
            for statement in ast.parse(example.text).body:
                claim = CLAIM.search(lines[statement.end_lineno - 1])
                if claim and isinstance(statement, ast.Expr):
                    value = eval(ast.unparse(statement), self.names)
                    assert value == pytest.approx(ast.literal_eval(claim[1]), rel=1e-3), f"It gives {value}."
                else:
                    exec(compile(ast.Module([statement], []), self.page.name, "exec"), self.names)
        self._note(set(Path().rglob("result.json")) - before)

    def _note(self, results):
        for result in results:
            folder = result.parent.parent if (result.parent.parent / "sweep.json").exists() else result.parent
            if folder not in self.folders and not folder.name.isupper():
                self.folders.append(folder)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")


def arguments_of(command):
    return shlex.split(command.partition(PLAYOUT)[2], comments=True)


@contextmanager
def small_budgets(unless):
    """Components work with small options, but check and record those written. A grid keeps three jobs."""
    build = Registry.build

    def build_small(self, kind, config, key=None, stored_in=None):
        check_component(kind, config)
        component = build(self, kind, shrunk(config), key, stored_in)
        recorded = component.config() | {name: config[name] for name in config.keys() & needs.SMALL.keys()}
        component.config = recorded.copy
        component._making = component._making._replace(attributes=attributes_of(component))
        return component

    def three_jobs(overrides):
        jobs = combinations(overrides)
        return jobs[:2] + jobs[2:][-1:]

    with pytest.MonkeyPatch.context() as patches:
        if not unless:
            patches.setattr(Registry, "build", build_small)
            patches.setattr(grid, "combinations", three_jobs)
        yield


def shrunk(config):
    def small(name, value):
        if isinstance(value, dict):
            return shrunk(value)
        if name not in needs.SMALL:
            return value
        return needs.SMALL[name] if value is None else min(value, needs.SMALL[name])

    return {name: small(name, value) for name, value in config.items()}


def schema(kind, name):
    return get_type_hints(registry().find(kind, name))["options"]


def check_component(kind, config):
    options = dict(config)
    schema(kind, options.pop("name")).checked(options, f"{kind}.")


def check_options(arguments):
    """Composes the command's first job, and builds nothing of it."""
    composer = Composer()
    sweep = Sweep(composer, [composer.normalise(own) for own in arguments if "=" in own])
    _, config = sweep.plan(0, next(sample_jobs(sweep.parsed)))
    for name in config.keys() & registry().offers["tracker"].keys():
        check_component("tracker", config.pop(name) | {"name": name})
    Settings.checked(config)
    for key, node in config.items():
        if isinstance(node, dict) and "name" in node:
            seat = "learner" if node["name"] in registry().offers["learner"] else "planner"
            check_component(key if key in KINDS else seat, node)
        elif key in KINDS and node:  # options of a component that is chosen later
            known = [schema(key, name).model_fields.keys() for name, _ in registry().classes(key)]
            assert any(node.keys() <= names for names in known), f"No {key} has the options {list(node)}."


def check_other_program(command):
    match shlex.split(command, comments=True):
        case ["make", target, *_]:
            assert f"\n{target}:" in (ROOT / "Makefile").read_text(), f"The Makefile lacks {target}."
        case ["python", "-m", "benchmarks", *names]:
            assert all((ROOT / f"benchmarks/{name}.py").exists() for name in names[:1])
        case [program, *_]:
            assert program in needs.OTHER_PROGRAMS, f"Add {program} to OTHER_PROGRAMS."
