"""How a particle is turned: the world-space axes that its quad or mesh is drawn along."""

from ..expressions.expr import Expr, Kind, cos, cross, dot, length, lift, maximum, normalize, select, sin, vector
from ..expressions.functions import function
from .birth import Axes, transform
from .inputs import VIEW
from .motion import Motion
from .shapes import UP, square_to

_WORLD = (vector(1, 0, 0), vector(0, 1, 0), UP)


def _turn(axes: Axes, about: int, angle: Expr) -> Axes:
    """Turns a frame anticlockwise about one of its own axes."""
    first, second = (about + 1) % 3, (about + 2) % 3
    turned = list(axes)
    turned[first] = axes[first] * cos(angle) + axes[second] * sin(angle)
    turned[second] = axes[second] * cos(angle) - axes[first] * sin(angle)
    return turned[0], turned[1], turned[2]


@function
def _rotated(p: Motion, axes: Axes) -> Axes:
    """Applies the start rotation, a ZYX Euler, and within it the spin, an XYZ Euler."""
    if not p.layer.use_rotation:
        return axes
    start = p.birth.between("rotation", p.layer.rotation_min, p.layer.rotation_max)
    spin = p.birth.between("spin", p.layer.spin_min, p.layer.spin_max) * p.flight.active
    for about, angle in ((0, start.x), (1, start.y), (2, start.z + spin.z), (1, spin.y), (0, spin.x)):
        axes = _turn(axes, about, angle)
    return axes


@function
def across(along: Expr, position: Expr) -> Expr:
    """The unit vector at right angles both to a direction and to the line of sight."""
    toward = VIEW.toward(position)
    side = cross(normalize(along), toward)
    return normalize(select(dot(side, side) > 1e-10, side, cross(VIEW.up, toward)))


def stretch(p: Motion) -> Expr:
    """The factor on a stretched sprite's length."""
    return 1 + length(p.flight.pace) / p.birth.scale * p.layer.stretch


@function
def _up_without_roll() -> Expr:
    """The view's up direction, if it were not rolled.

    A view that looks straight up or down has none, so within 12 degrees of that its own takes over.
    """
    level = UP - VIEW.back * VIEW.back.z
    return level + VIEW.up * maximum(1 - length(level) * 5, 0)


def _plane(p: Motion) -> tuple[Expr, Expr]:
    """A sprite's right and up, before its own rotation."""
    position, toward = p.flight.position, VIEW.toward(p.flight.position)
    match p.layer.orientation:
        case "GROUND":
            return p.birth.level or _WORLD[:2]
        case "UPRIGHT":
            return across(UP, position), UP
        case "STRETCHED":
            right = across(p.flight.heading, position)
            return right, cross(toward, right) * stretch(p)
    right = normalize(cross(VIEW.up if p.layer.use_camera_roll else _up_without_roll(), toward))
    return right, cross(toward, right)


@function
def orient(p: Motion) -> Axes:
    """The axes of a particle of unit size."""
    if p.layer.orientation == "LIGHT":
        return _WORLD
    if p.layer.orientation == "MESH":
        x, y, z = p.birth.axes
        return _rotated(p, (normalize(x), normalize(y), normalize(z)))
    if p.layer.orientation == "VELOCITY":
        forward = select(length(p.flight.heading) > 1e-9, normalize(p.flight.heading), UP)
        right = square_to(forward)
        return _rotated(p, (right, forward, cross(right, forward)))
    plane = (*_plane(p), lift(0, Kind.VECTOR))
    x, y, _ = _rotated(p, _WORLD)
    return transform(plane, x), transform(plane, y), plane[2]
