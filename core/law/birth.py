"""Which particle this is, when it was born, and what its emitter was doing then."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..expressions.expr import (
    TRUE,
    Expr,
    Kind,
    alias,
    fraction,
    length,
    lift,
    maximum,
    mix,
    scramble,
    to_float,
    variable,
    vector,
)
from ..expressions.functions import function
from ..history.track import STATE
from .inputs import Settings

Axes = tuple[Expr, Expr, Expr]

POSE = ("x_axis", "y_axis", "z_axis", "origin")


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
    moment: Expr  # seconds into the play, less some whole number of the span's `cycle`
    # Its emitter's state then, by the names of `track.STATE`. A sub-emitter's emitter is its parent particle, but
    # "home" is always the origin of the emitter object, and "scale" the mean length of its axes.
    emitter: Mapping[str, Expr]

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
        return self.emitter["x_axis"], self.emitter["y_axis"], self.emitter["z_axis"]

    @property
    def scale(self) -> Expr:
        return self.emitter["scale"]

    def to_world(self, v: Expr, local: bool) -> Expr:
        """Scales a vector with the emitter, and turns it too if it is `local`."""
        return transform(self.axes, v) if local else v * self.scale


@function
def born(layer: Settings, animated: bool, index: Expr, behind: int = 0) -> Birth:
    """A span is a run of evenly timed ticks. At each, one particle is born or, in a burst, a group.

    With `behind`, it is the particle born that many before, which a ribbon's spans also describe.
    """

    def span(name: str, kind: Kind = Kind.FLOAT) -> Expr:
        return variable("span", f"behind{behind}.{name}" if behind else name, kind)

    serial, tick = span("serial", Kind.INT), index
    if layer.emission == "BURST" or layer.use_bursts:
        group = span("group", Kind.INT)
        tick = index // group
        serial += index - tick * group
    serial += tick * span("serial_step", Kind.INT)
    into_span = to_float(tick) * span("interval")
    first_age = variable("span", "age") + (span("lag") if behind else 0)

    def state(name: str) -> Expr:
        kind = Kind.VECTOR if isinstance(STATE[name], slice) else Kind.FLOAT
        if name == "velocity" and (layer.space == "LOCAL" or not animated):
            return lift(0, kind)
        if name in POSE and layer.space == "LOCAL" and animated:
            return variable("span", f"now.{name}", kind)
        return span(name, kind) + span(f"{name}.slope", kind) * into_span if animated else span(name, kind)

    age = alias(maximum(first_age - into_span, 0), "age")
    emitter = {name: state(name) for name in STATE} | {"home": state("origin")}
    x, y, z = (length(emitter[name]) for name in POSE[:3])
    emitter["scale"] = maximum((x + y + z) * (1 / 3), 1e-12)
    return Birth(TRUE, scramble(serial), age, span("moment") + into_span, emitter)
