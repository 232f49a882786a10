"""A heuristic for games of making lines: the stretches of the board where a side can still make one."""

from framework.compiled import Record, inline

from .bitboards import Bits, count, load
from .fans import spread
from .grid import all_behind, runs
from .turns import guess


@inline
def prospects(setup: Record, stones: Bits, blockers: Bits, length: int) -> int:
    """Over every unblocked window of `length` cells, 1, 4, 9 or 16 for one, two, three or more stones."""
    windows = runs(setup, load(setup.board) & ~blockers, length)  # each is known by its first cell
    shifted = spread(stones)
    one = two = three = four = windows ^ windows  # the windows with at least so many stones
    for _ in range(length):
        four |= three & shifted
        three |= two & shifted
        two |= one & shifted
        one |= windows & shifted
        shifted = all_behind(setup, shifted)
    return count(one) + 3 * count(two) + 5 * count(three) + 7 * count(four)


@inline
def line_heuristic(setup: Record, state: Record, observer: int) -> float:
    """For a setup whose `line` is the length that wins."""
    own, other = load(state.own), load(state.other)
    lead = prospects(setup, own, other, setup.line) - prospects(setup, other, own, setup.line)
    return guess(state, observer, lead / (2.0 * setup.line**2))
