"""Finds what varied between runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from .survey import DIGESTS, SEATS, Setting, Settings

NAMES = ("env", "agent", "opponent", "evaluator")


@dataclass(frozen=True)
class Factor:
    """A key that varied, with any others that always had the same value."""

    keys: tuple[str, ...]

    @property
    def label(self) -> str:
        """As in env.rows/columns, or planner/opponent.iterations."""
        first, *others = self.keys
        owner, _, option = first.rpartition(".")
        if others and all(key.endswith(f".{option}") for key in others):
            return f"{'/'.join(key.rpartition('.')[0] for key in self.keys)}.{option}"
        return "/".join([first, *(key.removeprefix(f"{owner}.") for key in others)])

    def of(self, settings: Settings) -> Setting:
        return next((settings[key] for key in self.keys if key in settings), None)

    def is_in(self, settings: Settings) -> bool:
        return any(key in settings for key in self.keys)


ENV = Factor(("env",))


def is_of_env(key: str) -> bool:
    return key.partition(".")[0] == "env"


def text_of(value: Setting) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.6g}"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def is_number(value: Setting) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def varied_keys(configs: Sequence[Settings]) -> list[str]:
    keys = dict.fromkeys([*NAMES, *(key for config in configs for key in config)])
    return [key for key in keys if len({config.get(key) for config in configs}) > 1]


def find_factors(configs: Sequence[Settings]) -> tuple[list[Factor], list[str]]:
    """The factors that tell the configs apart, and a note on each differing option that came with a name."""
    groups: list[list[str]] = []
    notes = []
    for key in varied_keys(configs):
        having = [config for config in configs if key in config]
        owner = _owner(key, having)
        if owner and _follows(configs, key, owner):
            if len({config[key] for config in having}) > 1 and not key.endswith(DIGESTS):
                pairs = {config.get(owner): text_of(config[key]) or "null" for config in having}
                notes.append(f"{key}: " + ", ".join(f"{value} for {name}" for name, value in pairs.items()))
        elif twin := next(
            (group for group in groups if all(_are_twins(configs, own, key) for own in group)), None
        ):
            twin.append(key)
        else:
            groups.append([key])
    return [Factor(tuple(group)) for group in groups], notes


def independent(factors: Sequence[Factor], configs: Sequence[Settings]) -> list[Factor]:
    """Without the options that only keep step with another factor, as the line to win does with the board."""

    def keeps_step(factor: Factor, leader: Factor) -> bool:
        pairs = {(leader.of(config), factor.of(config)) for config in configs}
        if len(pairs) > len({lead for lead, _ in pairs}) or factor.keys[0] in NAMES[:3]:
            return False
        # In a random search every value occurs once, so each key seems to fix the others.
        return len(pairs) < len(configs) or len(pairs) <= 3

    kept: list[Factor] = []
    for factor in factors:
        if not any(keeps_step(factor, leader) for leader in kept):
            kept.append(factor)
    return kept


def _owner(key: str, configs: Sequence[Settings]) -> str | None:
    """The key that names the component whose option this is."""
    while "." in key:
        key = key.rpartition(".")[0]
        name = "agent" if key in SEATS else key
        if any(name in config for config in configs):
            return name
    return None


def _follows(configs: Sequence[Settings], key: str, leader: str) -> bool:
    pairs = {(config.get(leader), config.get(key)) for config in configs}
    return len(pairs) == len({lead for lead, _ in pairs})


def _are_twins(configs: Sequence[Settings], first: str, second: str) -> bool:
    pairs = {(config[first], config[second]) for config in configs if first in config and second in config}
    return first not in NAMES and len(pairs) > 1 and all(one == other for one, other in pairs)
