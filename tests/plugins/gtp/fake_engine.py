"""A Go engine that always passes, and misbehaves as told: fake_engine.py [FOLDER HABIT].

It notes what it hears in FOLDER/PID.log, which is locked while it or its child lives. A fault strikes once
the match in FOLDER/run0 has finished a game, unless FOLDER/mended exists.
"""

import fcntl
import os
import subprocess
import sys
import time
from pathlib import Path

folder, habit = (Path(sys.argv[1]), sys.argv[2]) if sys.argv[1:] else (None, "")
MOVES = {"occupied": "A1", "off_board": "Z99", "resigns": "Resign", "repeats": "C1"}


def is_due():
    games = folder / "run0" / "games.jsonl"
    return games.exists() and games.stat().st_size and not (folder / "mended").exists()


def move():
    if habit in ("resigns", "repeats") or (habit in MOVES and is_due()):
        return MOVES[habit]
    if habit == "dies" and is_due():
        sys.exit("out of memory")
    if habit == "stalls" and is_due():
        (folder / "stalled").touch()
        time.sleep(60)
    return "PASS"


def answer(command):
    if command == "list_commands":
        return "= genmove\ntime_left\nkgs-genmove_cleanup" if habit == "cleans" else "= genmove"
    if command == "boardsize" and habit == "small":
        return "? unacceptable size"
    if command == "kgs-genmove_cleanup":
        return "= C3"
    return f"= {move()}" if command == "genmove" else "="


log = (folder / f"{os.getpid()}.log" if folder else Path(os.devnull)).open("a")
if folder:
    fcntl.flock(log, fcntl.LOCK_EX)
if habit == "stalls":  # as when the command is a script that starts the real engine
    subprocess.Popen(["sleep", "60"], pass_fds=[log.fileno()])
if habit == "noisy":
    sys.stdout.reconfigure(newline="\r\n")
    print("Welcome!\n")
for line in sys.stdin:
    print(line, end="", file=log, flush=True)
    if habit == "noisy":
        os.write(2, b"thinking \xff\n" * 8000)
    print(answer(line.split()[0]), end="\n\n", flush=True)
