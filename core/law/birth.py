"""Which particle this is, when it was born, and what its emitter was doing then."""

import zlib
from dataclasses import dataclass

from ..expr import Expr, Kind, fraction, length, maximum, mix, scramble, to_float, variable, vector
from ..track import STATE
from .inputs import Settings

Axes = tuple[Expr, Expr, Expr]


def transform(axes: Axes, v: Expr) -> Expr:
    return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z


@dataclass(frozen=True)
class Birth:
    identity: Expr
    age: Expr
    into_span: Expr  # seconds from the span's first birth to this one
    animated: bool

    def random(self, purpose: str) -> Expr:
        """A value in [0, 1). Each purpose has its own, so turning one feature on leaves the others' values alone."""
        return fraction(scramble(self.identity + zlib.crc32(purpose.encode())))

    def between(self, purpose: str, low: Expr, high: Expr) -> Expr:
        if low.kind is Kind.VECTOR:
            return mix(low, high, vector(*(self.random(f"{purpose}.{axis}") for axis in "xyz")))
        return mix(low, high, self.random(purpose))

    def emitter(self, name: str) -> Expr:
        """One quantity of the emitter's state at this birth."""
        kind = Kind.VECTOR if isinstance(STATE[name], slice) else Kind.FLOAT
        first = variable("span", name, kind)
        return first + variable("span", f"{name}.slope", kind) * self.into_span if self.animated else first

    @property
    def axes(self) -> Axes:
        return self.emitter("x_axis"), self.emitter("y_axis"), self.emitter("z_axis")

    @property
    def scale(self) -> Expr:
        x, y, z = self.axes
        return (length(x) + length(y) + length(z)) * (1 / 3)

    def to_world(self, v: Expr, local: bool) -> Expr:
        """Scales a vector with the emitter, and turns it too if it is `local`."""
        return transform(self.axes, v) if local else v * self.scale


def born(layer: Settings, animated: bool) -> Birth:
    """A span is a run of evenly timed ticks. At each, one particle is born or, in a burst, a group."""
    index = variable("particle", "index", Kind.INT)
    serial = variable("span", "serial", Kind.INT)
    tick = index
    if layer.emission == "BURST":
        group = variable("span", "group", Kind.INT)
        tick = index // group
        serial += index - tick * group
    serial += tick * variable("span", "serial_step", Kind.INT)
    into_span = to_float(tick) * variable("span", "interval")
    return Birth(scramble(serial), maximum(variable("span", "age") - into_span, 0), into_span, animated)
