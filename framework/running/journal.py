"""Where a job's numbers go: into metrics.jsonl, and to the trackers that plugins offer."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..storage import METRICS, to_json
from ..tracking import Tracker


class Journal:
    def __init__(self, folder: Path, trackers: Sequence[Tracker] = ()) -> None:
        self.history: list[dict[str, float]] = []
        self._folder, self._trackers = folder, trackers

    @contextmanager
    def tracked(self, title: str, config: dict[str, Any]) -> Iterator[None]:
        with ExitStack() as started:
            for tracker in self._trackers:
                tracker.start(self._folder, title, config)
                started.push(lambda failure, *_, own=tracker: own.finish(failure))
            yield

    def log(self, row: dict[str, float]) -> None:
        self._write(row)
        self.history.append(row)
        for tracker in self._trackers:
            tracker.log(row)

    def summarise(self, metrics: Mapping[str, float]) -> None:
        self._write({"final": True, **metrics})
        for tracker in self._trackers:
            tracker.summarise(metrics)

    def _write(self, record: Mapping[str, Any]) -> None:
        # An old file is replaced only now, so that a resume that is refused leaves it alone.
        with (self._folder / METRICS).open("a" if self.history else "w", encoding="utf-8") as file:
            file.write(to_json(record))
