"""The light on a Lit layer in the viewport's preview."""

from ..expressions.expr import Expr, dot, maximum, select, vector
from .pixel import Pixel, Style


def under_preview_light(style: Style[Expr, Expr], pixel: Pixel, normal: Expr) -> Expr:
    """The colour where there are no lamps to go by. `normal` is in the view's axes, and thin things have none."""
    by_normal = 0.25 + maximum(dot(normal, vector(-0.36, 0.48, 0.8)), 0) * 0.75
    return pixel.emission + (pixel.diffuse + pixel.translucent) * select(style.translucent > 0, 0.8, by_normal)
