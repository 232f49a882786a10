"""Makes runs.tar.xz with the release that is on PYTHONPATH: python make_runs.py EMPTY_FOLDER.

The folder's own path is replaced by a placeholder, and the pages are left out, since nothing reads them.
"""

import os
import signal
import sys
import tarfile
from pathlib import Path
from unittest.mock import patch

from framework.plugins.evaluators.log import Log
from framework.running import Checkpoints
from framework.running.cli import main

PLACEHOLDER = "/RUNS"

GRID = "env=gridworld env.move_limit=20 evaluator.episodes=4"
BOARD = "env=tic_tac_toe evaluator.games=4"
PENNIES = "env=matching_pennies learner.steps=200"
NETWORK = (
    "learner.steps=256 learner.hidden=[4] learner.worlds=4 learner.warmup_steps=16 learner.replay_size=64 "
    "learner.batch_size=8 learner.curve_points=2 learner.curve_episodes=2"
)
ALPHAZERO = (
    f"{BOARD} learner=alphazero learner.games=8 learner.worlds=2 learner.channels=2 learner.blocks=1 "
    "learner.replay_size=64 learner.batch_size=8 learner.self_play.iterations=4 learner.play.iterations=8 "
    "learner.curve_points=0"
)
SUMS = "env=sums env.count=3 planner=mctsr planner.model=scripted planner.iterations=1 evaluator.baselines=[]"

FINISHED = {
    "uct": f"{BOARD} planner=uct planner.iterations=20",
    "anytime_sh": f"{BOARD} planner=anytime_sh planner.iterations=20",
    "grave": f"{BOARD} planner=grave planner.iterations=20",
    "alpha_beta": f"{BOARD} planner=alpha_beta planner.depth=2",
    "bandit": "env=bandit planner=sh planner.iterations=64 evaluator.problems=4",
    "frontier": "env=maze env.size=8 env.move_limit=20 planner=frontier evaluator.episodes=4",
    "q_learning": f"{GRID} learner=q_learning learner.steps=2000",
    "sarsa": f"{GRID} learner=sarsa learner.steps=2000",
    "value_iteration": f"{GRID} learner=value_iteration",
    "wolf_phc": f"{PENNIES} learner=wolf_phc learner@opponent=phc opponent.steps=200",
    "dqn": f"{GRID} learner=dqn {NETWORK}",
    "dqn_ensemble": f"{GRID} learner=dqn_ensemble learner.members=2 {NETWORK}",
    "distill": f"{GRID} learner=distill learner.teacher={PLACEHOLDER}/dqn_ensemble {NETWORK}",
    "alphazero": ALPHAZERO,
    "puct": f"{BOARD} planner=puct planner.iterations=8 planner.network={PLACEHOLDER}/alphazero",
    "mctsr": SUMS,
    "gymnasium": "env=gymnasium planner=random evaluator.episodes=2",
    "tournament": (
        "env=tic_tac_toe planner=random evaluator=tournament evaluator.games=2 "
        f"evaluator.entrants.saved={PLACEHOLDER}/uct +learner@evaluator.entrants.table=q_learning "
        "evaluator.entrants.table.steps=20"
    ),
}
# Each with the method whose call brings Ctrl-C, and the number of that call.
STOPPED = {
    "stopped_q_learning": (FINISHED["q_learning"], Checkpoints, "tick", 20),
    "stopped_dqn": (FINISHED["dqn"], Checkpoints, "tick", 1),
    "stopped_alphazero": (ALPHAZERO, Checkpoints, "tick", 1),
    "stopped_match": (f"{FINISHED['uct']} opponent={PLACEHOLDER}/alpha_beta", Log, "add", 3),
    "stopped_accuracy": (SUMS, Log, "add", 11),
    "stopped_sweep": (f"-m {FINISHED['uct']} seed=0,1,2", Log, "add", 7),
}


def make(name, command):
    place = "sweep" if command.startswith("-m") else "run"
    arguments = command.replace(PLACEHOLDER, str(Path.cwd())).split()
    return main([*arguments, "workers=1", "wandb.mode=disabled", f"hydra.{place}.dir={name}"])


def make_and_stop(name, command, owner, method, number):
    original, calls = getattr(owner, method), []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == number:
            signal.raise_signal(signal.SIGINT)
        return original(*arguments)

    with patch.object(owner, method, interrupted):
        return make(name, command)


def pack():
    paths = sorted(path for path in Path().rglob("*") if path.is_file() and path.suffix != ".html")
    with tarfile.open("runs.tar.xz", "w:xz") as archive:
        for path in paths:
            if path.suffix in (".json", ".yaml"):
                path.write_text(path.read_text("utf-8").replace(str(Path.cwd()), PLACEHOLDER), "utf-8")
            archive.add(
                path, filter=lambda member: member.replace(uid=0, gid=0, uname="", gname="", deep=False)
            )


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    for name, command in FINISHED.items():
        assert make(name, command) == 0, name
    for name, stop in STOPPED.items():
        assert make_and_stop(name, *stop) == 130, name
    pack()
