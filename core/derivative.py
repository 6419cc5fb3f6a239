"""Differentiates expressions, so that a force states its displacement and its velocity follows."""

from .expr import Expr, Kind, component, cos, cross, dot, in_order, lift, select, sin, vector


def derivative(output: Expr, with_respect_to: Expr) -> Expr:
    """The rate of change of `output`, holding fixed all that is not computed from `with_respect_to`."""
    rates = {with_respect_to: lift(1)}
    for expr in in_order([output]):
        if expr not in rates and expr.kind in (Kind.FLOAT, Kind.VECTOR) and any(arg in rates for arg in expr.args):
            rate = _chain_rule(expr, [rates.get(arg, lift(0, arg.kind)) for arg in expr.args])
            if rate is not lift(0, rate.kind):
                rates[expr] = rate if rate.kind is expr.kind else vector(rate, rate, rate)
    return rates.get(output, lift(0, output.kind))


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
