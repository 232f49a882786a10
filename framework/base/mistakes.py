"""What authors are told about mistakes in their rules, plain or compiled."""

import inspect
import linecache
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from math import isclose, isfinite
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .errors import RulesError
from .movers import CHANCE, EVERYONE, NOBODY

if TYPE_CHECKING:
    from ..environment import Environment

CHANCE_LIMIT = 100_000  # moves in a row, after which CHANCE is taken to move for ever
ODDS_TOLERANCE = 1e-5  # of their sum
Place = tuple[str, int]  # a file and a line


def broken(env: "Environment", rule: str, problem: str, places: Iterable[Place] = ()) -> RulesError:
    """The error for a `problem` that follows the rule's name. Without `places` it points at the rule."""
    subject = f"{env.name}: the rule {rule}"
    return RulesError(pointing_at(f"{subject} {problem}", list(places) or _definition(env, rule)))


def pointing_at(sentence: str, places: Iterable[Place]) -> str:
    """The sentence, followed by these lines of code as a traceback shows them."""
    lines = [sentence if sentence.endswith((".", "?")) else f"{sentence}."]
    for file, line in places:
        lines += f'  File "{file}", line {line}', f"    {linecache.getline(file, line).strip()}"
    return "\n".join(filter(str.strip, lines))


def definition(function: Any) -> Place:
    """Where the function's `def` stands."""
    file, line = function.__code__.co_filename, function.__code__.co_firstlineno
    while linecache.getline(file, line).lstrip().startswith("@"):
        line += 1
    return file, line


def wrong_mover(env: "Environment", mover: object) -> str:
    numbers = f"Players are numbered from 0 to {env.players - 1}, since `players` is {env.players}"
    if isinstance(mover, Integral) and mover in (CHANCE, EVERYONE):
        needs = "CHANCE needs `chance`" if mover == CHANCE else "EVERYONE needs `simultaneous`"
        return f"gives {mover}, but {needs} to be declared. {numbers}"
    return f"gives {mover!r}. {numbers}. When the game is over, give NOBODY"


def endless_chance() -> str:
    return f"has given CHANCE {CHANCE_LIMIT:,} times in a row. Let `apply` hand the turn on, or end the game"


def no_action(rule: str) -> str:
    mend = "Add a pass, or let" if rule == "legal" else "Let"
    return f"gives nothing, though the game is not over. {mend} NOBODY be the mover"


def wrong_ids(env: "Environment", given: str) -> str:
    return f"gives {given}. It must give different ids from 0 to {env.actions - 1}, below `actions`"


def wrong_rewards(env: "Environment", rewards: object) -> str:
    return f"gives the rewards {rewards}, not a number for each player, {env.players} in all, and finite"


def wrong_result(rewards: object) -> str:
    promise = "That promises rewards of +1, 0 or -1 that sum to 0, and only once the game is over"
    return f"pays {rewards}, but the environment declares `win_lose_draw`. {promise}"


def wrong_odds(odds: object) -> str:
    return f"gives odds that are negative or do not sum to 1: {odds}"


def missing(fact: str) -> str:
    return f"is missing, though the environment declares `{fact}`"


def possible_movers(env: "Environment") -> frozenset[int]:
    return frozenset([*range(env.players), NOBODY, *[CHANCE] * env.chance, *[EVERYONE] * env.simultaneous])


def checked_mover(env: "Environment", mover: Any) -> int:
    """What `mover` has given, if it is sound."""
    if mover is NOBODY or (isinstance(mover, Hashable) and mover in possible_movers(env)):
        return int(mover)
    raise broken(env, "mover", wrong_mover(env, mover))


def checked_ids(env: "Environment", rule: str, ids: Any) -> Sequence[int]:
    """What `legal` or `outcomes` has listed, if it is sound."""
    try:
        listed = ids if type(ids) is list or type(ids) is range else list(ids)
    except TypeError:
        raise broken(env, rule, wrong_ids(env, repr(ids))) from None
    if listed and are_ids(listed, env.actions):
        return listed
    raise broken(env, rule, wrong_ids(env, _abridged(listed)) if listed else no_action(rule))


def are_ids(listed: Sequence[Any], limit: int) -> bool:
    """Whether all are different whole numbers from 0 to `limit` - 1."""
    if type(listed) is range:
        return 0 <= listed[0] < limit and 0 <= listed[-1] < limit
    try:
        is_valid = len(_ids_below(limit).intersection(listed)) == len(listed)
        return is_valid and (type(sum(listed)) is int or all(isinstance(item, Integral) for item in listed))
    except TypeError:
        return False


@lru_cache(maxsize=16)
def _ids_below(limit: int) -> frozenset[int]:
    return frozenset(range(limit))


def checked_odds(env: "Environment", odds: Any) -> Mapping[int, float]:
    """What `outcomes` has given, if it is sound."""
    if not isinstance(odds, Mapping):
        mend = "not a dict from each outcome to its probability. For a list of pairs, return dict(pairs)"
        raise broken(env, "outcomes", f"gives {_abridged(odds)}, {mend}")
    if env.actions or not odds:  # where actions cannot be listed, an outcome is any value
        checked_ids(env, "outcomes", odds)
    try:
        is_sound = min(odds.values()) >= 0 and isclose(sum(odds.values()), 1, abs_tol=ODDS_TOLERANCE)
    except TypeError:
        is_sound = False
    if not is_sound:
        raise broken(env, "outcomes", wrong_odds(_abridged(odds)))
    return odds


def checked_move(env: "Environment", result: Any, rule: str = "apply") -> tuple[Any, Sequence[float]]:
    """What `apply` has given, if it is sound."""
    try:
        position, rewards = result
    except (TypeError, ValueError):
        problem = f"gives {_abridged(result)}. It must give a pair: the next position and the rewards"
        raise broken(env, rule, problem) from None
    try:
        is_sound = len(rewards) == env.players and isfinite(sum(rewards)) and type(rewards) is not dict
    except TypeError:
        is_sound = False
    if not is_sound:
        raise broken(env, rule, wrong_rewards(env, rewards))
    if env.win_lose_draw and any(rewards):
        is_over = rule == "playout" or env.mover(position) == NOBODY
        if not (is_over and sum(rewards) == 0 and set(rewards) <= {-1, 0, 1}):
            raise broken(env, rule, wrong_result(rewards))
    return position, rewards


def checked_playout(env: "Environment", result: Any) -> tuple[Sequence[float], list[int], list[int]]:
    """What `playout` has given, if it is sound."""
    try:
        rewards, actions, movers = result
        is_sound = len(actions) == len(movers)
        if len(actions) and not env.simultaneous:  # a joint move is no single id
            is_sound &= are_ids(list(set(actions)), env.actions) and are_ids(list(set(movers)), env.players)
    except (TypeError, ValueError):
        is_sound = False
    if not is_sound:
        mend = "It must give the rewards, a list of ids below `actions`, and the player who made each move"
        raise broken(env, "playout", f"gives {_abridged(result)}. {mend}")
    return checked_move(env, (None, rewards), "playout")[1], actions, movers


def checked_key(env: "Environment", key: Any) -> int:
    if (type(key) is int or isinstance(key, Integral)) and -(2**63) <= int(key) < 2**64:
        return int(key)
    raise broken(env, "key", f"gives {_abridged(key)}, not a signed 64-bit integer. Try hash() of a tuple")


def checked_observation(env: "Environment", observation: Any) -> NDArray[np.float32]:
    """What `observe` has given, flat, if it is sound."""
    try:
        numbers = np.asarray(observation, np.float32)
    except (TypeError, ValueError):
        raise broken(env, "observe", f"gives {_abridged(observation)}, not an array of numbers") from None
    if numbers.shape != env.observation_shape:
        shapes = f"{numbers.shape}, not its observation_shape, {env.observation_shape}"
        raise broken(env, "observe", f"gives the shape {shapes}")
    flat = numbers.ravel()
    if not (isfinite(flat.dot(flat)) or np.isfinite(flat).all()):  # the product is the quicker test
        raise broken(env, "observe", "gives numbers that are not finite")
    return flat


def checked_guess(env: "Environment", guess: Any, rule: str = "heuristic") -> float:
    if (type(guess) is float or isinstance(guess, Real)) and isfinite(guess):
        return float(guess)
    raise broken(env, rule, f"gives {guess!r}, which is not finite")


def _abridged(value: object) -> str:
    return text if len(text := repr(value)) <= 200 else f"{text[:200]}..."


def _definition(env: "Environment", rule: str) -> list[Place]:
    """Where the rule's `def` stands."""
    function = getattr(getattr(env, "functions", None), rule, None) or getattr(env, rule, None)
    function = inspect.unwrap(function) if function else None
    if not hasattr(function, "__code__") or getattr(function, "__module__", "").endswith("work.environment"):
        return []
    return [definition(function)]
