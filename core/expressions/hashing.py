"""The integer hash behind every random value. Changing it changes every saved effect's pattern."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Each round is `x = (x ^ (x >> shift)) * factor` in 32 bits. The constants are Chris Wellons' public-domain lowbias32.
ROUNDS = ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1))

# 2**32 over the golden ratio: its multiples stay as far apart as multiples can.
GOLDEN = 0x9E3779B1


def wrap(values: ArrayLike) -> NDArray[np.uint32]:
    """The low 32 bits of whole numbers of either sign."""
    return np.atleast_1d(values).astype(np.int64).astype(np.uint32)


def scramble(x: NDArray[np.uint32]) -> NDArray[np.uint32]:
    for shift, factor in ROUNDS:
        x = x ^ (x >> np.uint32(shift))
        x *= np.uint32(factor)
    return x


def combine(first: ArrayLike, *others: ArrayLike) -> NDArray[np.uint32]:
    """One seed from several whole numbers, or one from each position of several arrays."""
    seed = wrap(first)
    for other in others:
        seed = scramble(seed + np.uint32(GOLDEN)) + wrap(other)
    return scramble(seed)
