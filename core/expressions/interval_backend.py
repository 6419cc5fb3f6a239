"""Evaluates expressions on ranges, which gives bounds that hold every possible result.

A float's ends have two axes, for the caller to use as it likes. A vector's have a first axis of three before those.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from . import numpy_backend
from .arrays import Array
from .expr import Expr, Input, Kind, in_order, lift, node, substitute
from .functions import inlined
from .interval import Interval
from .operations import operation


class _Plan(NamedTuple):
    outputs: list[Expr]
    steps: list[Expr]
    inputs: list[Input]
    constants: dict[Expr, Interval]


def _pruned(expr: Expr) -> Expr:
    """Cuts off the arguments that a range does not depend on."""
    if expr.kind is Kind.INT:
        return lift(0, Kind.INT)
    if expr.op in ("fraction", "to_float", "lookup", "ramp"):
        # Two random values have one range, but they stay two, or their product would pass for a square.
        return node("lookup" if expr.op == "ramp" else expr.op, expr.kind, expr.args[:1], object())
    return expr


def _constant(expr: Expr) -> Interval:
    shape = (3, 1, 1) if expr.kind is Kind.VECTOR else (1, 1)
    return Interval.of(np.full(shape, expr.value, bool if expr.kind is Kind.BOOL else float))


@lru_cache(maxsize=256)
def _plan(outputs: tuple[Expr, ...]) -> _Plan:
    flat = substitute(inlined(outputs), _pruned)
    everything = in_order(flat)
    # What lies between a monotonic value and its argument is run only on the argument's two ends.
    steps = in_order(flat, stop_at={each for each in everything if each.op == "monotonic"})
    needed = set(steps).union(*(in_order(each.args[1:]) for each in everything if each.op == "monotonic"))
    constants = {each: _constant(each) for each in everything if each.op == "constant"}
    inputs = [each.input for each in everything if each.op == "input"]
    return _Plan(flat, [each for each in everything if each in needed and each.args], inputs, constants)


def inputs(outputs: Sequence[Expr]) -> list[Input]:
    """Those that the outputs' ranges depend on."""
    return _plan(tuple(outputs)).inputs


@lru_cache(maxsize=256)
def _between(hint: Expr) -> list[Expr]:
    return [each for each in in_order(hint.args[:1], stop_at=hint.args[1:]) if each is not hint.args[1]]


def _at_both_ends(hint: Expr, ranges: Mapping[Expr, Interval]) -> Interval:
    formula, argument = hint.args
    ranged = [each for each in _between(hint) if not each.args and not ranges[each].is_exact]
    found: list[Array] = []
    for ends in itertools.product(*((ranges[each].low, ranges[each].high) for each in ranged)):
        values: dict[Expr, Array] = dict(zip(ranged, ends, strict=True))
        values[argument] = np.array(np.broadcast_arrays(ranges[argument].low, ranges[argument].high))
        for expr in _between(hint):
            if expr not in values:
                args = [values[arg] for arg in expr.args]
                values[expr] = numpy_backend.rule(expr)(*args) if args else ranges[expr].low
        found += list(values[formula])
    return Interval.of(*found)


def evaluate(outputs: Sequence[Expr], given: Mapping[Input, Interval]) -> list[Interval]:
    plan = _plan(tuple(outputs))
    ranges = plan.constants | {each.expr: given[each] for each in plan.inputs}
    with np.errstate(all="ignore"):
        for expr in plan.steps:
            if expr.op == "monotonic":
                ranges[expr] = _at_both_ends(expr, ranges)
                continue
            rule, args = operation(expr), [ranges[arg] for arg in expr.args]
            if rule.numpy and expr.args[0].kind in (Kind.FLOAT, Kind.VECTOR) and all(each.is_exact for each in args):
                ranges[expr] = Interval.of(rule.numpy(*[each.low for each in args]))
            else:
                ranges[expr] = cast("Callable[..., Interval]", rule.interval)(*args)
    return [ranges[output] for output in plan.outputs]
