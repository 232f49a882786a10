"""Lets long work stop at any moment and carry on with `resume=`."""

import json
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from ..base.errors import UsageError
from ..base.interrupts import SafeHandler
from ..registry import registry
from ..storage import FORMAT, check_format, replacing
from .journal import Journal

WORTH_SAVING_SECONDS = 2

Arrays = dict[str, NDArray[Any]]


class Codec(NamedTuple):
    """How a snapshot is stored. The file is a zip archive, whose checksums reveal damage."""

    suffix: str
    dump: Callable[[dict[str, Any], BinaryIO], None]
    load: Callable[[Path], dict[str, Any]]


def _load_arrays(path: Path) -> Arrays:
    with np.load(path, allow_pickle=False) as arrays:
        return dict(arrays)


NUMPY = Codec(".npz", lambda arrays, file: np.savez(file, **arrays), _load_arrays)


def load_checked(path: Path, codec: Codec) -> dict[str, Any]:
    """The content of a checkpoint or of a stored agent, or a UsageError if the file is damaged."""
    try:
        with ZipFile(path) as archive:
            if member := archive.testzip():
                raise BadZipFile(f"{member} fails its checksum")
        return codec.load(path)
    except Exception as error:  # every reader has its own errors for a bad file
        cause = str(error).partition("\n")[0]
        raise UsageError(f"{path} is damaged or missing ({cause}). Restore it, or train again.") from None


@contextmanager
def on_stop_signal(handler: Callable[[int, Any], None]) -> Iterator[None]:
    """Handle Ctrl-C and SIGTERM in this block. Python lets only the main thread do so."""
    is_main = threading.current_thread() is threading.main_thread()
    previous = {
        number: signal.signal(number, SafeHandler(handler))
        for number in (signal.SIGINT, signal.SIGTERM)
        if is_main
    }
    try:
        yield
    finally:
        for number, theirs in previous.items():
            signal.signal(number, theirs)


class Checkpoints:
    """One learner's checkpoint, from `run.checkpoints(snapshot)`.

        with run.checkpoints(snapshot) as checkpoints:
            if checkpoints.saved: restore(checkpoints.saved)
            while work_remains:
                do_a_slice()
                checkpoints.tick()

    `snapshot()` gives everything that the work depends on. Points logged inside the block are restored too.
    """

    def __init__(
        self,
        path: Path,
        snapshot: Callable[[], Mapping[str, Any]],
        codec: Codec,
        config: dict[str, Any],
        journal: Journal,
    ) -> None:
        self.path = path.with_name(path.name + codec.suffix)
        self.saved: dict[str, Any] | None = None
        self._snapshot, self._codec, self._journal = snapshot, codec, journal
        self._seconds = config.get("checkpoint_seconds", math.inf)
        self._config = {key: value for key, value in config.items() if key not in registry().free_keys()}
        self._first_row = len(journal.history)
        self._began = self._last_save = time.monotonic()
        self._must_stop = False
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        if self.path.exists():
            self.saved = load_checked(self.path, self._codec)
            header = json.loads(str(self.saved.pop("header", "{}")))
            check_format(header.get("format"), FORMAT, self.path)
            theirs, ours = header["config"], self._config
            if changed := [key for key in ours | theirs if not _agree(theirs.get(key), ours.get(key))]:
                raise UsageError(
                    f"{self.path} was made with another {' and '.join(changed)} than config.yaml gives."
                )
            for row in header["history"]:
                self._journal.log(row)
        self._exits.enter_context(on_stop_signal(self._request_stop))
        return self

    def tick(self) -> None:
        """Call it between slices of work. It saves when that is due; after a signal, it saves and stops."""
        if self._must_stop or time.monotonic() - self._last_save >= self._seconds:
            self._save()
        if self._must_stop:
            raise KeyboardInterrupt

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._exits:
            # Work that took a while is kept, since the evaluation after it may be stopped too.
            if failure is None and (self._must_stop or time.monotonic() - self._began > WORTH_SAVING_SECONDS):
                self._seconds = 0
                self.tick()

    def _request_stop(self, number: int, frame: object) -> None:
        if self._must_stop:  # asked twice: the last checkpoint will have to do
            raise KeyboardInterrupt
        self._must_stop = True

    def _save(self) -> None:
        header = {
            "format": FORMAT,
            "config": self._config,
            "history": self._journal.history[self._first_row :],
        }
        self.path.parent.mkdir(exist_ok=True)
        with replacing(self.path) as draft, draft.open("wb") as file:
            self._codec.dump({**self._snapshot(), "header": json.dumps(header)}, file)
        self._last_save = time.monotonic()


def _agree(stored: Any, current: Any) -> bool:
    """Options that only one side has are passed over, since releases add and drop some."""
    if isinstance(stored, dict) and isinstance(current, dict):
        return all(_agree(stored[key], current[key]) for key in stored.keys() & current.keys())
    return stored == current
