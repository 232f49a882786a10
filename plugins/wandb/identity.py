"""The id of a job's W&B run, which no other job shares and which a resume keeps."""

import secrets
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from framework.storage import write_text

from ..sweeps import SWEEP
from .options import RUN_ID_NAME, given_id

ID_FILE = Path("wandb", "run_id.txt")  # in the job's folder
_takers: dict[str, Path] = {}  # the first job of this process to which each id was given


def stored_id(folder: Path) -> str | None:
    with suppress(OSError, ValueError):
        if RUN_ID_NAME.fullmatch(stored := (folder / ID_FILE).read_text("utf-8").strip()):
            return stored
    return None


def new_id(folder: Path) -> str:
    """WANDB_RUN_ID names one run, so each job of a sweep, and each later job of a program, adds to it."""
    if not (run_id := given_id()):
        run_id = secrets.token_hex(6)
    elif (
        any((above / SWEEP).is_file() for above in folder.parents)
        or _takers.setdefault(run_id, folder) != folder
    ):
        run_id += f"-{crc32(bytes(folder)):08x}"
    (folder / ID_FILE).parent.mkdir(exist_ok=True)
    write_text(folder / ID_FILE, f"{run_id}\n")
    return run_id
