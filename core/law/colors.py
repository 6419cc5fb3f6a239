"""Products and changes of colours that come out the same in any working space."""

from ..expressions.expr import Expr, dot, maximum, minimum, vector
from ..expressions.functions import function
from ..model.working_space import Rows, WorkingSpace


def _transformed(rows: Rows, color: Expr) -> Expr:
    return vector(*(dot(color, vector(*row)) for row in rows))


def to_rec709(color: Expr, space: WorkingSpace | None) -> Expr:
    return _transformed(space.to_rec709, color) if space else color


def from_rec709(color: Expr, space: WorkingSpace | None) -> Expr:
    """A product of colours outside Rec.709 can lie outside the working space too, and light is never negative."""
    if space is None:
        return color
    return vector(*(maximum(dot(color, vector(*row)), 0) for row in space.from_rec709))


def product(a: Expr, b: Expr, space: WorkingSpace | None) -> Expr:
    """Both colours and the result are in the working space."""
    return from_rec709(to_rec709(a, space) * to_rec709(b, space), space)


def value_of(color: Expr) -> Expr:
    """Its largest channel."""
    return maximum(maximum(color.x, color.y), color.z)


@function
def _recolored(color: Expr, hue: Expr) -> Expr:
    high, low, amount = value_of(color), minimum(minimum(color.x, color.y), color.z), value_of(hue)
    moved = color * (1 - amount) + hue * (high - low) + low * amount
    return moved * (high / maximum(value_of(moved), 1e-20))


def recolored(color: Expr, hue: Expr, space: WorkingSpace | None) -> Expr:
    """Swaps the hue for that of `LiveControls.recolor`. The white in a colour stays, and so does its value."""
    return from_rec709(_recolored(to_rec709(color, space), hue), space)
