"""What is drawn for a particle: its own quad or mesh, or one segment of a trail or a ribbon."""

from dataclasses import dataclass, replace

from ..expressions.expr import Expr, Kind, dot, length, lift, maximum, normalize, select, to_float, variable, vector
from ..expressions.functions import function
from . import look
from .birth import Axes, born, transform
from .inputs import VIEW, Settings
from .motion import Motion
from .orientation import across, orient


@dataclass(frozen=True, eq=False)
class Sprite:
    """A vertex (x, y, z) of its shape is drawn at `centre + transform(axes, (x, y, z))`.

    A segment's quad has z = xy, so its third axis lets the two ends differ in width and direction.
    """

    shown: Expr
    centre: Expr
    axes: Axes
    color: Expr
    alpha: Expr
    tile: Expr
    v_range: tuple[Expr, Expr]  # the part of the texture's height that it shows
    particle: Motion


def _seen(p: Motion, shown: Expr, centre: Expr, axes: Axes, alpha: Expr, v_range: tuple[Expr, Expr]) -> Sprite:
    alpha *= look.near_camera(p, centre)
    return Sprite(shown & (alpha > 0), centre, axes, look.color(p), alpha, look.tile(p), v_range, p)


@function
def _sized(axes: Axes, size: Expr) -> Axes:
    return axes[0] * size, axes[1] * size, axes[2] * size


@function
def _proportioned(layer: Settings, centre: Expr, axes: Axes) -> tuple[Expr, Axes]:
    axes = axes[0] * layer.proportions.x, axes[1] * layer.proportions.y, axes[2] * layer.proportions.z
    return centre - transform(axes, layer.pivot), axes


def body(p: Motion) -> Sprite:
    centre, axes = p.flight.position, _sized(orient(p), look.size(p))
    if p.layer.use_proportions:
        centre, axes = _proportioned(p.layer, centre, axes)
    return _seen(p, p.flight.alive, centre, axes, look.alpha(p), (lift(0), lift(1)))


@function
def _segment(points: list[Expr], widths: list[Expr], has_third: Expr) -> tuple[Expr, Axes]:
    """The quad from the second point to the first. The third gives its rear the direction that the next quad has."""
    front, rear, third = points
    along, behind = front - rear, rear - third
    behind = select(has_third & (dot(behind, behind) > 1e-12), behind, along)
    front_edge, rear_edge = across(along, front) * widths[0], across(behind, rear) * widths[1]
    return (front + rear) * 0.5, ((front_edge + rear_edge) * 0.5, along, front_edge - rear_edge)


def trail(p: Motion, segment: Expr) -> Sprite:
    """Counted from the head. The trail tapers, and reaches back no further than the birth."""
    layer = p.layer
    parts = [(to_float(segment) + step) / layer.trail_segments for step in range(3)]
    ages = [p.birth.age - part * layer.trail_length for part in parts]
    points = [p.aged(maximum(age, 0)).flight.position for age in ages]
    width = look.size(p) * layer.trail_width
    centre, axes = _segment(points, [width * (1 - part * 0.7) for part in parts[:2]], ages[1] > 0)
    alpha = look.alpha(p, twinkling=False) * layer.trail_alpha
    return _seen(p, p.flight.alive & (ages[0] > 0), centre, axes, alpha, (1 - parts[1], 1 - parts[0]))


def ribbon(layer: Settings, animated: bool, index: Expr) -> Sprite:
    """From the particle born before this one, to this one."""
    front, rear, third = chain = [Motion.of(layer, born(layer, animated, index, behind)) for behind in range(3)]
    links = variable("span", "links", Kind.FLOAT)
    points = [each.flight.position for each in chain]
    centre, axes = _segment(points, [look.size(front), look.size(rear)], (links > 1.5) & third.flight.alive)
    shown = front.flight.alive & rear.flight.alive & (links > 0.5)
    alpha = (look.alpha(front) + look.alpha(rear)) * 0.5
    return _seen(front, shown, centre, axes, alpha, (1 - rear.life.progress, 1 - front.life.progress))


@function
def swept(sprite: Sprite, travel: Expr) -> Sprite:
    """Motion blur for a renderer that has none of its own: drawn out over `travel`, and that much fainter."""
    toward = VIEW.toward(sprite.centre)
    travel -= toward * dot(travel, toward)
    way = normalize(travel)
    x, y, z = (dot(axis, way) for axis in sprite.axes)
    growth = length(travel) / maximum(length(vector(x, y, z)), 1e-9)
    a, b, c = (axis + way * (part * growth) for axis, part in zip(sprite.axes, (x, y, z), strict=True))
    return replace(sprite, axes=(a, b, c), alpha=sprite.alpha / (1 + growth))
