"""Writes expressions as GLSL statements. Only numbers and names from our own source reach the text."""

from collections.abc import Callable, Mapping

from . import hashing
from .expr import Expr, Kind, in_order, variable

_ROUNDS = "".join(f"  x = (x ^ (x >> {shift}u)) * {factor}u;\n" for shift, factor in hashing.ROUNDS)
PRELUDE = f"uint scramble(uint x)\n{{\n{_ROUNDS}  return x;\n}}\n"

_TEMPLATES = {
    "add": "{} + {}",
    "subtract": "{} - {}",
    "multiply": "{} * {}",
    "divide": "{} / {}",
    "quotient": "{} / {}",
    "minimum": "min({}, {})",
    "maximum": "max({}, {})",
    "floor": "floor({})",
    "sqrt": "sqrt({})",
    "exp": "exp({})",
    "log": "log({})",
    "both": "{} && {}",
    "alias": "{}",
    "held": "{}",
    "to_int": "uint(int({}))",
    "sin": "sin({})",
    "cos": "cos({})",
    "less": "{} < {}",
    "select": "{} ? {} : {}",
    "vector": "vec3({}, {}, {})",
    "dot": "dot({}, {})",
    "cross": "cross({}, {})",
    "to_float": "float(int({}))",
    "scramble": "scramble({})",
    "fraction": "float(int({} >> 8u)) * (1.0 / 16777216.0)",
}


def table_extent(name: str) -> Expr:
    """The first and the last row of a table, among all the tables laid end to end."""
    return variable("table", name, Kind.VECTOR)


def statements(outputs: Mapping[str, Expr], supply: Callable[[Expr], str]) -> str:
    """Assigns each expression to the GLSL variable that it is listed under.

    `supply` gives an input's GLSL. A look-up calls `table_row(extent, row)`, with the input `table_extent(name)`.
    """
    names: dict[Expr, str] = {}
    lines = []
    for expr in in_order(outputs.values()):
        args = [names[arg] for arg in expr.args]
        match expr.op:
            case "constant":
                text = f"{expr.detail}u" if expr.kind is Kind.INT else f"{expr.kind.value}({expr.detail!r})"
            case "input":
                text = supply(expr)
            case "component":
                text = f"{args[0]}.{'xyz'[expr.detail]}"
            case "lookup":
                text = f"table_row({supply(table_extent(expr.detail))}, int({args[0]}))"
            case op:
                text = _TEMPLATES[op].format(*args)
        names[expr] = f"v{len(names)}"
        lines.append(f"  {expr.kind.value} {names[expr]} = {text};")
    lines += [f"  {target} = {names[expr]};" for target, expr in outputs.items()]
    return "\n".join(lines)
