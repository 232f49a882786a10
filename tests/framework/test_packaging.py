import ast
import os
import re
import shlex
import shutil
import site
import subprocess
import sys
import tomllib
import venv
from importlib.metadata import packages_distributions

import pytest

from tests.conftest import ROOT

SOURCES = ("framework", "plugins", "conf")


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_under(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in paths if "__pycache__" not in path.parts}


def copy_machine_code(source, target):
    for entry in source.rglob("*.nbc"):
        (copy := target / entry.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(entry, copy)


@pytest.fixture
def project(tmp_path):
    project = tmp_path / "project"
    for name in SOURCES:
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, project)
    call("git", "init", cwd=project)
    call("git", "add", ".", cwd=project)
    call(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-m",
        "test",
        cwd=project,
    )
    return project


@pytest.mark.parametrize("way", ["wheel", "editable", "git"])
def test_an_install_runs_in_a_folder_with_its_own_conf_and_plugins(project, tmp_path, way):
    # The new environment borrows this one's libraries, but not its editable copy of the project.
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv/bin/python"
    (packages,) = (tmp_path / "venv/lib").glob("*/site-packages")
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    offline = ("--no-deps", "--no-index", "--no-build-isolation")
    source = {"editable": ["--editable", project], "git": [f"git+{project.as_uri()}"]}.get(way)
    if way == "wheel":
        call(python, "-m", "pip", "wheel", *offline, "--wheel-dir", tmp_path, project, env=variables)
        source = list(tmp_path.glob("*.whl"))
    call(python, "-m", "pip", "install", *offline, "--ignore-installed", *source, env=variables)

    if way != "editable":
        expected = {name / path for name in SOURCES[1:] for path in files_under(project / name)}
        assert files_under(packages / "framework") == expected | files_under(project / "framework")

    if way != "wheel":  # compiling takes seconds, and the wheel shows that an install can
        installed = {"framework": packages / "framework", "plugins": packages / "framework/plugins"}
        for name, home in installed.items():
            copy_machine_code(ROOT / name, project / name if way == "editable" else home)

    work = tmp_path / "work"
    for name in ("conf", "plugins"):
        (work / name).mkdir(parents=True)
        (work / name / "__init__.py").write_text("raise RuntimeError('the wrong package')")
    (work / "conf/config.yaml").write_text("theirs: 1")
    location = call(python, "-c", "import framework.plugins as p; print(p.__file__)", cwd=work, env=variables)
    assert location.startswith(str(project if way == "editable" else packages))
    job = ("env=maze", "planner=frontier", "env.size=8", "evaluator.episodes=2", "wandb.mode=disabled")
    assert "coverage" in call(python, "-m", "framework", *job, cwd=work, env=variables)


def test_the_plugins_have_one_name():
    done = subprocess.run([sys.executable, "-c", "import plugins"], cwd=ROOT, capture_output=True, text=True)
    assert "as framework.plugins" in done.stderr


def test_finding_plugins_and_checking_a_dqn_config_import_nothing_heavy():
    script = "import sys, framework; framework.make('learner', 'dqn'); print(*sys.modules)"
    modules = call(sys.executable, "-c", script, cwd=ROOT).split()
    assert not {"torch", "numba", "matplotlib", "wandb", "scipy"} & set(modules)


def declared():
    """The libraries of the core, and those of the extras."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        line for name, lines in project["optional-dependencies"].items() if name != "dev" for line in lines
    ]
    return [{canonical(line) for line in lines} for lines in (project["dependencies"], extras)]


def canonical(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_imported_library_is_declared_and_the_kernels_are_in_the_core():
    core, extras = declared()
    # pydantic pins its core to one version, and its manual has users import from there.
    providers = {**packages_distributions(), "pydantic_core": ["pydantic"]}
    undeclared = [
        f"{module} in {path.relative_to(ROOT)}"
        for folder, allowed in (("framework", core), ("plugins", core | extras))
        for path in (ROOT / folder).rglob("*.py")
        for module in set(imported_modules(path)) - sys.stdlib_module_names - {"framework"}
        if not allowed & {*map(canonical, providers.get(module, [module]))}
    ]
    assert not undeclared


def test_numba_is_capped():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert ["<" in line for line in dependencies if canonical(line) == "numba"] == [True]


@pytest.mark.parametrize(("target", "installed"), [("run", "."), ("test", ".[dev]")])
def test_make_installs_the_extras_only_for_the_tests(tmp_path, target, installed):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    commands = call("make", "--dry-run", target, cwd=tmp_path).splitlines()
    assert [shlex.split(line)[-1] for line in commands if "pip install" in line] == [installed]
