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
from .operations import expand_but_loops, operation

_DTYPES = {Kind.INT: np.uint32, Kind.BOOL: np.bool_}


def rule(expr: Expr) -> Callable[..., Array]:
    return cast("Callable[..., Array]", operation(expr).numpy)


class _Plan:
    def __init__(self, outputs: Sequence[Expr]) -> None:
        self.outputs = closed(inlined(substitute_throughout(outputs, expand_but_loops)))
        used = in_order(self.outputs)
        self.inputs = [each for each in used if each.op == "input"]
        self.constants = {
            each: np.full((3, 1) if each.kind is Kind.VECTOR else 1, each.value, _DTYPES.get(each.kind, np.float32))
            for each in used
            if each.op == "constant"
        }
        self.steps = [(each, rule(each)) for each in used if each.args]


_plan = lru_cache(maxsize=256)(_Plan)


def evaluate(outputs: Sequence[Expr], supply: Callable[[Input], ArrayLike]) -> list[Array]:
    """`supply` gives one value, or an array with a row for each particle. A table or a texture is a whole array."""
    plan = _plan(tuple(outputs))
    values: dict[Expr, Array] = dict(plan.constants)
    for expr in plan.inputs:
        value = np.asarray(supply(expr.input), _DTYPES.get(expr.kind, np.float32))
        values[expr] = np.ascontiguousarray(value.reshape(-1, 3).T if expr.kind is Kind.VECTOR else value)
    with np.errstate(all="ignore"):  # dead particles and the unused side of a select may be NaN
        for expr, function in plan.steps:
            values[expr] = function(*[values[arg] for arg in expr.args])
    return [values[output] for output in plan.outputs]
