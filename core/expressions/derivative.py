"""Differentiates expressions, so that a force states its displacement and its velocity follows."""

from functools import cache

from .expr import Expr, Kind, in_order, lift, vector
from .functions import Function, as_call, callee, parameter, with_arguments
from .operations import operation


def derivative(output: Expr, with_respect_to: Expr) -> Expr:
    """The rate of change of `output`, holding fixed all that is not computed from `with_respect_to`."""
    return _rate(output, {}, with_respect_to)


def _rate(output: Expr, known: dict[Expr, Expr], variable: Expr | None) -> Expr:
    rates = known | ({} if variable is None else {variable: lift(1)})
    for expr in in_order([output]):
        if expr in rates or expr.op == "call" or expr.kind not in (Kind.FLOAT, Kind.VECTOR):
            continue
        if expr.op == "result" and callee(expr.args[0]).repeats != 1:
            continue
        if expr.op == "result":
            rate = _through_call(expr, rates, variable)
        elif any(arg in rates for arg in expr.args):
            rate = operation(expr).rate(expr, *expr.args, *(rates.get(arg, lift(0, arg.kind)) for arg in expr.args))
        else:
            continue
        if rate is not lift(0, rate.kind):
            rates[expr] = rate if rate.kind is expr.kind else vector(rate, rate, rate)
    return rates.get(output, lift(0, output.kind))


def _through_call(result: Expr, rates: dict[Expr, Expr], variable: Expr | None) -> Expr:
    (call,) = result.args
    called, changing = callee(call), tuple(number for number, arg in enumerate(call.args) if arg in rates)
    rate = _result_rate(called, result.number, changing, variable if variable in called.contents else None)
    return with_arguments([rate], [*call.args, *(rates[call.args[number]] for number in changing)])[0]


@cache
def _result_rate(called: Function, result: int, changing: tuple[int, ...], variable: Expr | None) -> Expr:
    """In terms of the function's parameters, followed by one for the rate of each that is changing."""
    own = called.parameters
    rates = {own[number]: parameter(place, own[number].kind) for place, number in enumerate(changing, len(own))}
    rate = _rate(called.results[result], rates, variable)
    return as_call(f"{called.name} rate", [rate], {*own, *rates.values()})[0]
