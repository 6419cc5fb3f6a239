"""Closed forms for what acts on a particle in flight."""

import math
from collections.abc import Callable

from ..expressions.expr import (
    Expr,
    Kind,
    absolute,
    assume,
    cos,
    cross,
    dot,
    exp,
    floor,
    lift,
    maximum,
    minimum,
    monotonic,
    normalize,
    select,
    sin,
    sqrt,
    vector,
)
from ..expressions.functions import function
from .birth import Birth
from .inputs import CYCLE, PLAY_RANDOM
from .layer_inputs import LayerInputs
from .shapes import middle, start_position

# Takes a particle's position after flying for a time, and gives where a force has moved it to.
Displacement = Callable[[LayerInputs, Birth, Expr, Expr], Expr]
IsUsed = Callable[[LayerInputs], bool]

_DISPLACEMENTS: list[tuple[IsUsed, Displacement]] = []  # filled as this module loads


def displacement(is_used: IsUsed) -> Callable[[Displacement], Displacement]:
    """Makes a function a force. Forces apply in the order in which they are written."""

    def add(formula: Displacement) -> Displacement:
        _DISPLACEMENTS.append((is_used, function(formula)))
        return formula

    return add


def displaced(layer: LayerInputs, birth: Birth, position: Expr, t: Expr) -> Expr:
    for is_used, formula in _DISPLACEMENTS:
        if is_used(layer):
            position = formula(layer, birth, position, t)
    return position


@function
def coast(layer: LayerInputs, t: Expr) -> Expr:
    """Distance covered from unit speed: (1 - exp(-kt)) / k under drag k."""
    if not layer.use_drag:
        return t
    x = layer.drag * t
    # The closed form loses its digits as kt nears zero, so its series takes over there.
    small = assume(x, -0.2, 0.2)
    series = 1 - small * (1 / 2 - small * (1 / 6 - small * (1 / 24 - small * (1 / 120))))
    return monotonic(select(x * x < 0.04, t * series, (1 - exp(-x)) / layer.drag), t)


@function
def fall(layer: LayerInputs, t: Expr) -> Expr:
    """Distance covered from rest under unit acceleration: the integral of `coast`. `t` is not negative."""
    if not layer.use_drag:
        return t * t * 0.5
    x = layer.drag * t
    small = assume(x, -0.2, 0.2)
    series = 1 / 2 - small * (1 / 6 - small * (1 / 24 - small * (1 / 120 - small * (1 / 720))))
    return monotonic(select(x * x < 0.04, t * t * series, (t - coast(layer, t)) / layer.drag), t)


@function
def steady_acceleration(layer: LayerInputs, birth: Birth) -> Expr:
    """Gravity, and the push of the wind on a particle at rest."""
    return (layer.gravity + layer.wind * layer.drag if layer.use_drag else layer.gravity) * birth.scale


@function
def on_spring(layer: LayerInputs, t: Expr) -> tuple[Expr, Expr]:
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


def response(layer: LayerInputs, t: Expr) -> tuple[Expr, Expr]:
    """The distances covered from unit speed, and from rest under unit acceleration."""
    return on_spring(layer, t) if layer.use_attraction else (coast(layer, t), fall(layer, t))


@displacement(lambda layer: layer.use_orbit)
def orbit(layer: LayerInputs, birth: Birth, position: Expr, t: Expr) -> Expr:
    """Turns a position about the emitter's Z axis, and draws it in."""
    axis, center = normalize(birth.axes[2]), middle(layer, birth)
    born_at = cross(axis, start_position(layer, birth) - center) * (layer.vortex / birth.scale)
    angle = birth.between("orbit", *layer.orbit) / (1 + dot(born_at, born_at)) * t
    offset = position - center
    tangent = cross(axis, offset)
    turned = cross(tangent, axis) * cos(angle) + tangent * sin(angle)
    return center + axis * dot(offset, axis) + turned * exp(minimum(-layer.orbit_pull * t, 20))


# Each octave of the noise: its frequency, its strength, and a frame of unit vectors that shares no axis with another's.
_OCTAVES = (
    (1.0, 0.9, ((0.36, 0.48, 0.8), (0.8, -0.6, 0.0), (0.48, 0.64, -0.6))),
    (1.93, 0.45, ((2 / 3, -1 / 3, 2 / 3), (2 / 3, 2 / 3, -1 / 3), (-1 / 3, 2 / 3, 2 / 3))),
    (4.11, 0.18, ((-6 / 7, 2 / 7, 3 / 7), (2 / 7, -3 / 7, 6 / 7), (3 / 7, 6 / 7, 2 / 7))),
)


def _octave(number: int, place: Expr, phase: Expr, shift: Expr) -> Expr:
    """Three waves, each pushing at right angles to the way it varies.

    Such a field is the curl of another, so it swirls without bunching particles up.
    """
    a, b, c = (vector(*axis) for axis in _OCTAVES[number][2])
    drift = vector(1, -1, 2) * phase + vector(1, 2 + number, 5) * (shift + number)
    waves = sin(vector(dot(place, a), dot(place, b), dot(place, c)) + drift)
    return b * waves.x + c * waves.y + a * waves.z


def _noise_phase(layer: LayerInputs, birth: Birth, age: Expr) -> tuple[Expr, Expr]:
    """And the shift that tells plays apart."""
    cycle = CYCLE.expr
    turns = floor(layer.turbulence_rate * cycle + 0.75)  # whole turns in a cycle, so that cycles join up
    return (birth.phase + age) * (turns * math.tau / cycle), PLAY_RANDOM.expr * math.tau


@displacement(lambda layer: layer.use_turbulence and not layer.flows)
def turbulence(layer: LayerInputs, birth: Birth, position: Expr, t: Expr) -> Expr:
    """Moves a position along curl noise. Each octave starts where the last one left off, which folds the swirls."""
    amount = (1 - exp(-t / layer.turbulence_onset)) * (layer.turbulence * birth.scale)
    origin, per_meter = birth.home, math.pi / (layer.turbulence_size * birth.scale)
    for number, (frequency, strength, _) in enumerate(_OCTAVES):
        place = (position - origin) * (per_meter * frequency)
        position += _octave(number, place, *_noise_phase(layer, birth, birth.age)) * (amount * strength)
    return position


@function
def swirl(place: Expr, phase: Expr, shift: Expr) -> Expr:
    """Curl noise, whose root mean square is 1."""
    scale, total = (1.5 * sum(each[1] ** 2 for each in _OCTAVES)) ** -0.5, lift(0, Kind.VECTOR)
    for number, (frequency, strength, _) in enumerate(_OCTAVES):
        total += _octave(number, place * frequency, phase, shift) * (strength * scale)
    return total


@function
def flow(layer: LayerInputs, birth: Birth, position: Expr, age: Expr) -> Expr:
    """The velocity of the current that carries a particle."""
    place = (position - birth.home) * (math.pi / (layer.turbulence_size * birth.scale))
    speed = (1 - exp(-age / layer.turbulence_onset)) * (layer.flow_speed * birth.scale)
    return swirl(place, *_noise_phase(layer, birth, age)) * speed
