"""What varying forces do to a particle between any two knots, as a table.

Within a piece the forces are steady, and x'' = a - drag x' - attraction x. That takes a position and a velocity to
others by an affine map. For each power of two, the table has each knot's map to the next multiple of it, and its map
from the last one. Any stretch is two of those. Neither reaches outside it, so nothing cancels, however late the frame.
"""

import numpy as np

from ..expressions.packing import Rows
from .track import Floats

MAP_ROWS = 4  # what a velocity becomes, what forces add to the position and the velocity, and what a position becomes

# A map is an array whose first axis is the new position and velocity. Its second is what each takes from the old
# position, from the old velocity, and from each of the forces.


def _after(second: Floats, first: Floats) -> Floats:
    both = second[:, :1] * first[0] + second[:, 1:2] * first[1]
    both[:, 2:] += second[:, 2:]
    return both


def _piece_maps(seconds: Floats, acceleration: Floats, drag: Floats, attraction: Floats) -> Floats:
    """The exponential of the equation's matrix, by scaling and squaring."""
    rate, unit = np.zeros((2, 3, len(seconds))), np.eye(2, 3)[..., None]
    rate[0, 1], rate[1] = seconds, (-attraction * seconds, -drag * seconds, seconds)
    squarings, step = max(int(np.log2(max(np.abs(rate).max(), 1e-9))) + 6, 0), unit
    for term in range(5, 0, -1):
        step = unit + _after(rate / (2**squarings * term), step)
    for _ in range(squarings):
        step = _after(step, step)
    return np.concatenate([step[:, :2], step[:, 2:] * acceleration.T], axis=1)


def table(seconds: Floats, acceleration: Floats, drag: Floats, attraction: Floats, levels: int) -> Rows:
    """The arguments have a row for each piece. The result is by level, by knot, by direction, and by MAP_ROWS."""
    count, padded = len(seconds), -(-len(seconds) // 2**levels) * 2**levels
    to_next, from_last = maps = np.tile(np.eye(2, 5)[..., None], (2, 1, 1, padded))
    to_next[..., :count] = _piece_maps(seconds, acceleration, drag, attraction)
    found = np.zeros((levels, count, 2, MAP_ROWS, 3), np.float32)
    for level, rows in enumerate(found):
        own = maps[..., :count].transpose(3, 0, 1, 2)
        rows[:, :, 0, :2], rows[:, :, 1:3], rows[:, :, 3, :2] = own[..., 1], own[..., 2:], own[..., 0]
        onward, back = (each.reshape(2, 5, -1, 2, 1 << level) for each in (to_next, from_last))  # by pairs of blocks
        back[..., 1, :] = _after(back[..., 1, :], onward[..., 0, :1])
        onward[..., 0, :] = _after(onward[..., 1, :1], onward[..., 0, :])
    return found.reshape(-1, 3)
