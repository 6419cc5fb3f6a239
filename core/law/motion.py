"""Where a particle is: its launch, put together with the forces."""

from dataclasses import dataclass, replace

from ..expressions.derivative import derivative
from ..expressions.expr import Expr, Kind, alias, assume, dot, held, lift, maximum, minimum, select, vector
from ..expressions.functions import function
from ..model.keys import FLIGHT, HEIGHT
from . import forces, ground, keyed_flight, keys, shapes, sources, targets
from .birth import Birth, transform
from .easing import EASINGS
from .keyed_drop import KeyedDrop
from .layer_inputs import LayerInputs


@dataclass(frozen=True)
class Life:
    lifetime: Expr  # seconds
    speed: Expr
    clock: Expr  # the age or, with a negative speed, the time left
    progress: Expr  # the clock as a fraction of the life
    eased: Expr

    @classmethod
    def of(cls, layer: LayerInputs, lifetime: Expr, speed: Expr, age: Expr) -> "Life":
        clock = assume(select(speed < 0, lifetime - age, age), 0)
        progress = assume(clock / lifetime, 0, 1)
        return cls(lifetime, speed, clock, progress, EASINGS[layer.easing](progress))

    def at(self, layer: LayerInputs, age: Expr) -> "Life":
        return Life.of(layer, self.lifetime, self.speed, age)


@dataclass(frozen=True)
class Flight:
    position: Expr
    velocity: Expr
    pace: Expr  # the velocity along the clock, without the easing: what a stretched sprite follows
    heading: Expr  # the same direction, which stays when it has come to rest
    active: Expr  # the clock, stopped when it has come to rest on the ground
    alive: Expr
    impact_age: Expr
    last_age: Expr


@function
def live(layer: LayerInputs, birth: Birth) -> Life:
    lifetime = birth.between("life", *layer.life) * birth.emitter.life
    speed = birth.between("speed", *layer.speed) * birth.emitter.speed
    if targets.is_steered(layer):
        lifetime, speed = targets.life_of(layer, birth, lifetime, speed)
    return Life.of(layer, lifetime, speed, birth.age)


def _in_air(layer: LayerInputs, birth: Birth, life: Life, t: Expr, pushes: list[tuple[Expr, Expr]]) -> Expr:
    """The position at a time. Each push is a velocity at birth, and how long it has been carrying the particle."""
    start, end = shapes.start_position(layer, birth), None
    to_point = lift(0, Kind.VECTOR)
    if layer.use_attraction:
        to_point = birth.emitter.origin + transform(birth.axes, layer.attraction_point) - start
    if birth.time and layer.varying:
        end = keyed_flight.end_of_flight(layer, birth.time, t, life.speed < 0)

    carried: dict[Expr, Expr] = {time: forces.response(layer, time)[0] for _, time in pushes}
    if birth.time and end and FLIGHT in (layer.varying or ()):
        keyed = keyed_flight.transition(layer, birth.time, end)
        position = start + to_point * (1 - keyed.from_position[0]) + keyed.from_forces[0] * birth.scale
        if birth.age in carried:
            carried[birth.age] = select(life.speed < 0, carried[birth.age], keyed.from_velocity[0])
        carried[t] = keyed.from_velocity[0]
    else:
        acceleration = forces.steady_acceleration(layer, birth) + to_point * layer.attraction
        position = start + acceleration * forces.response(layer, t)[1]
    for velocity, time in pushes:
        position += velocity * carried[time]
    if birth.time and end:
        layer = keys.in_flight(layer, replace(end, rest=select(life.speed < 0, birth.time.rest, end.rest)))
    return forces.displaced(layer, birth, position, t)


@function
def heading_of(pace: Expr, last: Expr) -> Expr:
    return select(dot(pace, pace) > 1e-10, pace, last)


def _velocities(layer: LayerInputs, birth: Birth, life: Life) -> tuple[Expr, Expr]:
    """At birth: the particle's own, and what it takes from its emitter and its source."""
    inherited = sources.velocity(layer, birth) * layer.inherit_velocity
    inherited += 0 if birth.carried is None else birth.carried
    return shapes.direction(layer, birth) * life.speed, inherited


def _drop(layer: LayerInputs, birth: Birth, life: Life, launch: Expr) -> ground.Drop | KeyedDrop:
    start = shapes.start_position(layer, birth).z - ground.level(layer, birth)
    if HEIGHT in (layer.varying or ()):
        return KeyedDrop.of(layer, birth, life.lifetime, life.speed < 0, start, launch.z)
    return ground.Drop(layer, start, launch.z, forces.steady_acceleration(layer, birth).z)


def unhindered(layer: LayerInputs, birth: Birth, life: Life) -> tuple[Expr, Expr]:
    """The position if it hits nothing, and the same without the easing."""
    if not targets.is_steered(layer):
        return _unsteered(layer, birth, life)
    position = targets.steered(
        layer, birth, life.progress, life.eased, lambda own: _unsteered(layer, own, life.at(layer, own.age))[0]
    )
    return position, position


def _unsteered(layer: LayerInputs, birth: Birth, life: Life) -> tuple[Expr, Expr]:
    (launch, inherited), t = _velocities(layer, birth, life), life.clock
    if layer.use_ground:
        free = _in_air(layer, birth, life, t, [(launch + inherited, t)])
        height = ground.level(layer, birth) + _drop(layer, birth, life, launch + inherited).height(t)
        return vector(free.x, free.y, height), vector(free.x, free.y, height)
    uneased = _in_air(layer, birth, life, t, [(launch, t), (inherited, birth.age)])
    if layer.easing == "LINEAR":
        return uneased, uneased
    return _in_air(layer, birth, life, t, [(launch, life.lifetime * life.eased), (inherited, birth.age)]), uneased


@function
def fly(layer: LayerInputs, birth: Birth, life: Life) -> Flight:
    """A replay meets the ground for itself."""
    launch, inherited = _velocities(layer, birth, life)
    if layer.use_ground and not layer.is_replayed:
        return _over_ground(layer, birth, life, launch + inherited)
    position, uneased = unhindered(layer, birth, life)
    pace = derivative(uneased, birth.age) * select(life.speed < 0, -1, 1)
    velocity, alive = derivative(position, birth.age), birth.age < life.lifetime
    return Flight(
        position, velocity, pace, heading_of(pace, launch), life.clock, alive, lift(ground.NEVER), life.lifetime
    )


def _over_ground(layer: LayerInputs, birth: Birth, life: Life, launch: Expr) -> Flight:
    """The time of impact has a formula only while the height does, so here the other forces act sideways alone."""
    floor, is_reversed, drop = ground.level(layer, birth), life.speed < 0, _drop(layer, birth, life, launch)
    impact = drop.impact_time()
    t = alias(minimum(life.clock, impact), "flight")
    free = _in_air(layer, birth.aged(select(is_reversed, life.lifetime - t, t)), life, t, [(launch, t)])
    position, active, heading = vector(free.x, free.y, floor + drop.height(t)), life.clock, launch
    alive, last_age = birth.age < life.lifetime, life.lifetime

    if layer.on_ground == "DIE":
        alive &= life.clock < impact
        last_age = select(is_reversed, life.lifetime, minimum(life.lifetime, impact))
    else:
        sideways = held(derivative(free, t) * vector(1, 1, 0))
        after = ground.rebound(layer, birth, drop, impact, sideways, life.clock - t)
        landed = free + sideways * forces.coast(layer, after.slid)
        position = select(life.clock < impact, position, vector(landed.x, landed.y, floor + after.height))
        active, heading = t + after.moving, heading_of(sideways, launch)

    velocity = derivative(position, birth.age)
    pace = velocity * select(is_reversed, -1, 1)
    leaving = life.lifetime * (1 + 1e-6) - impact  # a little late, or rounding would pick the side of the impact
    impact_age = select(impact < life.lifetime, select(is_reversed, leaving, impact), ground.NEVER)
    return Flight(position, velocity, pace, heading_of(pace, heading), active, alive, impact_age, last_age)


def with_any_impact(p: "Motion", altitude: Expr) -> "Motion":
    """A hint for bounds, which cannot follow the search for an impact.

    This particle lands at its present age, wherever it is, and is then anywhere that its bounces could take it. Over a
    whole life, that covers every real flight. Its positions are about its emitter, and `altitude` is the Z of `home`
    in the world.
    """
    layer, birth, life = p.layer, p.birth, p.life
    if not layer.use_ground:
        return p
    own, inherited = _velocities(layer, birth, life)
    launch, t = own + inherited, life.clock
    drop = ground.Drop(
        layer, shapes.start_position(layer, birth).z, launch.z, forces.steady_acceleration(layer, birth).z
    )
    free = _in_air(layer, birth, life, t, [(launch, t)])
    position = vector(free.x, free.y, drop.height(t))
    velocity = derivative(position, birth.age)
    pace = velocity * select(life.speed < 0, -1, 1)
    if layer.on_ground != "DIE":
        _, up, g = ground.first_bounce(layer, birth, drop, t)
        left, some = maximum(life.lifetime - t, 0), birth.random("any")
        slid = forces.coast(layer, left)
        position += vector(pace.x * slid, pace.y * slid, minimum(up * up / (2 * g), up * left)) * some
        velocity = pace = pace * (some * 2 - 1)
    floor = ground.level(layer, birth)
    if layer.ground_space == "WORLD":
        floor += birth.home.z - altitude
    position = vector(position.x, position.y, select(drop.start > floor, maximum(position.z, floor), position.z))
    return replace(p, flight=replace(p.flight, position=position, velocity=velocity, pace=pace))


@dataclass(frozen=True)
class Motion:
    """One particle at one age."""

    layer: LayerInputs
    birth: Birth
    life: Life
    flight: Flight

    @classmethod
    def of(cls, layer: LayerInputs, birth: Birth) -> "Motion":
        layer = keys.at_birth(layer, birth.time)
        birth = replace(birth, exists=birth.exists & sources.exists(layer, birth))
        life = live(layer, birth)
        flight = fly(layer, birth, life)
        return cls(layer, birth, life, replace(flight, alive=birth.exists & flight.alive))

    def aged(self, age: Expr) -> "Motion":
        return Motion.of(self.layer, self.birth.aged(age))
