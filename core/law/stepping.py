"""One step of a particle that meets the scene: up to the end of the step, or to a hit within it.

Until its first hit, a particle is where its formula puts it, plus an offset that fields and flow give it. After that
the offset is its whole position. Either moves by the closed form, under the forces of the middle of the step.
"""

from dataclasses import dataclass, replace

from ..environment.colliders import DEFLECTS, KILLS, SURFACE_ROWS
from ..expressions.expr import (
    FALSE,
    Expr,
    Kind,
    absolute,
    cross,
    dot,
    floor,
    length,
    lift,
    lookup,
    maximum,
    minimum,
    mix,
    normalize,
    saturate,
    select,
)
from ..expressions.functions import function
from ..expressions.loops import chosen
from ..model.keys import FLIGHT
from . import contacts, fields, forces, keys
from .birth import Birth
from .bodies import carried, within_triangle
from .contacts import NOTHING, Contact, Contacts, Stretch
from .ground import landing_time
from .layer_inputs import LayerInputs
from .motion import Motion, unhindered
from .scene_time import Frame, frame_at

STEPS_PER_SECOND = 24
STEP = 1 / STEPS_PER_SECOND
MOST_HITS = 8  # in one step. A particle that has more waits for the next
SLACK = 4e-6  # seconds

# A particle's modes. From STUCK on, it takes no more steps.
UNTOUCHED, AIRBORNE, SLIDING, RESTING, STUCK, KILLED, REMOVED = range(7)

_ZERO = lift(0, Kind.VECTOR)


@dataclass(frozen=True)
class State:
    offset: Expr
    mode: Expr
    velocity: Expr  # of the offset, less the flow
    age: Expr
    normal: Expr  # of the last surface that it met
    moving: Expr  # how much of its age it has not been at rest
    # The last place that a ray has reached. What else moves the offset is small, and the next ray makes up for it.
    position: Expr
    body: Expr
    label: Expr
    hits: Expr  # in this step

    def is_in(self, first: int, last: int = REMOVED) -> Expr:
        return (self.mode > first - 0.5) & (self.mode < last + 0.5)


@dataclass(frozen=True)
class Traits:
    """What stays the same for a particle."""

    lifetime: Expr
    phase: Expr  # of its birth within a step
    radius: Expr
    restitution: Expr
    acceleration: Expr
    center: Expr  # of attraction
    ground: Expr
    is_above_ground: Expr


@dataclass(frozen=True)
class _Timing:
    end: Expr
    seconds: Expr
    is_whole: Expr


@dataclass(frozen=True)
class _Move:
    """A step as it goes if it hits nothing."""

    state: State  # at its end
    start: Expr
    velocity: Expr  # the whole of it at the end
    acceleration: Expr  # along the path, and without any surface
    pull: Expr
    flow: Expr
    slides: Expr


def skin(position: Expr) -> Expr:
    """The gap that keeps rounding from taking a particle through a surface."""
    return 2e-4 + length(position) * 2e-6


def has_ground(layer: LayerInputs) -> bool:
    return layer.use_ground and not (layer.meets and layer.meets.colliders and layer.ground_space == "EMITTER")


def can_hit(layer: LayerInputs) -> bool:
    return has_ground(layer) or bool(layer.meets and layer.meets.colliders)


def _along(v: Expr, normal: Expr) -> Expr:
    return v - normal * dot(v, normal)


def _surface(layer: LayerInputs, label: Expr) -> tuple[Expr, Expr, Expr]:
    """Its factor on the bounce, the friction of it and the particle together, and its effect."""
    if not (layer.meets and layer.meets.colliders):
        return lift(1), layer.friction, lift(DEFLECTS)
    row = lookup(layer.scene.surfaces, label * SURFACE_ROWS)
    return row.x, 1 - (1 - layer.friction) * row.y, row.z if layer.meets.kills else lift(DEFLECTS)


@function
def _timing(traits: Traits, age: Expr, until: Expr) -> _Timing:
    """A sliver of a step is joined to the next."""
    whole = minimum((floor(age * STEPS_PER_SECOND + traits.phase + 0.05) + 1 - traits.phase) * STEP, traits.lifetime)
    is_whole = whole < until + SLACK
    end = select(is_whole, whole, until)
    return _Timing(end, maximum(end - age, 1e-6), is_whole)


@function
def _in_air(
    layer: LayerInputs, birth: Birth, traits: Traits, s: State, timing: _Timing, formula: Expr, middle: Frame
) -> _Move:
    """`formula` is its position by that at the step's end."""
    assert layer.meets
    is_touched, dt, steady = s.mode > 0.5, timing.seconds, traits.acceleration
    drift = select(is_touched, _ZERO, (formula - (s.position - s.offset)) / dt)
    start, flow = select(is_touched, s.offset, s.position), _ZERO
    if layer.flows:
        first = forces.flow(layer, birth, start, s.age)
        flow = forces.flow(layer, birth, start + (s.velocity + drift + first) * (dt / 2), s.age + dt / 2)
    pushed, drag = select(is_touched, steady, _ZERO), layer.drag if layer.use_drag else lift(0)
    own = layer
    if layer.meets.fields:
        push = fields.push(layer, start + (s.velocity + drift + flow) * (dt / 2), middle)
        halfway = s.velocity + drift + (pushed + push.force) * (dt / 2)
        slowing = 1 + push.square_drag * length(halfway - (steady + push.force) * (dt / 2)) * (dt / 2)
        more = push.drag + push.square_drag * length(halfway) / absolute(slowing)
        pushed, steady, drag = pushed + push.force - drift * more, steady + push.force, drag + more
        own = layer.with_values(use_drag=True, drag=drag)
    spring = layer.attraction if layer.use_attraction else lift(0)
    pushed += (select(is_touched, traits.center, _ZERO) - s.offset) * spring
    coast, fall = forces.response(own, dt)
    offset = s.offset + s.velocity * coast + pushed * fall + flow * dt
    velocity = s.velocity * (1 - spring * fall - drag * coast) + pushed * coast
    end = select(is_touched, offset, formula + offset)
    mean = (end - start) / dt
    pull = steady + (traits.center - start) * spring
    acceleration = pull - (mean - flow) * minimum(drag, 2 / dt)
    state = replace(
        s, offset=offset, velocity=velocity, position=end, age=timing.end, moving=s.moving + dt, hits=lift(0)
    )
    return _Move(state, start, mean + acceleration * (dt / 2), acceleration, pull, flow, FALSE)


@function
def _on_surface(layer: LayerInputs, s: State, dt: Expr, free: _Move, carry: Expr) -> _Move:
    """With Coulomb friction, unless it is not pressed against the surface. That has moved by `carry`."""
    surface, normal = carry / dt, s.normal
    loose = free.state.velocity + free.flow - surface
    press = -dot(loose, normal)
    slides, braking = s.is_in(SLIDING, RESTING) & (press > 0), _surface(layer, s.label)[1] * press
    first = select(s.mode > SLIDING + 0.5, _ZERO, _along(s.velocity + free.flow - surface, normal))
    loose = _along(loose, normal)
    stops = length(loose) < braking + 1e-6
    share = saturate(length(first) / maximum(length(first) + braking - length(loose), 1e-9))
    last = select(stops, _ZERO, loose - normalize(loose) * braking)
    end = s.offset + carry + (first + last) * (select(stops, share, 1) * dt / 2)
    state = replace(
        free.state,
        offset=end,
        position=end,
        velocity=surface + last - free.flow,
        mode=select(stops, RESTING, SLIDING),
        moving=s.moving + dt * select(stops, share, 1),
    )
    aloft = replace(free.state, mode=minimum(s.mode, AIRBORNE))
    moved = select(slides, surface + last, free.velocity), select(slides, (last - first) / dt, free.acceleration)
    return _Move(chosen(slides, state, aloft), free.start, *moved, free.pull, free.flow, slides)


@function
def _stretch(layer: LayerInputs, traits: Traits, s: State, move: _Move, frames: tuple[Frame, Frame]) -> Stretch:
    """A newborn's ray starts a little behind it, so that a surface that it is born on is always met."""
    assert layer.meets
    end, margin = move.state.position, skin(s.position)
    nudge = select(s.hits < 0.5, normalize(s.position - end), s.normal) * select(s.age > 0, 0, margin / 4)
    gap, probe = margin + traits.radius, _ZERO
    if layer.meets.has_radius or layer.meets.deforms:
        probe = normalize(move.pull - s.normal * 1e-3) * gap
    sinking = maximum(-dot(move.pull, s.normal), 0) * (STEP * STEP / 2)
    return Stretch(
        s.position + nudge, end, frames, gap, select(move.slides, s.normal * -(gap + margin + sinking), probe)
    )


@function
def _supported(move: _Move, below: Contact) -> State:
    """A sliding particle follows its surface, or leaves it."""
    s = move.state
    on_it = replace(
        s,
        offset=s.offset - below.normal * below.after,
        velocity=s.velocity - below.normal * dot(_along(move.velocity, s.normal), below.normal),
        normal=below.normal,
        body=below.body,
        label=below.label,
    )
    return chosen(move.slides, chosen(below.is_found, on_it, replace(s, mode=lift(AIRBORNE))), s)


@dataclass(frozen=True)
class _Impact:
    state: State  # there, with its whole velocity before the hit
    surface: Expr  # the surface's velocity


@function
def _impact(
    layer: LayerInputs, birth: Birth, s: State, dt: Expr, move: _Move, stretch: Stretch, hit: Contact
) -> _Impact:
    """The path is a parabola over the stretch. It gives the time and the place, and the stretch a safe place nearby."""
    (first, last), normal, height = stretch.frames, hit.normal, maximum(hit.before, 0)
    bend = dot(move.acceleration, normal) * (dt * dt / 2)
    share = saturate(landing_time(height, minimum(hit.after, 0) - height - bend, bend * 2))
    age, fraction = s.age + dt * share, saturate(hit.fraction)
    start = carried(layer, hit.body, hit.label, stretch.start, first, last)
    reached = mix(start, stretch.end, fraction)
    reached = within_triangle(layer, hit.body, hit.label, reached, last)
    position = carried(layer, hit.body, hit.label, reached, last, frame_at(layer, birth, age))
    curve = (stretch.end - start) * (share - fraction) + move.acceleration * (dt * dt / 2 * share * (share - 1))
    state = State(
        offset=position + _along(curve, normal) + normal * maximum(-hit.before, 0),
        mode=lift(AIRBORNE),
        velocity=move.velocity - move.acceleration * (dt * (1 - share)),
        age=age,
        normal=normal,
        moving=s.moving + (move.state.moving - s.moving) * share,
        position=position,
        body=hit.body,
        label=hit.label,
        hits=s.hits + 1,
    )
    return _Impact(state, (carried(layer, hit.body, hit.label, reached, first, last) - reached) / dt)


@function
def _rebound(layer: LayerInputs, traits: Traits, s: State, move: _Move, impact: _Impact) -> State:
    """A bounce that would be shorter than a step becomes a slide."""
    at, surface = impact.state, impact.surface
    normal, (bounce, friction, _) = at.normal, _surface(layer, at.label)
    into, along = maximum(dot(surface - at.velocity, normal), 0), _along(at.velocity - surface, normal)
    up = into * traits.restitution * bounce if layer.on_ground == "BOUNCE" else lift(0)
    lands = up < maximum(-dot(move.pull, normal), 0) * (STEP / 2) + 1e-3
    rubbed = maximum(1 - friction * into / maximum(length(along), 1e-9), 0)
    along *= select(move.slides, rubbed, 1 - friction if layer.on_ground == "BOUNCE" else 1)
    velocity = surface + along + normal * select(lands, 0, up)
    alone = replace(at, velocity=velocity - move.flow, mode=select(lands, SLIDING, AIRBORNE))

    # Against a wall or in a groove, it stays on the first surface. It leaves the second just fast enough to clear it.
    crease, away = normalize(cross(normal, s.normal)), normalize(_along(normal, s.normal))
    turns_back = dot(_along(velocity - surface + move.pull * STEP, normal), s.normal) < 0
    is_cornered = move.slides & (dot(normal, s.normal) < 0.999) & ((dot(normal, s.normal) < 0.7) | turns_back)
    clearing = (maximum(-dot(move.pull, away), 0) + length(move.pull) * friction) * (STEP * 0.6)
    leaving = (dot(surface - _along(at.velocity, away), normal) + up) / maximum(dot(away, normal), 0.05)
    lengthwise = dot(at.velocity, crease) * (1 - rubbed)
    velocity = _along(at.velocity, away) - crease * lengthwise + away * (leaving + clearing)
    is_held = absolute(dot(at.velocity + move.pull * STEP, crease)) < length(move.pull) * friction * STEP + 1e-4
    rests = is_held & (up < clearing) & (length(surface) < 1e-4) & (dot(move.pull, away) < 0)
    cornered = replace(
        at,
        velocity=select(rests, _ZERO, velocity) - move.flow,
        mode=select(rests, RESTING, SLIDING),
        normal=s.normal,
        body=s.body,
        label=s.label,
        hits=select(rests, MOST_HITS, at.hits),
    )
    return chosen(is_cornered, cornered, alone)


@function
def _after_hit(
    layer: LayerInputs, traits: Traits, s: State, move: _Move, impact: _Impact, is_last: bool, end: Expr
) -> State:
    at, effect = impact.state, _surface(layer, impact.state.label)[2]
    killed = replace(at, mode=select(effect > KILLS + 0.5, REMOVED, KILLED))
    if layer.on_ground == "DIE":
        return killed
    if layer.on_ground == "STICK":
        lives = replace(at, mode=lift(KILLED if is_last else STUCK), velocity=impact.surface)
    elif is_last:
        lives = replace(_rebound(layer, traits, s, move, impact), mode=lift(KILLED))
    else:
        lives = _rebound(layer, traits, s, move, impact)
        lives = chosen(lives.hits > MOST_HITS - 0.5, replace(lives, age=end, hits=lift(0)), lives)
    return chosen(effect > DEFLECTS + 0.5, killed, lives)


@function
def _first_of(found: Contacts, slides: Expr) -> Contact:
    ahead, below = found
    is_touched = ~slides & (below.after < minimum(below.before, 0)) & (below.fraction < ahead.fraction)
    return chosen(is_touched, below, ahead)


@function
def _outcome(s: State, stretch: Stretch, hit: Contact, missed: State, struck: State) -> State:
    """One that is born on a surface belongs to its front."""
    is_born_on = ~(s.age > 0) & (s.hits < 0.5) & (hit.side < 0) & (hit.before + stretch.gap < skin(s.position) / 2)
    return chosen(hit.is_found, chosen(is_born_on, replace(s, normal=-hit.normal, hits=lift(1)), struck), missed)


def _contacts(layer: LayerInputs, traits: Traits, stretch: Stretch) -> Contacts:
    assert layer.meets
    found = (
        contacts.on_ground(stretch, traits.ground, traits.is_above_ground) if has_ground(layer) else (NOTHING, NOTHING)
    )
    return contacts.on_colliders(layer, stretch, found) if layer.meets.colliders else found


def goes_on(layer: LayerInputs, s: State, until: Expr) -> Expr:
    """Where nothing changes, a particle that has come to rest stays so."""
    assert layer.meets
    can_wake = layer.meets.bodies_move or layer.meets.fields or layer.flows or FLIGHT in (layer.varying or ())
    return (s.age < until - SLACK) & (s.mode < (STUCK if can_wake else RESTING) - 0.5)


def step(p: Motion, traits: Traits, s: State, until: Expr, ends_at_hit: bool) -> tuple[State, Expr]:
    """The next state, and whether every replay passes through it, wherever `until` is."""
    layer, birth, timing = p.layer, p.birth, _timing(traits, s.age, until)
    assert p.layer.meets
    middle = s.age + timing.seconds / 2
    if birth.time and layer.varying:
        layer = keys.in_flight(layer, keys.later(layer, birth.time, middle))
        traits = replace(traits, acceleration=forces.steady_acceleration(layer, birth))
    formula = unhindered(p.layer, birth.aged(timing.end), p.life.at(p.layer, timing.end))[0]
    move = _in_air(layer, birth, traits, s, timing, formula, frame_at(layer, birth, middle))
    if not can_hit(layer):
        return move.state, timing.is_whole
    frames = frame_at(layer, birth, s.age), frame_at(layer, birth, timing.end)
    if layer.on_ground in ("BOUNCE", "SLIDE") and not ends_at_hit:
        carry = carried(layer, s.body, s.label, s.offset, *frames) - s.offset if p.layer.meets.bodies_move else _ZERO
        move = _on_surface(layer, s, timing.seconds, move, carry)
    stretch = _stretch(layer, traits, s, move, frames)
    found = _contacts(layer, traits, stretch)
    hit = _first_of(found, move.slides)
    impact = _impact(layer, birth, s, timing.seconds, move, stretch, hit)
    struck = _after_hit(layer, traits, s, move, impact, ends_at_hit, timing.end)
    new = _outcome(s, stretch, hit, _supported(move, found[1]), struck)
    return new, timing.is_whole & ((new.hits < 0.5) | new.is_in(STUCK))
