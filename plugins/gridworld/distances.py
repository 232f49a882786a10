"""How far the goals are from the start."""

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray


def goal_distances(letters: NDArray[np.str_]) -> list[float]:
    """The fewest moves to each goal of a map, past walls and hazards. Infinite where there is no way."""
    framed = np.pad(letters, 1, constant_values="#")
    cells, width = "".join(framed.flat), framed.shape[1]
    distances, queue = {cells.index("S"): 0}, deque([cells.index("S")])
    while queue:
        cell = queue.popleft()
        for neighbour in (cell - width, cell - 1, cell + 1, cell + width):
            if cells[neighbour] in ".G" and neighbour not in distances:
                distances[neighbour] = distances[cell] + 1
                queue.append(neighbour)
    return [distances.get(cell, math.inf) for cell, letter in enumerate(cells) if letter == "G"]
