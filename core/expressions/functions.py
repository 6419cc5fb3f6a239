"""Calls in an expression graph, for a back end that pays for every operation that it writes out.

A law function marked `@function` normally builds its expressions in place. Within `with_calls()` it gives the results
of one call instead. Calls with equal bodies share one `Function`, whichever layer makes them.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, is_dataclass
from functools import cache, cached_property, wraps
from typing import ParamSpec, TypeVar, cast

from .expr import TRUE, Expr, Kind, in_order, node, substitute

P = ParamSpec("P")
T = TypeVar("T")

_makes_calls = ContextVar("makes_calls", default=False)


@dataclass(frozen=True, eq=False)
class Function:
    """Its results are expressions of its parameters. They may also read inputs and tables directly."""

    name: str
    parameters: tuple[Expr, ...]
    results: tuple[Expr, ...]

    @cached_property
    def contents(self) -> frozenset[Expr]:
        return contents(self.results)


_interned = cache(Function)


def contents(outputs: Sequence[Expr]) -> frozenset[Expr]:
    """Everything that the outputs depend on, with the bodies of the functions that they call."""
    used = in_order(outputs)
    return frozenset(used).union(*(each.detail.contents for each in used if each.op == "call"))


def parameter(number: int, kind: Kind) -> Expr:
    return node("parameter", kind, detail=number)


def _is_fixed(expr: Expr) -> bool:
    return expr.op == "constant" or expr is TRUE


def as_call(name: str, outputs: Sequence[Expr], arguments: Collection[Expr]) -> list[Expr]:
    """The same outputs, as the results of a function of those `arguments` that they depend on."""
    computed = list(dict.fromkeys(each for each in outputs if each not in arguments and not _is_fixed(each)))
    body: dict[Expr, Expr] = {}
    taken: list[Expr] = []
    for expr in in_order(computed, stop_at=arguments):
        if expr in arguments:
            body[expr] = parameter(len(taken), expr.kind)
            taken.append(expr)
        else:
            body[expr] = node(expr.op, expr.kind, tuple([body[arg] for arg in expr.args]), expr.detail)
    called = _interned(name, tuple(body[each] for each in taken), tuple(body[each] for each in computed))
    call = node("call", Kind.FLOAT, tuple(taken), called)
    results = {each: node("result", each.kind, (call,), number) for number, each in enumerate(computed)}
    return [results.get(each, each) for each in outputs]


def _expressions(value: object) -> list[Expr]:
    """Those in a tuple, list, dict or dataclass, at any depth."""
    if isinstance(value, Expr):
        return [value]
    members = vars(value) if is_dataclass(value) else value
    members = list(members.values()) if isinstance(members, dict) else members
    return [each for member in members for each in _expressions(member)] if isinstance(members, tuple | list) else []


def _replaced(value: object, new: dict[Expr, Expr]) -> object:
    if isinstance(value, Expr):
        return new[value]
    if isinstance(value, tuple | list):
        return type(value)(_replaced(each, new) for each in value)
    if isinstance(value, dict):
        return {name: _replaced(each, new) for name, each in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return type(value)(**{name: _replaced(each, new) for name, each in vars(value).items()})
    return value


def function(formula: Callable[P, T]) -> Callable[P, T]:
    """Its parameters are the expressions among its arguments. A constant is one only if it is an argument by itself."""

    @wraps(formula)
    def call(*args: P.args, **options: P.kwargs) -> T:
        returned = formula(*args, **options)
        if not _makes_calls.get():
            return returned
        given = (*args, *options.values())
        arguments = {each for each in _expressions(given) if not _is_fixed(each)}
        arguments |= {each for each in given if isinstance(each, Expr)}
        outputs = _expressions(returned)
        results = as_call(formula.__name__.strip("_"), outputs, arguments)
        return cast(T, _replaced(returned, dict(zip(outputs, results, strict=True))))

    return call


@contextmanager
def with_calls() -> Iterator[None]:
    token = _makes_calls.set(True)
    try:
        yield
    finally:
        _makes_calls.reset(token)


@cache
def _substituted(called: Function, replace: Callable[[Expr], Expr]) -> Function:
    return _interned(called.name, called.parameters, tuple(substitute_throughout(called.results, replace)))


def substitute_throughout(outputs: Sequence[Expr], replace: Callable[[Expr], Expr]) -> list[Expr]:
    """`substitute`, within the functions that are called as well. Each is rebuilt once for any one `replace`."""

    def within(expr: Expr) -> Expr:
        is_call = expr.op == "call"
        return node("call", expr.kind, expr.args, _substituted(expr.detail, replace)) if is_call else replace(expr)

    return substitute(outputs, within)
