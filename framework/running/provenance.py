"""run.json: what a run's stored work belongs to, and the versions and the code that made it."""

import json
import os
import platform
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatch
from functools import cache
from hashlib import sha256
from importlib import import_module, metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import storage
from ..base import given
from ..base.calling import BUILT_IN
from ..base.errors import UsageError, notify
from ..base.ingredients import DIGEST_LENGTH
from ..config.overrides import leaves
from ..hooks import PROJECT
from ..registry import registry

if TYPE_CHECKING:
    from ..config.job import Job

RECORD = "run.json"
LARGEST_READ = 2**26  # bytes of a file that go into its digest, beside its size
DERIVED = (".*", "summary.*", "figures")  # these appear in a folder without changing what it says

Record = dict[str, Any]


def read(folder: Path) -> Record | None:
    """None for a run of release 0.1.0, and for one that has not started."""
    if not (path := folder / RECORD).exists():
        return None
    try:
        record = json.loads(path.read_bytes())
        storage.check_format(record["format"], storage.FORMAT, path)
        made_with = [
            own | {key: dict(own[key]) for key in ("versions", "code")} for own in record["made_with"]
        ]
        parts = {key: dict(record[key]) for key in ("config", "inputs")}
        parts |= {"objects": dict(record["objects"])} if "objects" in record else {}
        return parts | {"made_with": made_with, "repeat": list(map(str, record["repeat"]))}
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path} is damaged: {error!r}. Restore it, or delete it.") from None


def check(job: "Job", folder: Path, accepts_changes: bool = False) -> Record:
    """The record with which a job may work in a folder. It refuses to add to another experiment's work."""
    now: dict[str, Any] = {"versions": versions(), "code": job.code}
    record: Record = {
        "config": {key: value for key, value in job.config.items() if key not in registry().free_keys()},
        "inputs": {key: digest(paths, but=folder) for key, paths in job.inputs.items()},
        "made_with": [now],
    }
    if needed := sorted(given.current().needed):
        record["objects"] = {key: given.name_of(given.current().objects[key]) for key in needed}
    if not storage.holds_work(folder):
        return record
    stored = storage.read_config(folder)
    earlier = read(folder) or _unrecorded(folder, stored)
    changes, last = _config_edits(earlier, stored, record), earlier["made_with"][-1]
    changes += [
        f"{key}={job.inputs[key][0]} has other content"
        for key, old in earlier["inputs"].items()
        if old and record["inputs"].get(key, old) != old
    ]
    if last["versions"] == now["versions"]:  # an upgrade changes digests too, and a run carries on across one
        changes += [f"the code of {name} is not the same" for name in _differing(last["code"], now["code"])]
    if changes and not accepts_changes:
        raise blending(folder, changes)
    is_the_same = not changes and all(last[key] == now[key] for key in now)
    stretch = [] if is_the_same else [now | {"accepted": changes}]
    return record | {"made_with": earlier["made_with"] + stretch}


def blending(folder: Path, changes: Iterable[str]) -> UsageError:
    return UsageError(
        f"To carry on {folder} would blend two experiments. These have changed since its work was done:\n"
        + "".join(f"  {change}\n" for change in changes)
        + "Undo that, or start anew. If no result depends on it, resume with accept_changes=true."
    )


def write(folder: Path, record: Record, repeat: list[str]) -> None:
    """Store what `check` gave, with the overrides that a resume must repeat."""
    first, last = (record["made_with"][end]["versions"] for end in (0, -1))
    if first != last:
        changes = [f"{name} {first[name]} (here {last[name]})" for name in _differing(first, last)]
        notify(
            f"This run began under {', '.join(changes) or 'other versions'}. It carries on, but need not "
            f"equal an unbroken run. {RECORD} records both."
        )
    text = json.dumps({"format": storage.FORMAT, **record, "repeat": repeat}, indent=2)
    storage.write_text(folder / RECORD, text + "\n")


def digest(paths: Iterable[Path], but: Path | None = None) -> str | None:
    """Of what files and folders hold, wherever they lie, without the folder `but`. None for no file."""
    total, is_empty = sha256(), True
    for path in paths:
        for file in filter(Path.is_file, _files(path, but and but.resolve())):
            with file.open("rb") as content:
                total.update(os.fsencode(f"{file.relative_to(path).as_posix()} {file.stat().st_size} "))
                total.update(content.read(LARGEST_READ))
            is_empty = False
    return None if is_empty else total.hexdigest()[:DIGEST_LENGTH]


def versions() -> dict[str, str]:
    """Of Python, Playout, the installed plugins, and the libraries that any of them declares."""
    return _versions(registry().distributions)


@cache
def _versions(plugins: tuple[str, ...]) -> dict[str, str]:
    names = [PROJECT, *plugins]
    for name in tuple(names):
        with suppress(metadata.PackageNotFoundError):
            needs = [need for need in metadata.requires(name) or () if not re.search(r"== .dev\b", need)]
            names += [re.split(r"[^\w.-]", need)[0] for need in needs]
    found = {"python": platform.python_version(), PROJECT: ""}
    for name in dict.fromkeys(names):
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    # A checkout keeps its version number while its code changes.
    roots = (Path(__file__).parents[1], Path(import_module(BUILT_IN).__path__[0]))
    sources = dict.fromkeys(path for root in roots for path in sorted(root.rglob("*.py")))
    return found | {PROJECT: f"{found[PROJECT]}+{digest(sources)}"}


def _files(path: Path, but: Path | None) -> Iterator[Path]:
    derived = (*DERIVED, *registry().offers["tracker"])  # a tracker's files lie under its name

    def kept(names: list[str]) -> list[str]:
        return sorted(name for name in names if not any(fnmatch(name, pattern) for pattern in derived))

    yield path
    for folder, below, names in os.walk(path):
        below[:] = [name for name in kept(below) if Path(folder, name) != but]
        yield from (Path(folder, name) for name in kept(names))


def _unrecorded(folder: Path, config: dict[str, Any]) -> Record:
    """What is known without a record: the stored agent names its own options and its environment's."""
    if "agent" not in config and (folder / storage.AGENT / storage.MANIFEST).exists():
        saved = storage.SavedAgent.open(folder)
        config = config | {"env": saved.env, saved.kind: saved.source}
    return {"config": config, "inputs": {}, "made_with": [{"versions": {}, "code": {}}]}


def _config_edits(earlier: Record, stored: dict[str, Any], record: Record) -> list[str]:
    """A value may differ from the recorded one only where a newer release fills it in or spells it anew."""
    then, written, built = map(leaves, (earlier["config"], stored, record["config"]))
    # An input may move, if it stays the same.
    moved = [key for key, old in earlier["inputs"].items() if old and old == record["inputs"].get(key)]
    return [
        f"{'.'.join(key)} in {storage.CONFIG} was {json.dumps(then[key]) if key in then else 'not set'}"
        for key in then | written
        if key[0] not in registry().free_keys()
        and ".".join(key) not in moved
        and (key not in then or then[key] not in (written.get(key, ...), built.get(key, ...)))
    ]


def _differing(one: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    return [key for key in one if other.get(key, one[key]) != one[key]]
