"""Closed forms for what acts on a particle in flight."""

import math

from ..expressions.expr import (
    Expr,
    absolute,
    cos,
    cross,
    dot,
    exp,
    floor,
    maximum,
    minimum,
    normalize,
    select,
    sin,
    sqrt,
    variable,
    vector,
)
from ..expressions.functions import function
from .birth import Birth
from .inputs import Settings
from .shapes import middle, start_position


@function
def coast(layer: Settings, t: Expr) -> Expr:
    """Distance covered from unit speed: (1 - exp(-kt)) / k under drag k."""
    if not layer.use_drag:
        return t
    x = layer.drag * t
    # The closed form loses its digits as kt nears zero, so its series takes over there.
    series = 1 - x * (1 / 2 - x * (1 / 6 - x * (1 / 24 - x * (1 / 120))))
    return select(x * x < 0.04, t * series, (1 - exp(-x)) / layer.drag)


@function
def fall(layer: Settings, t: Expr) -> Expr:
    """Distance covered from rest under unit acceleration: the integral of `coast`."""
    if not layer.use_drag:
        return t * t * 0.5
    x = layer.drag * t
    series = 1 / 2 - x * (1 / 6 - x * (1 / 24 - x * (1 / 120 - x * (1 / 720))))
    return select(x * x < 0.04, t * t * series, (t - coast(layer, t)) / layer.drag)


@function
def steady_acceleration(layer: Settings, birth: Birth) -> Expr:
    """Gravity, and the push of the wind on a particle at rest."""
    return (layer.gravity + layer.wind * layer.drag if layer.use_drag else layer.gravity) * birth.scale


@function
def on_spring(layer: Settings, t: Expr) -> tuple[Expr, Expr]:
    """`coast` and `fall` for x'' = -sx - kx' + a, with attraction s: a damped oscillator."""
    half_drag = layer.drag * 0.5 if layer.use_drag else 0
    swing = layer.attraction - half_drag * half_drag
    rate = sqrt(maximum(absolute(swing), 1e-12))
    decay, x = exp(-t * half_drag), rate * t
    even, odd = decay * cos(x), decay * sin(x) / rate
    if layer.use_drag:
        # Overdamped. The slow rate is written so that it is not a difference of near equals.
        slow, fast = exp(-t * (layer.attraction / (rate + half_drag))), exp(-t * (rate + half_drag))
        creep = select(x * x < 0.04, decay * t * (1 + x * x * (1 / 6 + x * x / 120)), (slow - fast) / (rate * 2))
        even, odd = select(swing > 0, even, (slow + fast) * 0.5), select(swing > 0, odd, creep)
    return odd, (1 - even - odd * half_drag) / layer.attraction


@function
def orbit(layer: Settings, birth: Birth, position: Expr, t: Expr) -> Expr:
    """Turns a position about the emitter's Z axis, and draws it in."""
    axis = normalize(birth.axes[2])

    def from_axis(point: Expr) -> Expr:
        offset = point - middle(layer, birth)
        return offset - axis * dot(offset, axis)

    born_at = from_axis(start_position(layer, birth)) * (layer.vortex / birth.scale)
    angle = birth.between("orbit", *layer.orbit) / (1 + dot(born_at, born_at)) * t
    radial = from_axis(position)
    turned = radial * cos(angle) + cross(axis, radial) * sin(angle)
    return position - radial + turned * exp(minimum(-layer.orbit_pull * t, 20))


# Each octave of the noise: its frequency, its strength, and a frame of unit vectors that shares no axis with another's.
OCTAVES = (
    (1.0, 0.9, ((0.36, 0.48, 0.8), (0.8, -0.6, 0.0), (0.48, 0.64, -0.6))),
    (1.93, 0.45, ((2 / 3, -1 / 3, 2 / 3), (2 / 3, 2 / 3, -1 / 3), (-1 / 3, 2 / 3, 2 / 3))),
    (4.11, 0.18, ((-6 / 7, 2 / 7, 3 / 7), (2 / 7, -3 / 7, 6 / 7), (3 / 7, 6 / 7, 2 / 7))),
)


@function
def turbulence(layer: Settings, birth: Birth, position: Expr, t: Expr) -> Expr:
    """Moves a position along curl noise.

    An octave is three waves, each pushing at right angles to the way it varies. Such a field is the curl of another,
    so it swirls without bunching particles up. Each octave starts where the last one left off, which folds the swirls.
    """
    cycle = variable("span", "cycle")
    turns = floor(layer.turbulence_rate * cycle + 0.75)  # whole turns in a cycle, so that cycles join up
    phase = (birth.moment + birth.age) * (turns * math.tau / cycle)
    shot = variable("span", "shot") * math.tau
    amount = (1 - exp(-t / layer.turbulence_onset)) * (layer.turbulence * birth.scale)
    origin, per_metre = birth.emitter["home"], math.pi / (layer.turbulence_size * birth.scale)
    for number, (frequency, strength, frame) in enumerate(OCTAVES):
        a, b, c = (vector(*axis) for axis in frame)
        place = (position - origin) * (per_metre * frequency)
        drift = vector(1, -1, 2) * phase + vector(1, 2 + number, 5) * (shot + number)
        waves = sin(vector(dot(place, a), dot(place, b), dot(place, c)) + drift)
        position += (b * waves.x + c * waves.y + a * waves.z) * (amount * strength)
    return position
