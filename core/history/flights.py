"""What varying forces do to a particle between any two knots, as a table.

Within a piece the forces are steady, and x'' = a - drag x' - attraction x. That takes a position and a velocity to
others by an affine map. For each power of two, the table has each knot's map to the next multiple of it, and its map
from the last one. Any stretch is two of those. Neither reaches outside it, so nothing cancels, however late the frame.
"""

import numpy as np

from ..expressions.packing import Rows
from .track import Floats

MAP_ROWS = 4  # see `_rows`


def _piece_maps(seconds: Floats, acceleration: Floats, drag: Floats, attraction: Floats) -> Floats:
    """Matrices that act on (position, velocity, 1, 1, 1), with a 1 for each axis of the acceleration."""
    rate = np.zeros((len(seconds), 3, 3))
    rate[:, 0, 1], rate[:, 1, 0], rate[:, 1, 1], rate[:, 1, 2] = 1, -attraction, -drag, 1
    rate *= seconds[:, None, None]
    # The exponential, by scaling and squaring.
    squarings = int(np.log2(max(np.abs(rate).max(), 1))) + 6
    step = unit = np.eye(3)
    for term in range(6, 0, -1):
        step = unit + rate / (2**squarings * term) @ step
    step = np.linalg.matrix_power(step, 2**squarings)
    maps = np.tile(np.eye(5), (len(seconds), 1, 1))
    maps[:, :2, :2], maps[:, :2, 2:] = step[:, :2, :2], step[:, :2, 2:] * acceleration[:, None]
    return maps


def _rows(maps: Floats) -> Rows:
    """What a velocity becomes, what the forces add to the position and the velocity, and what a position becomes."""
    rows = np.zeros((len(maps), MAP_ROWS, 3), np.float32)
    rows[:, 0, :2], rows[:, 1:3], rows[:, 3, :2] = maps[:, :2, 1], maps[:, :2, 2:], maps[:, :2, 0]
    return rows


def table(seconds: Floats, acceleration: Floats, drag: Floats, attraction: Floats, levels: int) -> Rows:
    """The arguments have a row for each piece. The result is by level, by knot, by direction, and by `_rows`."""
    count = len(seconds)
    to_next = _piece_maps(seconds, acceleration, drag, attraction)
    from_last, knot = np.broadcast_to(np.eye(5), to_next.shape).copy(), np.arange(count)
    found = np.empty((levels, count, 2, MAP_ROWS, 3), np.float32)
    for level in range(levels):
        found[level, :, 0], found[level, :, 1] = _rows(to_next), _rows(from_last)
        size = 1 << level
        block, is_second = knot - knot % size, knot // size % 2 == 1
        is_first = ~is_second & (block + size < count)
        from_last[is_second] = from_last[is_second] @ to_next[block[is_second] - size]
        to_next[is_first] = to_next[block[is_first] + size] @ to_next[is_first]
    return found.reshape(-1, 3)
