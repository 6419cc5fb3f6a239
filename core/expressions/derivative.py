"""Differentiates expressions, so that a force states its displacement and its velocity follows."""

from functools import cache

from .expr import Expr, Kind, component, cos, cross, dot, in_order, lift, select, sin, substitute, vector
from .functions import Function, as_call, parameter


def derivative(output: Expr, with_respect_to: Expr) -> Expr:
    """The rate of change of `output`, holding fixed all that is not computed from `with_respect_to`."""
    return _rate(output, {}, with_respect_to)


def _rate(output: Expr, known: dict[Expr, Expr], variable: Expr | None) -> Expr:
    rates = known | ({} if variable is None else {variable: lift(1)})
    for expr in in_order([output]):
        if expr in rates or expr.op == "call" or expr.kind not in (Kind.FLOAT, Kind.VECTOR):
            continue
        if expr.op == "result":
            rate = _through_call(expr, rates, variable)
        elif any(arg in rates for arg in expr.args):
            rate = _chain_rule(expr, [rates.get(arg, lift(0, arg.kind)) for arg in expr.args])
        else:
            continue
        if rate is not lift(0, rate.kind):
            rates[expr] = rate if rate.kind is expr.kind else vector(rate, rate, rate)
    return rates.get(output, lift(0, output.kind))


def _through_call(result: Expr, rates: dict[Expr, Expr], variable: Expr | None) -> Expr:
    (call,) = result.args
    changing = tuple(number for number, arg in enumerate(call.args) if arg in rates)
    rate = _result_rate(call.detail, result.detail, changing, variable if variable in call.detail.contents else None)
    arguments = [*call.args, *(rates[call.args[number]] for number in changing)]
    return substitute([rate], lambda each: arguments[each.detail] if each.op == "parameter" else each)[0]


@cache
def _result_rate(called: Function, result: int, changing: tuple[int, ...], variable: Expr | None) -> Expr:
    """In terms of the function's parameters, followed by one for the rate of each that is changing."""
    own = called.parameters
    rates = {own[number]: parameter(place, own[number].kind) for place, number in enumerate(changing, len(own))}
    rate = _rate(called.results[result], rates, variable)
    return as_call(f"{called.name} rate", [rate], {*own, *rates.values()})[0]


def _chain_rule(expr: Expr, rates: list[Expr]) -> Expr:
    a, b = expr.args[0], expr.args[-1]
    da, db = rates[0], rates[-1]
    match expr.op:
        case "add":
            return da + db
        case "subtract":
            return da - db
        case "multiply":
            return da * b + a * db
        case "divide":
            return (da - expr * db) / b
        case "minimum":
            return select(b < a, db, da)
        case "maximum":
            return select(a < b, db, da)
        case "sqrt":
            return da / (2 * expr)
        case "exp":
            return da * expr
        case "log":
            return da / a
        case "alias":
            return da
        case "sin":
            return da * cos(a)
        case "cos":
            return -da * sin(a)
        case "dot":
            return dot(da, b) + dot(a, db)
        case "cross":
            return cross(da, b) + cross(a, db)
        case "vector":
            return vector(*rates)
        case "component":
            return component(da, expr.detail)
        case "select":
            return select(a, rates[1], rates[2])
        case "floor" | "lookup" | "held":
            return lift(0, expr.kind)
    raise NotImplementedError(f"No derivative for {expr.op}")
