"""Loops and branches that each particle takes for itself.

A loop is a call whose function has `repeats` of None. Its first parameters are the state, which its results replace
while the first of them is true, and the next is the most rounds. What is the same in every round is computed before.
"""

from collections.abc import Callable
from typing import TypeVar

from .expr import FALSE, Expr, Value, in_order, lift, select, variable
from .functions import called_with, callee, expressions, rebuilt

T = TypeVar("T")


def loop(name: str, goes_on: Expr, start: T, step: Callable[[T], tuple[Expr, T]], most: Value) -> T:
    """The state is a record of expressions. `step` gives whether to go on, and the next state.

    A loop within another needs another name. No `@function` may hold a loop, since its nodes need the points.
    """
    first = [goes_on, *expressions(start)]
    marks = [variable(f"{name} {number}", each.kind) for number, each in enumerate(first)]
    results = expressions(step(rebuilt(start, marks[1:])))
    assert [each.kind for each in results] == [each.kind for each in first]
    changing, given = set(marks), set(results)
    for expr in in_order(results):
        assert expr.op != "call" or callee(expr).contents.isdisjoint(marks), "a function must be given what it reads"
        if not changing.isdisjoint(expr.args):
            changing.add(expr)
            given.update(expr.args)
    arguments = {each for each in given - changing if each.op != "constant"}
    values = dict(zip([*marks, variable(f"{name} rounds")], [*first, lift(most)], strict=True))
    return rebuilt(start, called_with(name, results, arguments, values, None)[1:])


def when(name: str, condition: Expr, before: T, change: Callable[[T], T]) -> T:
    """Unlike `select`, it saves the work of the change where the condition is false."""
    return loop(name, condition, before, lambda state: (FALSE, change(state)), 1)


def chosen(condition: Expr, if_true: T, if_false: T) -> T:
    """`select`, for records."""
    pairs = zip(expressions(if_true), expressions(if_false), strict=True)
    return rebuilt(if_true, (select(condition, *pair) for pair in pairs))
