"""What is drawn for a particle: its own quad or mesh, or one segment of a trail or a ribbon."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ..expressions.expr import (
    Expr,
    Input,
    Kind,
    dot,
    length,
    lift,
    maximum,
    minimum,
    normalize,
    select,
    to_float,
    to_int,
    vector,
)
from ..expressions.functions import function
from . import look
from .birth import Axes, born, transform
from .family import Layers, formula, needed_age
from .inputs import INDEX, LINKS, LIVE, MOST_BEHIND, NUMBER, VIEW
from .layer_inputs import LayerInputs
from .motion import Motion
from .orientation import across, orient
from .replay import Replay, replay, with_record


@dataclass(frozen=True, eq=False)
class Sprite:
    """A vertex (x, y, z) of its shape is drawn at `center + transform(axes, (x, y, z))`.

    A segment's quad has z = xy, so its third axis lets the two ends differ in width and direction.
    """

    shown: Expr
    center: Expr
    axes: Axes
    color: Expr
    alpha: Expr
    tile: Expr
    v_range: tuple[Expr, Expr]  # the stretch of the texture's height that it shows
    particle: Motion
    recolor: Expr  # for its texture


@dataclass(frozen=True)
class SpriteOutput(Input):
    """One of a sprite's values, as it is stored for whatever draws the sprite."""

    of: Callable[[Sprite], Expr] = field(compare=False, repr=False)


CENTER = SpriteOutput("center", Kind.VECTOR, lambda sprite: sprite.center)
X_AXIS = SpriteOutput("x_axis", Kind.VECTOR, lambda sprite: sprite.axes[0])
Y_AXIS = SpriteOutput("y_axis", Kind.VECTOR, lambda sprite: sprite.axes[1])
Z_AXIS = SpriteOutput("z_axis", Kind.VECTOR, lambda sprite: sprite.axes[2])
V_BOTTOM = SpriteOutput("v_bottom", Kind.FLOAT, lambda sprite: sprite.v_range[0])
V_TOP = SpriteOutput("v_top", Kind.FLOAT, lambda sprite: sprite.v_range[1])
COLOR = SpriteOutput("color", Kind.VECTOR, lambda sprite: sprite.color)
ALPHA = SpriteOutput("alpha", Kind.FLOAT, lambda sprite: sprite.alpha)
TILE = SpriteOutput("tile", Kind.FLOAT, lambda sprite: sprite.tile)
RECOLOR = SpriteOutput("recolor", Kind.VECTOR, lambda sprite: sprite.recolor)

_WHOLE = lift(0), lift(1)


def _seen(p: Motion, shown: Expr, center: Expr, axes: Axes, alpha: Expr, v_range: tuple[Expr, Expr]) -> Sprite:
    alpha *= look.near_camera(p, center)
    return Sprite(
        shown & (alpha > 0), center, axes, look.color(p), alpha, look.tile(p), v_range, p, lift(0, Kind.VECTOR)
    )


def with_live_controls(sprite: Sprite) -> Sprite:
    color, alpha = look.live(sprite.particle, sprite.color, sprite.alpha)
    return replace(sprite, shown=sprite.shown & (LIVE.opacity > 0), color=color, alpha=alpha, recolor=LIVE.recolor)


@function
def _sized(axes: Axes, size: Expr) -> Axes:
    return axes[0] * size, axes[1] * size, axes[2] * size


@function
def _proportioned(layer: LayerInputs, center: Expr, axes: Axes) -> tuple[Expr, Axes]:
    axes = axes[0] * layer.proportions.x, axes[1] * layer.proportions.y, axes[2] * layer.proportions.z
    return center - transform(axes, layer.pivot), axes


def body(p: Motion) -> Sprite:
    center, axes = p.flight.position, _sized(orient(p), look.size(p))
    if p.layer.use_proportions:
        center, axes = _proportioned(p.layer, center, axes)
    return _seen(p, p.flight.alive, center, axes, look.alpha(p), _WHOLE)


def lamp(p: Motion) -> Sprite:
    """Its colour times its alpha is its power in watts, and its X axis is as long as its diameter.

    A scaled emitter lights a scene of the same scale just as brightly.
    """
    sprite = _seen(p, p.flight.alive, p.flight.position, _sized(orient(p), look.size(p)), look.alpha(p), _WHOLE)
    return replace(sprite, color=sprite.color * (p.layer.light_power * p.birth.scale**2))


@function
def _segment(points: list[Expr], widths: list[Expr], has_third: Expr) -> tuple[Expr, Axes]:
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
    joints = [p.aged(age) for age in ages]
    if p.layer.is_replayed:
        records, head = _joints(layers, animated), number * (to_int(p.layer.trail_segments) + 1)
        own = [to_int(minimum(to_float(segment) + step, p.layer.trail_segments)) for step in range(3)]
        places_of = zip(joints, own, strict=True)
        joints = [with_record(each, records, head + joint) for each, joint in places_of]
        p = with_record(p, records, head)
    points = [each.flight.position for each in joints]
    width = look.size(p) * p.layer.trail_width
    center, axes = _segment(points, [width * (1 - place * 0.7) for place in places[:2]], ages[1] > 0)
    alpha = look.alpha(p, twinkling=False) * p.layer.trail_alpha
    return _seen(p, p.flight.alive & (ages[0] > 0), center, axes, alpha, (1 - places[1], 1 - places[0]))


def _linked(layer: LayerInputs, animated: bool, behind: int) -> Motion:
    p = Motion.of(layer, born(layer, animated, INDEX.expr, behind))
    if not layer.is_replayed:
        return p
    return with_record(p, replay(p, needed_age(p, p.birth.age), f"behind {behind}", 0), NUMBER.expr)


def ribbon(layer: LayerInputs, animated: bool) -> Sprite:
    """From the particle born before this one, to this one."""
    front, rear, third = chain = [_linked(layer, animated, behind) for behind in range(MOST_BEHIND + 1)]
    links = LINKS.expr
    points = [each.flight.position for each in chain]
    center, axes = _segment(points, [look.size(front), look.size(rear)], (links > 1.5) & third.flight.alive)
    shown = front.flight.alive & rear.flight.alive & (links > 0.5)
    alpha = (look.alpha(front) + look.alpha(rear)) * 0.5
    return _seen(front, shown, center, axes, alpha, (1 - rear.life.progress, 1 - front.life.progress))


@function
def swept(sprite: Sprite, travel: Expr) -> Sprite:
    """Motion blur for a renderer that has none of its own: drawn out over `travel`, and that much fainter."""
    toward = VIEW.toward(sprite.center)
    travel -= toward * dot(travel, toward)
    way = normalize(travel)
    x, y, z = (dot(axis, way) for axis in sprite.axes)
    growth = length(travel) / maximum(length(vector(x, y, z)), 1e-9)
    a, b, c = (axis + way * (share * growth) for axis, share in zip(sprite.axes, (x, y, z), strict=True))
    return replace(sprite, axes=(a, b, c), alpha=sprite.alpha / (1 + growth))
