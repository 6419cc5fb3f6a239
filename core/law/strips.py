"""The segments of trails, ribbons and blade trails."""

from dataclasses import replace
from itertools import pairwise

from ..expressions.expr import (
    Expr,
    Kind,
    absolute,
    dot,
    floor,
    length,
    lift,
    maximum,
    minimum,
    select,
    to_float,
    to_int,
)
from ..expressions.functions import function
from ..history.track import POSE_CHANNELS
from . import look
from .birth import Axes, born, transform
from .family import Layers, formula, needed_age
from .inputs import INDEX, INTERVAL, LINKS, MOST_BEHIND, NUMBER, SINCE_PLAY, SWEPT, SWEPT_PACE, ChannelInput
from .layer_inputs import LayerInputs
from .motion import Motion
from .orientation import across
from .replay import Replay, replay, with_record
from .sprites import Sprite, seen

_CHORDS = 4  # by which the length of a trail is measured


def tiled(p: Motion, rear: Expr, front: Expr) -> tuple[Expr, Expr]:
    """A segment's range of V, from the meters at the emitter's scale to its ends. Whole tiles are dropped."""
    rear, front = (each / p.layer.tile_length for each in (rear, front))
    return rear - floor(rear), front - floor(rear)


@function
def segment_of(points: list[Expr], widths: list[Expr], has_third: Expr) -> tuple[Expr, Axes]:
    """The quad from the second point to the first. The third gives its rear the direction that the next quad has."""
    front, rear, third = points
    along, behind = front - rear, rear - third
    behind = select(has_third & (dot(behind, behind) > 1e-12), behind, along)
    front_edge, rear_edge = across(along, front) * widths[0], across(behind, rear) * widths[1]
    return (front + rear) * 0.5, ((front_edge + rear_edge) * 0.5, along, front_edge - rear_edge)


@function
def _along_trail(layer: LayerInputs, age: Expr, segment: Expr) -> tuple[list[Expr], list[Expr]]:
    """For a segment's ends and the next one's rear: how far down the trail each is, and the particle's age there."""
    places = [(to_float(segment) + step) / layer.trail_segments for step in range(3)]
    return places, [maximum(age - place * layer.trail_length, 0) for place in places]


def _within_trail(layer: LayerInputs, index: Expr, extra: int = 0) -> tuple[Expr, Expr]:
    """The number of its particle, and its own among that one's segments and so many more."""
    count = to_int(layer.trail_segments) + extra
    return index // count, index - index // count * count


def _joints(layers: Layers, animated: bool) -> Replay:
    (index, joint), (number, _) = (_within_trail(layers[0], each.expr, 1) for each in (INDEX, NUMBER))
    p = formula(layers, animated, index, number)
    return replay(p, needed_age(p, _along_trail(p.layer, p.birth.age, joint)[1][0]), "trail", 0, has_trail=True)


def trail(layers: Layers, animated: bool) -> Sprite:
    """Counted from the head. The trail tapers, and reaches back no further than the birth."""
    (index, segment), (number, _) = (_within_trail(layers[0], each.expr) for each in (INDEX, NUMBER))
    p = formula(layers, animated, index, number)
    places, ages = _along_trail(p.layer, p.birth.age, segment)
    layer, free, head = p.layer, p, number * (to_int(p.layer.trail_segments) + 1)
    records = _joints(layers, animated) if layer.is_replayed else None

    def position(joint: Expr, age: Expr) -> Expr:
        if records is None:
            return free.aged(age).flight.position
        return with_record(free.aged(age), records, head + to_int(minimum(joint, layer.trail_segments))).flight.position

    def from_head(last: Expr) -> Expr:
        joints = [floor(last * (chord / _CHORDS)) for chord in range(_CHORDS + 1)]
        ages = [maximum(free.birth.age - each / layer.trail_segments * layer.trail_length, 0) for each in joints]
        return sum((length(a - b) for a, b in pairwise(map(position, joints, ages))), lift(0)) / free.birth.scale

    p = with_record(p, records, head) if records else p
    points = [position(to_float(segment) + step, age) for step, age in enumerate(ages)]
    width = look.size(p) * p.layer.trail_width
    center, axes = segment_of(points, [width * (1 - place * 0.7) for place in places[:2]], ages[1] > 0)
    alpha = look.alpha(p, twinkling=False) * p.layer.trail_alpha
    v_range = 1 - places[1], 1 - places[0]
    if layer.uv_mode == "TILE" and (layer.use_trail_texture or layer.shading == "MATERIAL"):
        v_range = tiled(p, -from_head(to_float(segment) + 1), -from_head(to_float(segment)))
        alpha *= 1 - (places[0] + places[1]) * 0.5  # which a texture that repeats cannot do for it
    return seen(p, p.flight.alive & (ages[0] > 0), center, axes, alpha, v_range)


def _linked(layer: LayerInputs, animated: bool, behind: int) -> Motion:
    p = Motion.of(layer, born(layer, animated, INDEX.expr, behind))
    if not layer.is_replayed:
        return p
    return with_record(p, replay(p, needed_age(p, p.birth.age), f"behind {behind}", 0), NUMBER.expr)


def _laid(p: Motion, behind: int) -> Expr:
    """The length of the band that was laid in its play before this particle: by the emitter's motion, and by launch."""
    layer, into_span = p.layer, to_float(INDEX.expr) * INTERVAL.earlier(behind).expr
    swept = SWEPT.earlier(behind).expr + SWEPT_PACE.earlier(behind).expr * into_span
    if layer.orientation == "BLADE":
        return swept.x + swept.y * length((layer.blade_start + layer.blade_end) * 0.5)
    speed = absolute(layer.speed[0] + layer.speed[1]) * 0.5
    launched = speed * (SINCE_PLAY.earlier(behind).expr + into_span)
    return launched if layer.rides_emitter else launched + swept.x + swept.y * length(layer.offset)


@function
def _blade(p: Motion, axes: Axes, origin: Expr) -> tuple[Expr, Expr]:
    """Its middle, and the way from its hilt to its tip."""
    whole = transform(axes, p.layer.blade_end - p.layer.blade_start)
    edge = whole * (look.size(p) / maximum(look.born_size(p) * p.birth.scale, 1e-12))
    return origin + transform(axes, p.layer.blade_end) - edge * 0.5, edge


def _swept_by_blade(front: Motion, rear: Motion, animated: bool) -> tuple[Expr, Axes]:
    """The newest particle is drawn where the blade is now, so that the band never falls behind it."""
    pose = [*front.birth.axes, front.birth.emitter.origin]
    if animated:
        is_newest = front.birth.age < INTERVAL.expr * 0.999
        pose = [select(is_newest, ChannelInput.now(it).expr, own) for it, own in zip(POSE_CHANNELS, pose, strict=True)]
    a, front_edge = _blade(front, (pose[0], pose[1], pose[2]), pose[3])
    b, rear_edge = _blade(rear, rear.birth.axes, rear.birth.emitter.origin)
    return (a + b) * 0.5, ((front_edge + rear_edge) * 0.5, a - b, front_edge - rear_edge)


def ribbon(layer: LayerInputs, animated: bool) -> Sprite:
    """From the particle born before this one, to this one."""
    front, rear, third = chain = [_linked(layer, animated, behind) for behind in range(MOST_BEHIND + 1)]
    links = LINKS.expr
    points = [each.flight.position for each in chain]
    center, axes = segment_of(points, [look.size(front), look.size(rear)], (links > 1.5) & third.flight.alive)
    if layer.orientation == "BLADE":
        center, axes = _swept_by_blade(front, rear, animated)
    shown = front.flight.alive & rear.flight.alive & (links > 0.5)
    alpha = (look.alpha(front) + look.alpha(rear)) * 0.5
    v_range = 1 - rear.life.progress, 1 - front.life.progress
    if layer.uv_mode == "TILE":
        v_range = tiled(front, _laid(rear, 1), _laid(front, 0))
    sprite = seen(front, shown, center, axes, alpha, v_range)
    return pinned(sprite) if layer.orientation == "BLADE" else sprite


def pinned(sprite: Sprite) -> Sprite:
    """For one that does not go where its particle does, and so takes no motion blur from it."""
    p, still = sprite.particle, lift(0, Kind.VECTOR)
    return replace(sprite, particle=replace(p, flight=replace(p.flight, position=still, velocity=still)))
