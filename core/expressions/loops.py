"""Loops that each particle takes for itself.

A loop is a call whose function has `repeats` of None. Its first parameters are the state, which its results replace
while the first of them is true, and the next is the most rounds. What is the same in every round is computed before.
"""

from collections.abc import Callable
from typing import TypeVar

from .expr import FALSE, TRUE, Expr, Value, in_order, lift, select, variable
from .functions import called_with, callee, expressions, makes_calls, rebuilt

T = TypeVar("T")
U = TypeVar("U")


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


def for_both(name: str, work: Callable[[T], U], given: tuple[T, T], needs_second: Expr) -> tuple[U, U]:
    """The second result is undefined unless it is needed.

    A flat graph has the work once, in a loop, which halves a shader. For nodes a loop costs more than the work.
    """
    if needs_second is FALSE:
        return work(given[0]), work(given[0])
    if makes_calls():
        return work(given[0]), work(given[1])

    def step(state: tuple[Expr, U, U]) -> tuple[Expr, tuple[Expr, U, U]]:
        is_first = state[0] < 0.5
        found = work(chosen(is_first, *given))
        return is_first & needs_second, (lift(1), chosen(is_first, found, state[1]), found)

    shape = work(given[0])
    zeros = rebuilt(shape, (lift(0, each.kind) for each in expressions(shape)))
    return loop(name, TRUE, (lift(0), zeros, zeros), step, 2)[1:]


def chosen(condition: Expr, if_true: T, if_false: T) -> T:
    """`select`, for records."""
    pairs = zip(expressions(if_true), expressions(if_false), strict=True)
    return rebuilt(if_true, (select(condition, *pair) for pair in pairs))
