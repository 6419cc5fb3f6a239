"""An object's matrix, in the law."""

from dataclasses import dataclass

from ..expressions.expr import Expr, absolute, cross, dot, normalize, select, vector
from ..expressions.functions import function
from .birth import Axes, transform


@dataclass(frozen=True)
class Pose:
    axes: Axes
    origin: Expr

    def to_world(self, point: Expr) -> Expr:
        return self.origin + transform(self.axes, point)

    @function
    def _duals(self) -> Axes:
        """The rows of the inverse."""
        x, y, z = self.axes
        volume = dot(x, cross(y, z))
        inverse = 1 / select(absolute(volume) < 1e-30, 1e-30, volume)
        return cross(y, z) * inverse, cross(z, x) * inverse, cross(x, y) * inverse

    @function
    def to_own(self, point: Expr) -> Expr:
        return vector(*(dot(each, point - self.origin) for each in self._duals()))

    def normal_to_world(self, normal: Expr) -> Expr:
        return normalize(transform(self._duals(), normal))
