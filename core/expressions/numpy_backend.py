"""Evaluates expressions on arrays, in the single precision that a GPU uses.

A float is shaped (n,) and a vector (3, n), where n is 1 for a value that all particles share.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array
from .expr import Expr, Input, Kind, in_order
from .functions import closed, inlined, substitute_throughout
from .operations import expand, operation

_DTYPES = {Kind.INT: np.uint32, Kind.BOOL: np.bool_}


def apply(expr: Expr, args: Sequence[Array]) -> Array:
    return cast(Callable[..., Array], operation(expr).numpy)(*args)


@lru_cache(maxsize=256)
def _plan(outputs: tuple[Expr, ...]) -> tuple[list[Expr], list[Expr]]:
    flat = closed(inlined(substitute_throughout(outputs, expand)))
    return flat, in_order(flat)


def evaluate(outputs: Sequence[Expr], supply: Callable[[Input], ArrayLike]) -> list[Array]:
    """`supply` gives one value, or an array with a row for each particle. A table or a texture is a whole array."""
    outputs, steps = _plan(tuple(outputs))
    values: dict[Expr, Array] = {}
    with np.errstate(all="ignore"):  # dead particles and the unused side of a select may be NaN
        for expr in steps:
            dtype, is_vector = _DTYPES.get(expr.kind, np.float32), expr.kind is Kind.VECTOR
            if expr.op == "constant":
                values[expr] = np.full((3, 1) if is_vector else 1, expr.value, dtype)
            elif expr.op == "input":
                value = np.asarray(supply(expr.input), dtype)
                values[expr] = np.ascontiguousarray(value.reshape(-1, 3).T if is_vector else value)
            else:
                values[expr] = apply(expr, [values[arg] for arg in expr.args])
    return [values[output] for output in outputs]
