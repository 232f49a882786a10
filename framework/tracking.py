"""The tracker contract."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .component import Component


class Tracker(Component, ABC):
    """Follows each job whose config has its name as a key. That key holds its options."""

    kind = "tracker"

    @abstractmethod
    def start(self, folder: Path, title: str, config: dict[str, Any]) -> None: ...

    @abstractmethod
    def log(self, row: Mapping[str, float]) -> None:
        """A point of the learning curves, with its `step`."""

    def summarise(self, metrics: Mapping[str, float]) -> None:
        """The job's results."""

    def finish(self, failure: type[BaseException] | None) -> None:
        """The job is over. Unless it failed, its report has been written."""
