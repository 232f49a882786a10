"""A kill at any point of a run's writing, and then `resume=`, gives the unbroken run's files."""

import errno
import json
import os
import signal
import sys
from itertools import pairwise
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import framework
from framework.registry import registry
from framework.running.cli import main

GO = ("env=go", "env.size=3", "planner=random", "evaluator.games=3")
JOBS = {
    "match": GO,
    "training_and_tournament": (
        *("env=tic_tac_toe", "learner=q_learning", "learner.steps=3", "checkpoint_seconds=0"),
        *("evaluator=tournament", "evaluator.games=2", "learner@evaluator.entrants.other=sarsa"),
        "evaluator.entrants.other.steps=2",
    ),
    "accuracy": ("env=sums", "env.count=2", "planner=direct", "planner.model=scripted"),
    "sweep": ("-m", *GO, "seed=0,1"),
}
CHANGES = {"open", "os.rename", "os.remove", "os.rmdir", "os.mkdir"}
watchers = []  # an audit hook cannot be removed, so this one rests while the list is empty
sys.addaudithook(lambda event, arguments: watchers and event in CHANGES and watchers[0](arguments[0]))


def contents(folder):
    """Each file's bytes, and None for each folder."""
    return {
        path.relative_to(folder): path.read_bytes() if path.is_file() else None for path in folder.rglob("*")
    }


def moments_of(command, folder):
    """What the folder held before each change that the command made to the disk, and at the end."""
    moments = [{}]

    def look(path):
        if str(path).startswith(str(folder)) or not os.path.isabs(str(path)):  # noqa: PTH117
            watchers.clear()
            if (now := contents(folder)) != moments[-1]:
                moments.append(now)
            watchers.append(look)

    watchers.append(look)
    try:
        assert main(command) == 0
    finally:
        watchers.clear()
    return [*moments, contents(folder)]


def cut_short(before, after, share):
    """The later moment, with only a share of what had been added to one file since the earlier."""
    for path, content in after.items():
        start = before.get(path) or b""
        is_renamed = path not in before and content in before.values()
        if content and content != start and content.startswith(start) and not is_renamed:
            return before | {path: content[: len(start) + int(share * (len(content) - len(start)))]}
    return after


def untimed(files):
    def without_seconds(text):
        return json.loads(text, object_hook=lambda own: {k: v for k, v in own.items() if "seconds" not in k})

    def read(path, content):
        if path.suffix == ".jsonl":
            return list(map(without_seconds, content.splitlines()))
        if path.name == "result.json":
            return without_seconds(content)
        return content.endswith(b"</html>\n") if path.suffix == ".html" else content

    files = {path: content for path, content in files.items() if path.name != "sweep.json"}
    return {path: read(path, content) for path, content in files.items()}


@pytest.mark.parametrize("job", JOBS)
def test_a_kill_at_any_moment_and_a_resume_give_the_unbroken_files(job, tmp_path, monkeypatch):
    def command(folder):
        place = f"hydra.{'sweep' if job == 'sweep' else 'run'}.dir={folder}"
        return [*JOBS[job], "workers=1", "wandb.mode=disabled", "wandb.group=one", place]

    monkeypatch.setattr("logging.shutdown", lambda handlers: None)  # Hydra's would close pytest's capture
    moments = moments_of(command(tmp_path / "unbroken"), tmp_path / "unbroken")
    assert len(moments) > 12

    @settings(max_examples=12)
    @given(st.sampled_from(list(pairwise(moments))[::-1]), st.sampled_from([0.5, 0.99, 1]))
    def kill_and_resume(pair, share):
        folder = Path(mkdtemp(dir=tmp_path))
        for path, content in sorted(cut_short(*pair, share).items() if share < 1 else pair[1].items()):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).mkdir() if content is None else (folder / path).write_bytes(content)
        has_begun = (folder / "config.yaml").exists() or (folder / "sweep.json").exists()
        if contents(folder) != moments[-1]:
            assert main([f"resume={folder}"] if has_begun else command(folder)) == 0
        assert untimed(contents(folder)) == untimed(moments[-1])

    kill_and_resume()


def test_a_process_killed_just_after_its_result_is_completed(command, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, _: event == 'open' and os.path.exists('run/result.json')"
        " and os.kill(os.getpid(), 9))"
    )
    killed = command(*GO, "wandb.mode=disabled", "hydra.run.dir=run", paths=[tmp_path / "site"])
    assert killed.returncode == -signal.SIGKILL and not (tmp_path / "run/report.html").exists()
    games = (tmp_path / "run/games.jsonl").read_text()
    framework.run(f"resume={tmp_path / 'run'}")
    assert (tmp_path / "run/report.html").exists() and len(list(tmp_path.glob("run/sgf*/*.sgf"))) == 3
    assert (tmp_path / "run/games.jsonl").read_text() == games


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EDQUOT])
def test_a_full_disk_in_a_plugins_last_step_is_a_short_message_and_resumes(install, tmp_path, capsys, number):
    class Exporter:
        @framework.hookimpl
        def playout_finish(self, result):
            if errors:
                raise errors.pop()
            (result.folder / "export.csv").touch()

    errors = [OSError(number, os.strerror(number), "export.csv")]
    registry().add(Exporter(), "exporter")
    assert main([*GO, "wandb.mode=disabled", f"hydra.run.dir={tmp_path}"]) == 1
    *_, stopped, error = capsys.readouterr().err.splitlines()
    assert stopped == f"Stopped. Carry on with: python -m framework resume={tmp_path}"
    assert error.startswith(f"Error: {os.strerror(number)}: export.csv.") and "Make room" in error
    assert main([f"resume={tmp_path}"]) == 0
    assert (tmp_path / "export.csv").exists() and not (tmp_path / "failure.json").exists()


def test_any_other_error_of_the_system_is_one_line(tmp_path, capsys, monkeypatch):
    def refuse(descriptor):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(os, "fsync", refuse)
    assert main([*GO, "wandb.mode=disabled", f"hydra.run.dir={tmp_path}"]) == 1
    assert capsys.readouterr().err == "Error: Read-only file system.\n"
