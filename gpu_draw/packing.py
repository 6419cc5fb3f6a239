"""Lays the law's inputs out as vec4s, and names each one's place in GLSL."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.expressions.expr import Expr, Kind

_FLOATS = {Kind.FLOAT: 1, Kind.INT: 2, Kind.VECTOR: 3}
_SPELLING = {Kind.FLOAT: "{}", Kind.INT: "joined({})", Kind.VECTOR: "vec3({})"}


class Layout:
    def __init__(self, inputs: Iterable[Expr]) -> None:
        self._places: dict[Expr, int] = {}
        self._scopes: dict[str, list[tuple[Expr, int]]] = {}
        floats = 0
        for each in inputs:
            self._places[each] = floats
            self._scopes.setdefault(each.detail[0], []).append((each, floats))
            floats += _FLOATS[each.kind]
        self.texels = max(-(-floats // 4), 1)

    def glsl(self, variable: Expr, texel: str) -> str:
        """`texel` is the GLSL for one vec4, with {} for its number."""
        places = range(self._places[variable], self._places[variable] + _FLOATS[variable.kind])
        return _SPELLING[variable.kind].format(", ".join(f"{texel.format(at // 4)}.{'xyzw'[at % 4]}" for at in places))

    def fill(self, rows: NDArray[np.float32], scope: str, value: Callable[[str], Any]) -> None:
        """Writes `value(name)` for each input of a scope into the last axis of `rows`."""
        for variable, at in self._scopes.get(scope, ()):
            given = value(variable.detail[1])
            if variable.kind is Kind.INT:
                rows[..., at], rows[..., at + 1] = given >> 16, given & 0xFFFF
            elif variable.kind is Kind.VECTOR:
                rows[..., at : at + 3] = given
            else:
                rows[..., at] = given
