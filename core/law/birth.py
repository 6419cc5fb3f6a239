"""Which particle this is, when it was born, and what its emitter was doing then."""

import zlib
from dataclasses import dataclass, replace

from ..expressions.expr import (
    TRUE,
    Expr,
    Kind,
    alias,
    fraction,
    held,
    length,
    lift,
    maximum,
    mix,
    scramble,
    to_float,
    vector,
)
from ..expressions.functions import function
from ..history.track import CHANNELS, COLUMNS, POSE_CHANNELS, Channel, EmitterState
from . import inputs, keys
from .inputs import ChannelInput, SpanInput
from .keys import KeyTime
from .layer_inputs import LayerInputs

Axes = tuple[Expr, Expr, Expr]


@function
def transform(axes: Axes, v: Expr) -> Expr:
    return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z


@function
def _random(identity: Expr, salt: Expr) -> Expr:
    return fraction(scramble(identity + salt))


@dataclass(frozen=True)
class Birth:
    exists: Expr  # false for a sub-emitter's particle whose event has not come
    identity: Expr
    age: Expr
    phase: Expr  # seconds into the play, less some whole number of the span's `cycle`
    emitter: EmitterState[Expr, Expr]  # at the birth. A sub-emitter's emitter is its parent particle
    home: Expr  # the origin of the emitter object, for a sub-emitter too
    scale: Expr  # the mean length of the emitter's axes
    time: KeyTime | None = None  # for a lineage that has keys
    age_now: Expr | None = None  # likewise, or objects that change. `aged` leaves it as it is
    reading: tuple[Expr, Expr] | None = None  # of the clock, as whole seconds and a rest, for a lineage with a replay
    level: tuple[Expr, Expr] | None = None  # the X and Y along the surface that its parent hit
    carried: Expr | None = None  # that surface's velocity
    since_play: Expr | None = None  # for a layer whose births are in order
    start: Expr | None = None  # in place of where its shape would put it

    def random(self, purpose: str) -> Expr:
        """A value in [0, 1). Each purpose has its own, so turning one feature on leaves the others' values alone."""
        return _random(self.identity, lift(zlib.crc32(purpose.encode()), Kind.INT))

    def between(self, purpose: str, low: Expr, high: Expr) -> Expr:
        if low.kind is Kind.VECTOR:
            return mix(low, high, vector(*(self.random(f"{purpose}.{axis}") for axis in "xyz")))
        return mix(low, high, self.random(purpose))

    def aged(self, age: Expr) -> "Birth":
        """The same particle at another time of its life."""
        return replace(self, age=alias(age, "age"))

    @property
    def axes(self) -> Axes:
        return self.emitter.x_axis, self.emitter.y_axis, self.emitter.z_axis

    def to_world(self, v: Expr, local: bool) -> Expr:
        """Scales a vector with the emitter, and turns it too if it is `local`."""
        return transform(self.axes, v) if local else v * self.scale


@function
def born(layer: LayerInputs, animated: bool, index: Expr, behind: int = 0) -> Birth:
    """A span is a run of evenly timed ticks. At each, one particle is born or, in a burst, a group.

    With `behind`, it is the particle born that many before, which a ribbon's spans also describe.
    """

    def span(given: SpanInput) -> Expr:
        return given.earlier(behind).expr

    serial, tick = span(inputs.SERIAL), index
    if layer.emission == "BURST" or layer.use_bursts:
        tick = index // span(inputs.GROUP)
        serial += index - tick * span(inputs.GROUP)
    serial += tick * span(inputs.SERIAL_STEP)
    into_span = to_float(tick) * span(inputs.INTERVAL)
    first_age = inputs.AGE.expr + (span(inputs.LAG) if behind else 0)

    def state(channel: Channel) -> Expr:
        if channel.column == COLUMNS.velocity and (layer.rides_emitter or not animated):
            return lift(0, Kind.VECTOR)
        if channel in POSE_CHANNELS and layer.rides_emitter and animated:
            return ChannelInput.now(channel).expr
        first = span(ChannelInput.at_birth(channel))
        return first + span(ChannelInput.at_birth(channel, is_slope=True)) * into_span if animated else first

    age, emitter = alias(maximum(first_age - into_span, 0), "age"), EmitterState(*map(state, CHANNELS))
    scale = maximum((length(emitter.x_axis) + length(emitter.y_axis) + length(emitter.z_axis)) * (1 / 3), 1e-12)
    birth = Birth(TRUE, scramble(serial), age, span(inputs.PHASE) + into_span, emitter, emitter.origin, scale)
    if layer.is_ordered:
        birth = replace(birth, since_play=span(inputs.SINCE_PLAY) + into_span)
    if layer.is_timed:
        birth = replace(birth, age_now=held(age))
    if layer.meets is not None or layer.is_timed:
        birth = replace(birth, reading=(span(inputs.BIRTH_SECOND), span(inputs.PAST_SECOND) + into_span))
    if layer.varying is None:
        return birth
    whole, rest = span(inputs.BIRTH_SIXTEENTHS) * (1 / 16), span(inputs.BIRTH_REST) + into_span
    time = keys.found(layer, whole, rest, span(inputs.FIRST_KNOT), span(inputs.LAST_KNOT))
    return replace(birth, time=time, age_now=held(age))
