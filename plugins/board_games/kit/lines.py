"""Lines of stones: finding them, and a heuristic of the stretches where a side can still make one."""

from framework.compiled import Record, inline

from ..vectors.bits import Bits, count, load
from ..vectors.quads import Quad, broadcast, load_quad
from .steps import all_behind
from .turns import heuristic_value


@inline
def runs(setup: Record, stones: Bits, length: int) -> Quad:
    """The cells from which `length` stones, two or more, follow each other along an axis."""
    starts, covered = broadcast(stones) & all_behind(setup, broadcast(stones)), 2
    while covered < length:
        is_double = 3 <= covered <= length - 2  # the two runs must overlap, or they could wrap round an edge
        starts &= starts >> load_quad(setup.double_strides if is_double else setup.strides)
        covered += 1 + is_double
    return starts


@inline
def has_line(setup: Record, stones: Bits, length: int) -> bool:
    """Whether `length` or more of the stones are in a line. The length is at least 2."""
    return bool(runs(setup, stones, length))


@inline
def open_lines(setup: Record, stones: Bits, blockers: Bits, length: int) -> int:
    """Over every unblocked window of `length` cells, 1, 4, 9 or 16 for one, two, three or more stones."""
    windows = runs(setup, load(setup.board) & ~blockers, length)  # each is known by its first cell
    shifted = broadcast(stones)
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
    """A `heuristic` rule that counts open lines. It reads `setup.line`, the length that wins."""
    own, other = load(state.own), load(state.other)
    lead = open_lines(setup, own, other, setup.line) - open_lines(setup, other, own, setup.line)
    return heuristic_value(state, observer, lead / (2.0 * setup.line**2))
