"""Moves whole bitboards over the board: steps, leaps, neighbours and flood fill."""

from collections.abc import Callable

from framework.compiled import Record, inline

from ..vectors.bits import Bits, count, load
from ..vectors.quads import Quad, broadcast, load_quad, on_any_axis
from .grid import COLUMN, ROW


@inline
def stride(setup: Record, axis: int) -> int:
    """What a step ahead adds to a cell's number."""
    return 1 if axis == ROW else setup.columns + axis - COLUMN


@inline
def ahead(setup: Record, cells: Bits, axis: int) -> Bits:
    """Each cell moved a step ahead along the axis. Those that leave the board are lost."""
    return (cells & load(setup.has_ahead[axis])) << stride(setup, axis)


@inline
def behind(setup: Record, cells: Bits, axis: int) -> Bits:
    """Each cell moved a step back along the axis. Those that leave the board are lost."""
    return (cells >> stride(setup, axis)) & load(setup.has_ahead[axis])


@inline
def step(setup: Record, cells: Bits, axis: int, is_ahead: bool) -> Bits:
    """The cells moved along the axis: `ahead` if `is_ahead`, and otherwise `behind`."""
    return ahead(setup, cells, axis) if is_ahead else behind(setup, cells, axis)


@inline
def shift(setup: Record, cells: Bits, rows: int, columns: int) -> Bits:
    """Each cell moved by so many rows and columns, of either sign. Those that land off the board are lost."""
    inner = load(setup.before_last_column)
    for _ in range(abs(columns)):
        cells = (cells & inner) << 1 if columns > 0 else cells >> 1 & inner
    for _ in range(abs(rows)):
        cells = cells << setup.columns if rows > 0 else cells >> setup.columns
    return cells & load(setup.board)


@inline
def all_ahead(setup: Record, cells: Quad) -> Quad:
    """The cells of a quad, each a step ahead along its own axis."""
    return (cells & load_quad(setup.links)) << load_quad(setup.strides)


@inline
def all_behind(setup: Record, cells: Quad) -> Quad:
    """The cells of a quad, each a step back along its own axis."""
    return (cells >> load_quad(setup.strides)) & load_quad(setup.links)


@inline
def neighbours(setup: Record, cells: Bits) -> Bits:
    """The cells that touch any of these, along the grid's axes."""
    return on_any_axis(all_ahead(setup, broadcast(cells)) | all_behind(setup, broadcast(cells)))


@inline
def flood_fill(touching: Callable[[Record, Bits], Bits], setup: Record, seeds: Bits, within: Bits) -> Bits:
    """The cells of `within` that are connected to `seeds` through it.

    `touching(setup, cells)` gives the cells next to some others. It is usually `neighbours`.
    """
    reached = seeds & within
    while True:
        grown = reached | (touching(setup, reached) & within)
        if grown == reached:
            return reached
        reached = grown


@inline
def territory_lead(setup: Record, own: Bits, other: Bits, unclaimed: Bits) -> int:
    """The `unclaimed` cells that `own` reaches in fewer steps than `other`, less those for the reverse."""
    lead = 0
    while own | other:
        own, other = neighbours(setup, own) & unclaimed, neighbours(setup, other) & unclaimed
        unclaimed &= ~(own | other)
        lead += count(own) - count(other)
    return lead
