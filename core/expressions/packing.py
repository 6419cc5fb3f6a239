"""The one packer: lays inputs out as rows of floats, for a GPU's texels or for a mesh's vertices."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .expr import Expr, Input, Kind, to_int, vector
from .functions import function

Rows = NDArray[np.float32]
Given = TypeVar("Given", bound=Input)

HALF = 2**16  # a float holds only 24 bits, so an integer is stored as two halves
_FLOATS = {Kind.FLOAT: 1, Kind.INT: 2, Kind.VECTOR: 3, Kind.TABLE: 3}


@function
def joined(high: Expr, low: Expr) -> Expr:
    return to_int(high) * HALF + to_int(low)


class Layout:
    """Each group starts a row, and with `is_aligned` no input crosses from row to row."""

    def __init__(self, *groups: Iterable[Input], width: int = 4, is_aligned: bool = False) -> None:
        self.width, self.rows = width, 0
        self._starts: dict[Input, int] = {}
        for group in groups:
            end = self.rows * width
            for each in group:
                if is_aligned and end % width + _FLOATS[each.kind] > width:
                    end += -end % width
                self._starts[each] = end
                end += _FLOATS[each.kind]
            self.rows = -(-end // width)

    def __contains__(self, given: Input) -> bool:
        return given in self._starts

    def places(self, given: Input) -> list[tuple[int, int]]:
        """The row and the column of each of an input's floats."""
        return [divmod(self._starts[given] + each, self.width) for each in range(_FLOATS[given.kind])]

    def row(self, given: Input) -> int:
        return self._starts[given] // self.width

    def read(self, given: Input, number_at: Callable[[int, int], Expr]) -> Expr:
        """An input, put together from the floats at its places."""
        numbers = tuple(number_at(*place) for place in self.places(given))
        if given.kind is Kind.INT:
            return joined(*numbers)
        return numbers[0] if given.kind is Kind.FLOAT else vector(*numbers)

    def spread(self, values: Mapping[Given, Expr]) -> dict[tuple[int, int], Expr]:
        """The float at each place, from floats and vectors."""
        return {
            place: number
            for given, value in values.items()
            for place, number in zip(
                self.places(given), (value.x, value.y, value.z) if given.kind is Kind.VECTOR else (value,), strict=True
            )
        }

    def new(self, *count: int) -> Rows:
        return np.zeros((*count, self.rows * self.width), np.float32)

    def fill(
        self, into: Rows, inputs: Iterable[Given], value: Callable[[Given], ArrayLike], first_row: int = 0
    ) -> Rows:
        """Writes inputs into the last axis of an array, which holds the layout from `first_row` on."""
        for each in inputs:
            start = self._starts[each] - first_row * self.width
            if each.kind is Kind.INT:
                into[..., start], into[..., start + 1] = np.divmod(value(each), np.int64(HALF))
            elif each.kind is Kind.FLOAT:
                into[..., start] = value(each)
            else:
                into[..., start : start + 3] = value(each)
        return into
