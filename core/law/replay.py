"""A layer that meets the scene is replayed: each particle is stepped from its birth, on a grid of its emitter's clock.

A replay is a pass of its own, which writes a record for each particle. The rest of the law reads those.
"""

from dataclasses import dataclass, field, replace

from ..expressions.expr import (
    FALSE,
    TRUE,
    Expr,
    Input,
    Kind,
    dot,
    floor,
    held,
    lift,
    minimum,
    select,
    stored,
    vector,
)
from ..expressions.functions import expressions, function
from ..expressions.loops import chosen, loop
from . import forces, ground, look, shapes, stepping
from .birth import transform
from .bodies import carried
from .contacts import is_in_volume
from .hits import Hit, surface_velocity
from .motion import Flight, Motion, heading_of, unhindered
from .scene_time import frame_at
from .stepping import KILLED, MOST_HITS, REMOVED, STEP, STEPS_PER_SECOND, STUCK, UNTOUCHED, State, Traits

Texel = tuple[Expr, Expr]  # a vector and a float

_STATE_TEXELS, CHECKPOINT_TEXELS = 3, 5
STEPS_AT_ONCE = 96  # in one run of a replay that can resume

_ZERO = lift(0, Kind.VECTOR)


def _radius(p: Motion) -> Expr:
    has_one = p.layer.meets and p.layer.meets.has_radius
    return look.born_size(p) * p.birth.scale * p.layer.collision_radius / 2 if has_one else lift(0)


def _traits(p: Motion, start: Expr) -> Traits:
    layer, birth = p.layer, p.birth
    assert birth.reading
    steps, level = birth.reading[1] * STEPS_PER_SECOND, ground.level(layer, birth)
    return Traits(
        lifetime=p.life.lifetime,
        phase=steps - floor(steps),
        radius=_radius(p),
        restitution=birth.between("restitution", *layer.restitution),
        acceleration=forces.steady_acceleration(layer, birth),
        center=birth.emitter.origin + transform(birth.axes, layer.attraction_point),
        ground=level,
        is_above_ground=start.z - level > -1e-4,
    )


def _texels(s: State) -> list[Texel]:
    return [(s.offset, s.mode), (s.velocity, s.age), (s.normal, s.moving)]


@dataclass(frozen=True, eq=False)
class _Run:
    p: Motion
    until: Expr  # the age to stop at
    ends_at_hit: bool
    is_of_parents: bool  # their records then say what they hit

    @property
    def start(self) -> Expr:
        p = self.p
        return unhindered(p.layer, p.birth.aged(lift(0)), p.life.at(p.layer, lift(0)))[0]

    def newborn(self, is_needed: Expr) -> State:
        p, zero, mode = self.p, lift(0), lift(UNTOUCHED)
        if p.layer.meets and p.layer.meets.volumes:
            is_inside = is_in_volume(p.layer, self.start, frame_at(p.layer, p.birth, zero), is_needed)
            mode = select(is_inside, REMOVED, UNTOUCHED)
        return State(_ZERO, mode, _ZERO, zero, shapes.UP, zero, self.start, lift(-1), zero, zero)

    def stepped(self, first: State, until: Expr, keeps_checkpoint: bool) -> tuple[State, ...]:
        layer, traits = self.p.layer, _traits(self.p, self.start)

        def step(states: tuple[State, ...]) -> tuple[Expr, tuple[State, ...]]:
            new, is_checkpoint = stepping.step(self.p, traits, states[0], until, self.ends_at_hit)
            return stepping.goes_on(layer, new, until), (new, *(chosen(is_checkpoint, new, it) for it in states[1:]))

        most = ((until - first.age) * STEPS_PER_SECOND + 2) * MOST_HITS
        return loop("replay", stepping.goes_on(layer, first, until), (first,) * (1 + keeps_checkpoint), step, most)

    def result(self, s: State) -> list[Texel]:
        """One that is stuck has ridden on its collider since."""
        layer, birth = self.p.layer, self.p.birth
        if not (layer.meets and layer.meets.bodies_move):
            return _texels(s)
        if layer.on_ground == "STICK" and not self.ends_at_hit:
            hit, now = (frame_at(layer, birth, each) for each in (s.age, self.until))
            place, tip = (carried(layer, s.body, s.label, each, hit, now) for each in (s.offset, s.offset + s.normal))
            velocity = surface_velocity(self.p, s.body, s.label, place, self.until)
            s = chosen(s.is_in(STUCK, STUCK), replace(s, offset=place, velocity=velocity, normal=tip - place), s)
        return [*_texels(s), (vector(s.body, s.label, 0), s.hits)] if self.is_of_parents else _texels(s)


@dataclass(frozen=True)
class Replay(Input):
    """The records of a pass over one generation's particles."""

    generation: int
    has_trail: bool  # each particle then has a record for each joint of its trail
    results: tuple[Expr, ...] = field(repr=False)
    run: _Run = field(compare=False, repr=False)

    @property
    def texels(self) -> int:
        return len(self.results) // 2

    def resumed(self, earlier: Expr, number: Expr, is_known: Expr) -> list[Texel]:
        """The results and then a checkpoint, from an earlier run's record of these, if that is of the same particle.

        It takes no more than STEPS_AT_ONCE steps.
        """
        run, birth = self.run, self.run.p.birth
        assert birth.reading
        saved = [stored(earlier, number, self.texels + each) for each in range(CHECKPOINT_TEXELS)]
        old = State(*expressions(saved[:4]), label=saved[4][1], hits=lift(0))
        tag = vector(birth.random("replay"), birth.reading[1], dot(run.start, vector(1, 1.37, 1.91)))
        resumes = is_known & ~(dot(tag - saved[4][0], tag - saved[4][0]) > 0) & (old.age < run.until + stepping.SLACK)
        resumes &= old.age > 0
        first = chosen(resumes, old, run.newborn(~resumes))
        last, kept = run.stepped(first, minimum(run.until, first.age + STEPS_AT_ONCE * STEP), True)
        return [*run.result(last), *_texels(kept), (kept.position, kept.body), (tag, kept.label)]


def replay(
    p: Motion, until: Expr, label: str, generation: int, ends_at_hit: bool = False, has_trail: bool = False
) -> Replay:
    """Of particles as their formula has them. Those that have no need of one ask for an age of zero."""
    run = _Run(p, held(minimum(until, p.life.lifetime)), ends_at_hit, label == "end")
    (last,) = run.stepped(run.newborn(TRUE), run.until, False)
    name = f"replay {p.layer.generation} {label}"
    return Replay(name, Kind.BUFFER, generation, has_trail, tuple(expressions(run.result(last))), run)


def _read(records: Replay, number: Expr) -> State:
    own = expressions([stored(records.expr, number, each) for each in range(_STATE_TEXELS)])
    return State(*own, position=_ZERO, body=lift(0), label=lift(0), hits=lift(0))


@function
def _flown(p: Motion, s: State) -> Flight:
    layer, free, life, is_touched = p.layer, p.flight, p.life, s.mode > 0.5
    position = select(is_touched, s.offset, free.position + s.offset)
    added = s.velocity + (forces.flow(layer, p.birth, position, p.birth.age) if layer.flows else 0)
    velocity, pace = (select(is_touched, added, each + added) for each in (free.velocity, free.pace))
    level = heading_of(free.heading - s.normal * dot(free.heading, s.normal), free.heading)
    can_die = (layer.meets and layer.meets.kills) or (layer.on_ground == "DIE" and stepping.can_hit(layer))
    is_dead = s.is_in(KILLED) if can_die else FALSE
    return Flight(
        position=position,
        velocity=velocity,
        pace=pace,
        heading=heading_of(pace, select(is_touched, level, free.heading)),
        active=select(is_touched, select(life.speed < 0, life.lifetime - s.moving, s.moving), life.clock),
        alive=free.alive & ~is_dead,
        impact_age=select(s.is_in(KILLED, KILLED), s.age, ground.NEVER),
        last_age=select(is_dead, s.age, life.lifetime),
    )


def with_record(p: Motion, records: Replay, number: Expr) -> Motion:
    """The formula's particle must be of the age that the record is."""
    return replace(p, flight=_flown(p, _read(records, number)))


def last_hit(p: Motion, records: Replay, number: Expr) -> Hit:
    """The one that ended a parent, if any did."""
    s, ends = _read(records, number), lift(0, Kind.VECTOR)
    if records.texels > _STATE_TEXELS:
        ends = stored(records.expr, number, _STATE_TEXELS)[0]
    return Hit(s.is_in(KILLED, KILLED), s.age, s.normal, _radius(p), ends.x, ends.y)
