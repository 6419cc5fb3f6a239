"""The segments of a beam: one particle, drawn as a band from its start to its emitter's target."""

from dataclasses import dataclass, replace

from ..expressions.expr import (
    Expr,
    dot,
    floor,
    length,
    lift,
    maximum,
    mix,
    normalize,
    scramble,
    select,
    to_float,
    to_int,
    vector,
)
from ..expressions.functions import function
from ..expressions.hashing import GOLDEN
from . import look, objects, shapes, targets
from .birth import Birth
from .colors import from_rec709, product
from .family import Layers, formula
from .inputs import INDEX, NUMBER
from .motion import Motion
from .sprites import Sprite, seen
from .strips import pinned, segment_of, tiled

_OCTAVES = 4


@dataclass(frozen=True)
class _Strand:
    """The beam itself, or a branch."""

    start: Expr
    end: Expr
    sag: Expr
    noise: Expr
    bends: Expr
    dice: Birth  # gives the random values of this strike


def _salted(birth: Birth, number: Expr) -> Birth:
    return replace(birth, identity=scramble(birth.identity + to_int(number + 1) * GOLDEN))


@function
def _bend(dice: Birth, knot: Expr, knots: Expr) -> Expr:
    """The first and the last are zero, which pins the ends."""
    offset = _salted(dice, knot).between("bend", vector(-1, -1, -1), vector(1, 1, 1))
    return offset * select((knot > 0.5) & (knot < knots - 0.5), 1, 0)


@function
def _octave(dice: Birth, knots: Expr, along: Expr) -> Expr:
    knot, own = floor(along * knots), _salted(dice, knots)
    return mix(_bend(own, knot, knots), _bend(own, knot + 1, knots), along * knots - knot)


@function
def _point(strand: _Strand, along: Expr) -> Expr:
    """Its noise is straight between knots, as a spark's path is, and each octave has twice as many."""
    way, noise = normalize(strand.end - strand.start), vector(0, 0, 0)
    for octave in range(_OCTAVES):
        noise += _octave(strand.dice, floor(strand.bends + 1.5) * 2**octave, along) * 0.55**octave
    aside = (noise - way * dot(noise, way)) * strand.noise
    return mix(strand.start, strand.end, along) + aside - shapes.UP * (strand.sag * 4 * along * (1 - along))


def _trunk(p: Motion) -> _Strand:
    layer, birth, start = p.layer, p.birth, shapes.start_position(p.layer, p.birth)
    end = start + birth.axes[2] * layer.beam_length
    if form := layer.uses.target:
        end = targets.aim(layer, birth, objects.present_frame(layer, form, birth))
    dice = _salted(birth, floor(birth.age * layer.strike_rate + 0.0123))
    return _Strand(start, end, layer.beam_sag * birth.scale, layer.beam_noise * birth.scale, layer.beam_bends, dice)


def _strand(p: Motion, number: Expr) -> tuple[_Strand, Expr, Expr]:
    """With how far along the beam it starts, and its length as a part of the beam's. Number 0 is the beam."""
    layer, trunk, is_branch = p.layer, _trunk(p), number > 0.5
    dice, way = _salted(trunk.dice, number + 2**20), trunk.end - trunk.start
    root = floor(dice.between("root", lift(0.1), lift(0.8)) * layer.beam_segments) / layer.beam_segments
    share = layer.branch_length * dice.between("reach", lift(0.4), lift(1))
    root, share = select(is_branch, root, 0), select(is_branch, share, 1)
    start, heading = _point(trunk, root), normalize(normalize(way) + shapes.in_ball(dice, "branch") * 1.1)
    end = select(is_branch, start + heading * (length(way) * share), trunk.end)
    own = replace(trunk.dice, identity=trunk.dice.identity + to_int(number))
    return _Strand(start, end, select(is_branch, 0, trunk.sag), trunk.noise * share, trunk.bends, own), root, share


def beam(layers: Layers, animated: bool) -> Sprite:
    segments = layers[0].beam_segments
    count = to_int(segments * (layers[0].branches + 1))
    p = formula(layers, animated, INDEX.expr // count, NUMBER.expr // count)
    layer, place = p.layer, to_float(INDEX.expr - INDEX.expr // count * count)
    number = floor((place + 0.5) / segments)
    segment, (strand, root, share) = place - number * segments, _strand(p, number)

    own = [maximum(segment + step, 0) / segments for step in (1, 0, -1)]  # along its strand
    along = [root + each * share for each in own[:2]]
    widths = [look.size(p) * select(number > 0.5, (1 - each) * 0.6, 1) for each in own[:2]]
    if layer.use_beam_curve:
        widths = [width * maximum(layer.beam_curve.at(each), 0) for width, each in zip(widths, along, strict=True)]
    center, axes = segment_of([_point(strand, each) for each in own], widths, segment > 0.5)
    v_range, middle = (along[1], along[0]), (along[0] + along[1]) * 0.5
    if layer.uv_mode == "TILE":
        whole = length(_trunk(p).end - _trunk(p).start) / p.birth.scale
        v_range = tiled(p, along[1] * whole, along[0] * whole)
    alpha = look.alpha(p) * (layer.beam_ramp.alpha.at(middle) if layer.use_beam_ramp else 1)
    sprite = pinned(seen(p, p.flight.alive, center, axes, alpha, v_range))
    if not layer.use_beam_ramp:
        return sprite
    tint = from_rec709(layer.beam_ramp.at(middle), layer.working_space)
    return replace(sprite, color=product(sprite.color, tint, layer.working_space))
