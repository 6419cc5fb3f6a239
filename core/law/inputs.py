"""What the law is given, besides its span: a layer's settings and the view. Each back end supplies these by name."""

from dataclasses import dataclass
from typing import Any

from ..expressions.expr import Expr, Kind, floor, lookup, minimum, mix, normalize, saturate, variable
from ..expressions.functions import function
from ..model.curves import CURVE_SAMPLES
from ..model.layer import Layer
from ..model.lineage import Switches
from ..model.settings import XYZ, Number, declared


class Settings:
    """A layer as the law sees it.

    A checkbox or a menu is its plain value, a number or a vector is an expression, a range is a pair of expressions,
    and a palette is its number of colours.
    """

    def __init__(self, switches: Switches, generation: int) -> None:
        self.__dict__.update(switches)
        self.generation = generation

    def __getattr__(self, name: str) -> Any:
        setting, _ = declared(Layer)[name]
        parts = setting.components if isinstance(setting, Number) else ()
        name = f"{self.generation}.{name}"
        if parts == XYZ:
            return variable("layer", name, Kind.VECTOR)
        if parts:
            return tuple(variable("layer", f"{name}.{index}") for index in range(len(parts)))
        return variable("layer", name)

    is_ribbon = Layer.is_ribbon

    def integer(self, name: str) -> Expr:
        return variable("layer", f"{self.generation}.{name}", Kind.INT)

    def row(self, table: str, row: Expr) -> Expr:
        return lookup(f"{self.generation}.{table}", row)

    @function
    def sampled(self, table: str, progress: Expr) -> Expr:
        """A curve's or a ramp's value, between its two nearest samples."""
        place = saturate(progress) * (CURVE_SAMPLES - 1)
        row = minimum(floor(place), CURVE_SAMPLES - 2)
        return mix(self.row(table, row), self.row(table, row + 1), place - row)


@dataclass(frozen=True)
class View:
    eye: Expr
    back: Expr  # the view's Z axis
    up: Expr
    perspective: Expr  # 1 or 0

    @function
    def toward(self, position: Expr) -> Expr:
        """The direction from a point to whoever sees it."""
        return normalize(mix(self.back, self.eye - position, self.perspective))


VIEW = View(
    variable("view", "eye", Kind.VECTOR),
    variable("view", "back", Kind.VECTOR),
    variable("view", "up", Kind.VECTOR),
    variable("view", "perspective"),
)
