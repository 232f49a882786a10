"""Where the stones of a fixed handicap stand, as the Go Text Protocol prescribes."""

SMALLEST_WITH_HANDICAP, SMALLEST_WITH_FOURTH_LINE = 7, 13


def most_fixed_handicap(size: int) -> int:
    if size < SMALLEST_WITH_HANDICAP:
        return 0
    return 9 if size % 2 and size > SMALLEST_WITH_HANDICAP else 4


def fixed_handicap(size: int, stones: int) -> list[int]:
    """The cells that the protocol prescribes: corners, then sides, and the centre for an odd number."""
    low = 3 if size >= SMALLEST_WITH_FOURTH_LINE else 2
    middle, high = size // 2, size - 1 - low
    corners = [(low, low), (high, high), (high, low), (low, high)]
    sides = [(middle, low), (middle, high), (low, middle), (high, middle)]
    points = [*corners, *sides][:stones]
    if stones > len(corners) and stones % 2:
        points[stones - 1 :] = [(middle, middle)]
    return [row * size + column for row, column in points]
