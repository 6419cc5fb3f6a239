"""Where a particle is."""

from dataclasses import dataclass

from ..derivative import derivative
from ..easing import EASINGS
from ..expr import Expr, exp, lift, normalize, select
from .birth import Birth, transform
from .inputs import Settings


@dataclass(frozen=True)
class Life:
    span: Expr  # seconds
    speed: Expr
    clock: Expr  # the age or, with a negative speed, the time left
    progress: Expr  # the clock as a part of the life
    eased: Expr


@dataclass(frozen=True)
class Flight:
    position: Expr
    velocity: Expr
    pace: Expr  # the velocity along the clock, without the easing: what a stretched sprite follows
    launch: Expr  # the velocity at the start of the clock


def live(layer: Settings, birth: Birth) -> Life:
    span = birth.between("life", *layer.life) * birth.emitter("life")
    speed = birth.between("speed", *layer.speed) * birth.emitter("speed")
    clock = select(speed < 0, span - birth.age, birth.age)
    progress = clock / span
    return Life(span, speed, clock, progress, EASINGS[layer.easing](progress))


def coast(layer: Settings, t: Expr) -> Expr:
    """Distance covered from unit speed: (1 - exp(-kt)) / k under drag k."""
    if not layer.use_drag:
        return t
    x = layer.drag * t
    # The closed form loses its digits as kt nears zero, so its series takes over there.
    series = 1 - x * (1 / 2 - x * (1 / 6 - x * (1 / 24 - x * (1 / 120))))
    return select(x * x < 0.04, t * series, (1 - exp(-x)) / layer.drag)


def fall(layer: Settings, t: Expr) -> Expr:
    """Distance covered from rest under unit acceleration: the integral of `coast`."""
    if not layer.use_drag:
        return t * t * 0.5
    x = layer.drag * t
    series = 1 / 2 - x * (1 / 6 - x * (1 / 24 - x * (1 / 120 - x * (1 / 720))))
    return select(x * x < 0.04, t * t * series, (t - coast(layer, t)) / layer.drag)


def start_position(layer: Settings, birth: Birth) -> Expr:
    in_box = birth.between("position", layer.volume * -0.5, layer.volume * 0.5)
    return birth.emitter("origin") + transform(birth.axes, layer.offset) + birth.to_world(in_box, layer.local_volume)


def fly(layer: Settings, birth: Birth, life: Life) -> Flight:
    direction = normalize(birth.between("direction", layer.direction_min, layer.direction_max))
    launch = birth.to_world(direction, layer.local_direction) * life.speed
    dropped = layer.gravity * (birth.scale * fall(layer, life.clock))
    inherited = birth.emitter("velocity") * layer.inherit_velocity if birth.animated else lift(0, launch.kind)
    carried = inherited * coast(layer, birth.age)

    uneased = launch * coast(layer, life.clock)
    travelled = uneased if layer.easing == "LINEAR" else launch * coast(layer, life.span * life.eased)
    position = start_position(layer, birth) + travelled + dropped + carried
    pace = derivative(uneased + dropped, life.clock) + derivative(carried, birth.age)
    return Flight(position, derivative(position, birth.age), pace, launch)
