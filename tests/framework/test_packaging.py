import os
import shutil
import site
import subprocess
import sys
import venv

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
