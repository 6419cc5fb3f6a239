"""Evaluates expressions on arrays, in the single precision that a GPU uses.

A float is shaped (n,) and a vector (3, n), where n is 1 for a value that all particles share.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import itemgetter
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array
from .expr import Expr, Input, Kind, in_order
from .functions import Function, callee, closed, inlined, substitute_throughout
from .operations import expand_but_loops, operation

_DTYPES = {Kind.INT: np.uint32, Kind.BOOL: np.bool_, Kind.BUFFER: None}
_WHOLE = Kind.TABLE, Kind.TEXTURE, Kind.BUFFER  # which all particles share, whatever their shape


def rule(expr: Expr) -> Callable[..., Array]:
    if expr.op == "call":
        return cast("Callable[..., Array]", partial(_looped, callee(expr)))
    if expr.op == "result":
        return itemgetter(expr.number)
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

    def run(self, given: dict[Expr, Array]) -> list[Array]:
        values = self.constants | given
        for expr, function in self.steps:
            values[expr] = function(*[values[arg] for arg in expr.args])
        return [values[output] for output in self.outputs]


_plan = lru_cache(maxsize=256)(_Plan)


def _looped(called: Function, *args: Array) -> list[Array]:
    """Each round works on only the particles that are still in the loop."""
    count = len(called.results)
    if not args[0].any():
        return list(args[:count])
    given = dict(zip(called.parameters, args, strict=True))
    state, own = called.parameters[:count], [each for each in given if each.kind not in _WHOLE]
    rows = np.arange(max(given[each].shape[-1] for each in own))
    found = [np.empty((*each.shape[:-1], len(rows)), each.dtype) for each in args[:count]]
    for left in range(int(args[count].max()), -1, -1):
        goes_on = np.broadcast_to(given[state[0]] & (left > 0), len(rows))
        if not goes_on.all():
            kept, done = np.flatnonzero(goes_on), np.flatnonzero(~goes_on)
            for target, each in zip(found, state, strict=True):
                target[..., rows[done]] = given[each].take(done, axis=-1, mode="clip")
            if not len(rows := rows[kept]):
                break
            given |= {each: given[each].take(kept, axis=-1) for each in own if given[each].shape[-1] > 1}
        given |= zip(state, _plan(called.results).run(given), strict=True)
    return found


def evaluate(outputs: Sequence[Expr], supply: Callable[[Input], ArrayLike]) -> list[Array]:
    """`supply` gives one value, or an array with a row for each particle. A table or a texture is a whole array."""
    plan = _plan(tuple(outputs))
    values: dict[Expr, Array] = {}
    for expr in plan.inputs:
        value = np.asarray(supply(expr.input), _DTYPES.get(expr.kind, np.float32))
        values[expr] = np.ascontiguousarray(value.reshape(-1, 3).T if expr.kind is Kind.VECTOR else value)
    with np.errstate(all="ignore"):  # dead particles and the unused side of a select may be NaN
        return plan.run(values)
