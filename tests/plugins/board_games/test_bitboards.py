"""Compiled bitboards against Python's integers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from framework.compiled import compiled
from framework.plugins.board_games import bitboard_layout, count, list_cells, load, nth_bit, store
from framework.plugins.board_games.kit.cells import list_many_cells
from framework.plugins.board_games.vectors.lowering import primitive
from framework.plugins.board_games.vectors.ranks import _nth_bit_portably, nth_cell

portably = primitive(lambda word, rank: word)(_nth_bit_portably)


@compiled
def nth_bit_without_bmi2(word, rank):
    return portably(word, rank)


@compiled
def operate(boards, number, out):
    one, two = load(boards[0]), load(boards[1])
    results = one & ~two, one ^ two, one + two, one << number % 64, one >> number % 64, nth_bit(one, number)
    for index, result in enumerate(results):
        store(boards[2 + index], result)
    return count(one), list_cells(one, 1, 0, out, 0), nth_cell(one, number % count(one))


@pytest.mark.parametrize("width", [64, 192])
@given(data=st.data())
def test_bitboards_behave_as_integers_of_their_width(width, data):
    one, two = (data.draw(st.integers(1, 2**width - 1)) for _ in range(2))
    number = data.draw(st.integers(-width, width))
    stored = b"".join(value.to_bytes(width // 8, "little") for value in (one, two, *[0] * 6))
    boards, listed = np.frombuffer(bytearray(stored), bitboard_layout(width)), np.zeros(width, np.int32)
    cells = [cell for cell in range(width) if one >> cell & 1]
    assert operate(boards, number, listed) == (len(cells), len(cells), cells[number % len(cells)])
    assert listed[: len(cells)].tolist() == cells
    alone = 1 << cells[number] if 0 <= number < len(cells) else 0
    expected = one & ~two, one ^ two, one + two, one << number % 64, one >> number % 64, alone
    assert [int.from_bytes(board.tobytes(), "little") for board in boards[2:]] == [
        value % 2**width for value in expected
    ]


@compiled
def list_many(boards, out):
    return list_many_cells(load(boards[0]), out)


@given(st.sets(st.integers(0, 191)), st.booleans())
def test_a_crowded_bitboard_is_listed_without_a_write_past_the_list(cells, is_inverted):
    cells = sorted(set(range(192)) - cells if is_inverted else cells)
    stored = bytearray(sum(1 << cell for cell in cells).to_bytes(24, "little"))
    listed = np.full(200, -1, np.int32)
    assert list_many(np.frombuffer(stored, bitboard_layout(192)), listed) == len(cells)
    assert listed.tolist() == cells + [-1] * (200 - len(cells))


@given(st.integers(0, 2**64 - 1) | st.sampled_from([0, 2**63, 2**64 - 1]))
def test_processors_without_bmi2_find_the_same_bits(word):
    bits = [1 << cell for cell in range(64) if word >> cell & 1]
    found = [nth_bit_without_bmi2(np.uint64(word), np.uint64(rank)) for rank in range(64)]
    assert found == bits + [0] * (64 - len(bits))
