"""A particle's size and colour, and how much of it each point covers."""

from ..expr import Expr, lift, lookup, maximum, mix, saturate, select
from .birth import Birth
from .inputs import Settings, sampled
from .motion import Life


def _smooth(x: Expr) -> Expr:
    x = saturate(x)
    return x * x * (3 - x * 2)


def fade(eased: Expr, in_until: Expr, out_from: Expr) -> Expr:
    """Rises smoothly from 0, holds at 1 and falls smoothly. The fall ends at 1.01, so that `out_from` may be 1."""
    x = saturate(eased)
    return select(x < in_until, _smooth(x / in_until), 1) * _smooth((1.01 - x) / (1.01 - out_from))


def size(layer: Settings, birth: Birth, life: Life) -> Expr:
    width = birth.between("size", *layer.size) * birth.emitter("size") * birth.scale
    if layer.use_size_fade:
        width *= fade(life.eased, *layer.size_fade)
    if layer.use_size_curve:
        width *= maximum(sampled("size_curve", life.progress).x, 0)
    return width


def color(layer: Settings, birth: Birth, life: Life) -> Expr:
    rgb = lookup("colors", birth.random("color") * layer.colors)
    if layer.use_end_colors:
        rgb = mix(rgb, lookup("end_colors", birth.random("end_color") * layer.end_colors), saturate(life.eased))
    if layer.use_color_ramp:
        rgb *= sampled("color_ramp", life.progress)
    return rgb * birth.emitter("tint") * layer.intensity


def alpha(layer: Settings, birth: Birth, life: Life) -> Expr:
    opacity = layer.alpha * birth.emitter("alpha")
    if layer.use_alpha_fade:
        opacity *= fade(life.eased, *layer.alpha_fade)
    if layer.use_alpha_curve:
        opacity *= sampled("alpha_curve", life.progress).x
    if layer.use_color_ramp:
        opacity *= sampled("ramp_alpha", life.progress).x
    return saturate(opacity)


def coverage(appearance: str, u: Expr, v: Expr) -> Expr:
    """The factor on alpha at a point of the particle's surface, apart from any texture."""
    radius_squared = ((u - 0.5) ** 2 + (v - 0.5) ** 2) * 4
    if appearance == "DISC":
        return select(radius_squared < 1, 1, 0)
    if appearance == "GLOW":
        return maximum(1 - radius_squared, 0) ** 2 / (1 + radius_squared * 12)
    return lift(1)
