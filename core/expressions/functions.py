"""Calls in an expression graph, so that a back end can write a formula out once and use it many times.

A law function marked `@function` normally builds its expressions in place. Within `with_calls()` it gives the results
of one call instead. Calls with equal bodies share one `Function`, whichever layer makes them.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, is_dataclass
from functools import cache, cached_property, wraps
from typing import ParamSpec, TypeVar, cast

from .expr import Expr, Kind, alias, in_order, node, substitute

P = ParamSpec("P")
T = TypeVar("T")

_makes_calls = ContextVar("makes_calls", default=False)


@dataclass(frozen=True, eq=False)
class Function:
    """Its results are expressions of its parameters. Until it is `closed`, they may also read inputs directly."""

    name: str
    parameters: tuple[Expr, ...]
    results: tuple[Expr, ...]
    repeats: int | None = 1  # each time with the last one's results as its first parameters. See `loops` for None

    @cached_property
    def contents(self) -> frozenset[Expr]:
        return contents(self.results)


class Globals:
    """A dataclass of inputs that a function reads for itself, and does not take as parameters."""

    def computed(self) -> tuple[Expr, ...]:
        """Those of its values that are no inputs, and so are parameters after all."""
        return ()


_interned = cache(Function)


def callee(call: Expr) -> Function:
    return cast(Function, call.detail)


def contents(outputs: Sequence[Expr]) -> frozenset[Expr]:
    """Everything that the outputs depend on, with the bodies of the functions that they call."""
    used = in_order(outputs)
    return frozenset(used).union(*(callee(each).contents for each in used if each.op == "call"))


def parameter(number: int, kind: Kind) -> Expr:
    return node("parameter", kind, detail=number)


def with_arguments(body: Sequence[Expr], arguments: Sequence[Expr]) -> list[Expr]:
    return substitute(body, lambda each: arguments[each.number] if each.op == "parameter" else each)


def called_with(
    name: str,
    results: Sequence[Expr],
    arguments: Collection[Expr],
    first: Mapping[Expr, Expr] | None = None,
    repeats: int | None = 1,
) -> list[Expr]:
    """Its parameters are the keys of `first`, which has their values, and then the `arguments` that it depends on."""
    first = first or {}
    body = {each: parameter(number, each.kind) for number, each in enumerate(first)}
    taken = list(first)
    for expr in in_order(results, stop_at={*arguments, *first}):
        if expr in arguments:
            body[expr] = parameter(len(taken), expr.kind)
            taken.append(expr)
        elif expr not in body:
            body[expr] = node(expr.op, expr.kind, tuple([body[arg] for arg in expr.args]), expr.detail)
    called = _interned(name, tuple(body[each] for each in taken), tuple(body[each] for each in results), repeats)
    call = node("call", Kind.FLOAT, tuple(first.get(each, each) for each in taken), called)
    return [node("result", each.kind, (call,), number) for number, each in enumerate(results)]


def as_call(name: str, outputs: Sequence[Expr], arguments: Collection[Expr]) -> list[Expr]:
    """The same outputs, as the results of a function of those `arguments` that they depend on."""
    computed = list(dict.fromkeys(each for each in outputs if each not in arguments and each.op != "constant"))
    results = dict(zip(computed, called_with(name, computed, arguments), strict=True))
    return [results.get(each, each) for each in outputs]


def _is_record(value: object) -> bool:
    return is_dataclass(value) and not isinstance(value, Globals)


def expressions(value: object, with_globals: bool = False) -> list[Expr]:
    """Those in a tuple, list or dataclass, at any depth."""
    if isinstance(value, Expr):
        return [value]
    if isinstance(value, Globals):
        return list(value.computed()) if with_globals else []
    members = list(vars(value).values()) if is_dataclass(value) else value
    if not isinstance(members, tuple | list):
        return []
    return [each for member in members for each in expressions(member, with_globals)]


def rebuilt(record: T, values: Iterable[Expr]) -> T:
    """With these in place of its `expressions`."""
    new = iter(values)

    def filled(value: object) -> object:
        if isinstance(value, Expr):
            return next(new)
        if isinstance(value, tuple | list):
            return type(value)([filled(each) for each in value])
        if _is_record(value):
            return type(value)(**{name: filled(each) for name, each in vars(value).items()})
        return value

    return cast(T, filled(record))


def function(formula: Callable[P, T]) -> Callable[P, T]:
    """Its parameters are the expressions among its arguments. A constant is one only if it is an argument by itself."""

    @wraps(formula)
    def call(*args: P.args, **options: P.kwargs) -> T:
        returned = formula(*args, **options)
        if not _makes_calls.get():
            return returned
        given = (*args, *options.values())
        arguments = {each for each in expressions(given, with_globals=True) if each.op != "constant"}
        # An axis of a vector that was just put together is the float that went into it.
        arguments |= {axis for each in arguments if each.op == "vector" for axis in each.args if axis.op != "constant"}
        arguments |= {each for each in given if isinstance(each, Expr)}
        return rebuilt(returned, as_call(formula.__name__.strip("_"), expressions(returned), arguments))

    return call


def repeated(count: int, step: Callable[..., Sequence[Expr]], state: Sequence[Expr], given: object) -> list[Expr]:
    """The state after so many steps, which derivatives treat as constant. It is a call even in a flat graph.

    `step` takes `given`, a record of what stays the same, and then the state.
    """
    marks = [alias(each, (step, number)) for number, each in enumerate(state)]
    arguments = {each for each in expressions(given, with_globals=True) if each.op != "constant"}
    return called_with(step.__name__.strip("_"), step(given, *marks), arguments, {each: each for each in marks}, count)


def makes_calls() -> bool:
    return _makes_calls.get()


@contextmanager
def with_calls() -> Iterator[None]:
    token = _makes_calls.set(True)
    try:
        yield
    finally:
        _makes_calls.reset(token)


@cache
def _substituted(called: Function, replace: Callable[[Expr], Expr]) -> Function:
    parameters = tuple(map(replace, called.parameters))
    return _interned(called.name, parameters, tuple(substitute_throughout(called.results, replace)), called.repeats)


def substitute_throughout(outputs: Sequence[Expr], replace: Callable[[Expr], Expr]) -> list[Expr]:
    """`substitute`, within the functions that are called as well. Each is rebuilt once for any one `replace`."""

    def within(expr: Expr) -> Expr:
        is_call = expr.op == "call"
        return node("call", expr.kind, expr.args, _substituted(callee(expr), replace)) if is_call else replace(expr)

    return substitute(outputs, within)


def rewritten(record: T, *replacements: Callable[[Expr], Expr]) -> T:
    """A dataclass of expressions, after `substitute_throughout` with each replacement in turn."""
    new = expressions(record)
    for replace in replacements:
        new = substitute_throughout(new, replace)
    return rebuilt(record, new)


def inlined(outputs: Sequence[Expr], is_wanted: Callable[[Function], bool] = lambda _: True) -> list[Expr]:
    """With the body of each wanted function in place of its calls. Loops stay as they are."""

    def inline(expr: Expr) -> Expr:
        if expr.op != "result" or (called := callee(expr.args[0])).repeats is None or not is_wanted(called):
            return expr
        arguments = list(expr.args[0].args)
        for _ in range(called.repeats - 1):
            arguments[: len(called.results)] = with_arguments(inlined(called.results, is_wanted), arguments)
        return with_arguments(inlined([called.results[expr.number]], is_wanted), arguments)[0]

    return substitute(outputs, inline)


@cache
def _closure(called: Function) -> tuple[Function, tuple[Expr, ...]]:
    results = closed(called.results)
    inputs = [each for each in in_order(results) if each.op == "input"]
    added = {each: parameter(number, each.kind) for number, each in enumerate(inputs, len(called.parameters))}
    results = substitute(results, lambda each: added.get(each, each))
    return _interned(called.name, (*called.parameters, *added.values()), tuple(results), called.repeats), tuple(inputs)


def closed(outputs: Sequence[Expr]) -> list[Expr]:
    """The final form for a back end that makes calls: functions take the inputs that they read as parameters.

    Marks that only derivatives and bounds need are dropped. Functions that differ only in these ways become one.
    """

    def close(expr: Expr) -> Expr:
        if expr.op == "call":
            called, inputs = _closure(callee(expr))
            return node("call", expr.kind, (*expr.args, *inputs), called)
        return expr.args[0] if expr.op in ("alias", "held", "assume", "monotonic") else expr

    return substitute(outputs, close)
