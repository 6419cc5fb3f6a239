"""Evaluates expressions on arrays, in the single precision that a GPU uses.

A float is shaped (n,) and a vector (3, n), where n is 1 for a value that all particles share.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import hashing
from .expr import Expr, Kind, in_order

Array = NDArray[Any]

DTYPES = {Kind.FLOAT: np.float32, Kind.VECTOR: np.float32, Kind.INT: np.uint32}

_OPERATIONS: dict[str, Callable[..., Array]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "quotient": np.floor_divide,
    "minimum": np.minimum,
    "maximum": np.maximum,
    "floor": np.floor,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "both": np.logical_and,
    "alias": np.asarray,
    "held": np.asarray,
    "to_int": lambda x: x.astype(np.int32).astype(np.uint32),
    "sin": np.sin,
    "cos": np.cos,
    "less": np.less,
    "select": np.where,
    "vector": lambda *axes: np.stack(np.broadcast_arrays(*axes)),
    "dot": lambda a, b: (a * b).sum(axis=0),
    "cross": lambda a, b: np.cross(a, b, axis=0),
    "to_float": lambda x: x.astype(np.float32),
    "scramble": hashing.scramble,
    "fraction": lambda x: (x >> np.uint32(8)).astype(np.float32) * np.float32(2**-24),
}

_plan = lru_cache(maxsize=256)(in_order)


def evaluate(outputs: Sequence[Expr], supply: Callable[[str, str], Any], table: Callable[[str], Array]) -> list[Array]:
    """`supply(scope, name)` gives an input, either one value or an array with a row for each particle."""
    values: dict[Expr, Array] = {}
    with np.errstate(all="ignore"):  # dead particles and the unused side of a select may be NaN
        for expr in _plan(tuple(outputs)):
            args = [values[arg] for arg in expr.args]
            match expr.op:
                case "constant":
                    value = np.full((3, 1) if expr.kind is Kind.VECTOR else 1, expr.detail, DTYPES[expr.kind])
                case "input":
                    value = np.asarray(supply(*expr.detail), DTYPES[expr.kind])
                    value = np.ascontiguousarray(value.reshape(-1, 3).T if expr.kind is Kind.VECTOR else value)
                case "component":
                    value = args[0][expr.detail]
                case "lookup":
                    value = table(expr.detail).T.take(args[0].astype(np.intp), axis=1, mode="clip")
                case op:
                    value = _OPERATIONS[op](*args)
            values[expr] = value
    return [values[output] for output in outputs]
