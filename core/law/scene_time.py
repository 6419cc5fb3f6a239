"""The scene's frame at a time of a particle's life."""

from dataclasses import dataclass

from ..expressions.expr import Expr, Value, floor, lookup, maximum, minimum, search, select, vector
from ..expressions.functions import function
from .birth import Birth
from .inputs import OWNER
from .layer_inputs import ClockTables, LayerInputs


@dataclass(frozen=True)
class Frame:
    """From the start of the window. In two terms, so that where the window starts changes no rounding."""

    whole: Expr
    fraction: Expr

    def row(self, last: Expr, later: Value = 0) -> Expr:
        return maximum(minimum(self.whole + later, last), 0)

    def rounded(self, last: Expr, up_from: float) -> Expr:
        """A little short of that fraction, since steps often end just on it."""
        return self.row(last, select(self.fraction < up_from - 0.0123, 0, 1))


def frame_at(layer: LayerInputs, birth: Birth, age: Expr) -> Frame:
    """In the window of the colliders and fields."""
    assert layer.meets
    return frame_in(layer.clock, layer.meets.is_retimed, birth, age)


@function
def frame_in(clock: ClockTables, is_retimed: bool, birth: Birth, age: Expr) -> Frame:
    """A time at which the emitter's clock is frozen gives the frame on which it froze."""
    assert birth.reading
    second, rest = birth.reading
    rest += age
    if is_retimed:
        own = lookup(clock.own_readings, OWNER.expr)
        row = search(clock.readings, vector(second, rest - 2e-5, 0), own.x, own.y, clock.most_readings)
    else:
        row = minimum(maximum(second - clock.first_second + floor(rest), 0), clock.most_readings - 1)
    reading, frame = lookup(clock.readings, row), lookup(clock.frames, row)
    frames = frame.y + ((second - reading.x) + (rest - reading.y)) * frame.z
    return Frame(frame.x + floor(frames), frames - floor(frames))
