"""The linear RGB space that a scene's light is in.

An effect's colours are linear Rec.709 in any scene. A product of colours changes with their primaries, so products are
taken in Rec.709, and only the result is converted.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Rows = tuple[tuple[float, ...], ...]

_SAME = 1e-3  # configs round their matrices differently
_DIGITS = 6  # what single precision keeps through both matrices


def _rows(matrix: NDArray[np.floating]) -> Rows:
    return tuple(map(tuple, matrix.tolist()))


def _converted(rows: Rows, color: Sequence[float]) -> tuple[float, ...]:
    return (*(r * color[0] + g * color[1] + b * color[2] for r, g, b in rows), *color[3:])


@dataclass(frozen=True)
class WorkingSpace:
    """One that is not Rec.709. That is None wherever a working space is asked for, and needs no conversion."""

    from_rec709: Rows
    to_rec709: Rows

    @classmethod
    def of(cls, primaries: ArrayLike) -> "WorkingSpace | None":
        """From Rec.709's red, green and blue, as this space gives them."""
        matrix = np.array(primaries, float).T
        if np.abs(matrix - np.eye(3)).max() < _SAME:
            return None
        matrix /= matrix.sum(axis=1, keepdims=True)  # so that greys stay exactly grey
        return cls(_rows(matrix), _rows(np.linalg.inv(matrix)))

    def color_from_rec709(self, color: Sequence[float]) -> tuple[float, ...]:
        """RGB or RGBA."""
        return _converted(self.from_rec709, color)

    def color_to_rec709(self, color: Sequence[float]) -> tuple[float, ...]:
        """RGB or RGBA, rounded so that a colour that came from Rec.709 comes back as it was."""
        converted = _converted(self.to_rec709, color)
        digits = _DIGITS - math.ceil(math.log10(max(*converted[:3], 1e-9) * 0.999))
        return (*(round(channel, digits) + 0.0 for channel in converted[:3]), *converted[3:])


def from_rec709(rgb: NDArray[np.floating], space: WorkingSpace | None) -> NDArray[np.floating]:
    """For an array whose last axis is RGB."""
    return rgb @ np.array(space.from_rec709, rgb.dtype).T if space else rgb


def to_rec709(rgb: NDArray[np.floating], space: WorkingSpace | None) -> NDArray[np.floating]:
    """The reverse. A colour outside Rec.709 gets a negative channel."""
    return rgb @ np.array(space.to_rec709, rgb.dtype).T if space else rgb
