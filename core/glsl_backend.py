"""Writes expressions as GLSL statements. Only numbers and names from our own source reach the text."""

from collections.abc import Callable, Mapping

from . import hashing
from .expr import Expr, Kind, in_order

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


def statements(outputs: Mapping[str, Expr], supply: Callable[[Expr], str], tables: Mapping[str, int]) -> str:
    """Assigns each expression to the GLSL variable that it is listed under.

    `supply` gives an input's GLSL. A look-up calls `table_row(table, row)`, with the table's number from `tables`.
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
                text = f"table_row({tables[expr.detail]}, int({args[0]}))"
            case op:
                text = _TEMPLATES[op].format(*args)
        names[expr] = f"v{len(names)}"
        lines.append(f"  {expr.kind.value} {names[expr]} = {text};")
    lines += [f"  {target} = {names[expr]};" for target, expr in outputs.items()]
    return "\n".join(lines)
