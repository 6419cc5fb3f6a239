"""A particle's size, colour, alpha and flipbook tile."""

import math

from ..expressions.expr import Expr, floor, length, lift, maximum, minimum, mix, saturate, select, sin, smooth
from ..expressions.functions import function
from . import sources
from .colors import from_rec709, recolored, to_rec709
from .inputs import LIVE, VIEW
from .motion import Motion


@function
def fade(eased: Expr, in_until: Expr, out_from: Expr) -> Expr:
    """Rises smoothly from 0, holds at 1 and falls smoothly. The fall ends at 1.01, so that `out_from` may be 1."""
    x = saturate(eased)
    return select(x < in_until, smooth(x / in_until), 1) * smooth((1.01 - x) / (1.01 - out_from))


def _how_far(value: Expr, low: Expr, high: Expr) -> Expr:
    """How far a value is from `low` to `high`. With no gap between them, it is a step."""
    return (value - low) / select((high - low) ** 2 < 1e-12, 1e-6, high - low)


def _by_speed(p: Motion, speeds: tuple[Expr, Expr]) -> Expr:
    return _how_far(length(p.flight.velocity) / p.birth.scale, *speeds)


def born_size(p: Motion) -> Expr:
    return p.birth.between("size", *p.layer.size) * p.birth.emitter.size


@function
def size(p: Motion) -> Expr:
    layer, width = p.layer, born_size(p) * p.birth.scale
    if layer.use_size_fade:
        width *= fade(p.life.eased, *layer.size_fade)
    if layer.use_size_curve:
        width *= maximum(layer.size_curve.at(p.life.progress), 0)
    if layer.use_size_by_speed:
        width *= maximum(layer.speed_size_curve.at(_by_speed(p, layer.size_speeds)), 0)
    return width


@function
def hue(p: Motion) -> Expr:
    """The colour before the intensity. It is in the working space, as the emitter's tint is."""
    layer = p.layer
    rgb = layer.colors.pick(p.birth.random("color"))
    if layer.use_end_colors:
        rgb = mix(rgb, layer.end_colors.pick(p.birth.random("end_color")), saturate(p.life.eased))
    if layer.use_surface_color and layer.uses.source:
        rgb *= sources.color(layer, p.birth)
    if layer.use_color_ramp:
        rgb *= layer.color_ramp.at(p.life.progress)
    if layer.use_color_by_speed:
        rgb *= layer.speed_ramp.at(_by_speed(p, layer.color_speeds))
    return from_rec709(rgb * to_rec709(p.birth.emitter.tint, layer.working_space), layer.working_space)


@function
def color(p: Motion) -> Expr:
    return hue(p) * p.layer.intensity


@function
def alpha(p: Motion, twinkling: bool = True) -> Expr:
    layer, opacity = p.layer, p.layer.alpha * p.birth.emitter.alpha
    if layer.use_alpha_fade:
        opacity *= fade(p.life.eased, *layer.alpha_fade)
    if layer.use_alpha_curve:
        opacity *= layer.alpha_curve.at(p.life.progress)
    if layer.use_color_ramp:
        opacity *= layer.color_ramp.alpha.at(p.life.progress)
    if layer.use_color_by_speed:
        opacity *= layer.speed_ramp.alpha.at(_by_speed(p, layer.color_speeds))
    if layer.use_twinkle and twinkling:
        turns = p.birth.between("twinkle", *layer.twinkle_rate) * p.birth.age + p.birth.random("twinkle.phase")
        opacity *= 1 - layer.twinkle * (0.5 + sin(turns * math.tau) * 0.5)
    return saturate(opacity)


def live(p: Motion, rgb: Expr, opacity: Expr) -> tuple[Expr, Expr]:
    """A particle's colour and alpha under its emitter's live controls."""
    return recolored(rgb, LIVE.recolor, p.layer.working_space) * LIVE.brightness, opacity * saturate(LIVE.opacity)


@function
def near_camera(p: Motion, position: Expr) -> Expr:
    """The factor on alpha that depends on the view."""
    return smooth(_how_far(length(position - VIEW.eye), *p.layer.camera_fade)) if p.layer.use_camera_fade else lift(1)


@function
def tile(p: Motion) -> Expr:
    """The flipbook's tile. The fraction is how much of the next one shows, which after the last is the first."""
    layer = p.layer
    if not layer.use_flipbook:
        return lift(0)
    anywhere = floor(p.birth.random("tile") * layer.tile_count)
    if layer.flipbook_mode == "RANDOM":
        return anywhere
    if layer.flipbook_mode == "LIFE":
        place = minimum(saturate(p.life.progress) * layer.tile_count + 1e-4, layer.tile_count - 1)
    else:
        place = p.life.clock * layer.flipbook_rate + 1e-4 + (anywhere if layer.flipbook_mode == "RANDOM_RATE" else 0)
        place -= floor(place / layer.tile_count) * layer.tile_count
    return place if layer.use_tile_blend else floor(place)
