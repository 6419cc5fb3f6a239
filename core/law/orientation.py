"""How a particle is turned: the world-space axes that its quad or mesh is drawn along."""

from ..expr import Expr, cos, cross, dot, length, lift, maximum, normalize, select, sin, vector
from .birth import Axes, Birth, transform
from .inputs import VIEW, Settings
from .motion import Flight, Life


def _turn(axes: Axes, about: int, angle: Expr) -> Axes:
    """Turns a frame anticlockwise about one of its own axes."""
    first, second = (about + 1) % 3, (about + 2) % 3
    turned = list(axes)
    turned[first] = axes[first] * cos(angle) + axes[second] * sin(angle)
    turned[second] = axes[second] * cos(angle) - axes[first] * sin(angle)
    return turned[0], turned[1], turned[2]


def _rotated(layer: Settings, birth: Birth, life: Life, axes: Axes) -> Axes:
    """Applies the start rotation, a ZYX Euler, and within it the spin, an XYZ Euler."""
    if not layer.use_rotation:
        return axes
    start = birth.between("rotation", layer.rotation_min, layer.rotation_max)
    spin = birth.between("spin", layer.spin_min, layer.spin_max) * life.clock
    for about, angle in ((0, start.x), (1, start.y), (2, start.z + spin.z), (1, spin.y), (0, spin.x)):
        axes = _turn(axes, about, angle)
    return axes


def _stretched(layer: Settings, birth: Birth, flight: Flight, toward: Expr, right: Expr) -> tuple[Expr, Expr]:
    """The axes across and along a streak. One that has come to rest keeps the heading it was launched with."""
    speed = length(flight.pace)
    across = cross(normalize(select(speed > 1e-12, flight.pace, flight.launch)), toward)
    across = select(dot(across, across) > 1e-10, normalize(across), right)
    return across, cross(toward, across) * (1 + speed / maximum(birth.scale, 1e-20) * layer.stretch)


def orient(layer: Settings, birth: Birth, life: Life, flight: Flight) -> Axes:
    """The axes of a particle of unit size."""
    if layer.orientation == "MESH":
        x, y, z = birth.axes
        return _rotated(layer, birth, life, (normalize(x), normalize(y), normalize(z)))
    toward = normalize(VIEW.eye - flight.position * VIEW.perspective)
    right = normalize(cross(VIEW.up, toward))
    up = cross(toward, right)
    if layer.orientation == "STRETCHED":
        right, up = _stretched(layer, birth, flight, toward, right)
    flat = lift(0, right.kind)
    x, y, _ = _rotated(layer, birth, life, (vector(1, 0, 0), vector(0, 1, 0), vector(0, 0, 1)))
    return transform((right, up, flat), x), transform((right, up, flat), y), flat
