"""The height of a flight over a ground while its forces vary, and the search for its impact, which has no formula."""

from dataclasses import dataclass, replace

from ..expressions.expr import Expr, held, lift, lookup, maximum, minimum, select
from ..expressions.functions import function, repeated
from . import keyed_flight
from .birth import Birth
from .ground import NEVER, landing_time
from .keys import KeyTime
from .layer_inputs import LayerInputs

_STRIDES, _STEPS = 8, 24  # that cross a whole life, and in all
_TOUCH = 1e-5  # meters


@dataclass(frozen=True)
class KeyedDrop:
    """As `ground.Drop`."""

    layer: LayerInputs
    time: KeyTime
    scale: Expr
    start: Expr
    speed: Expr
    is_reversed: Expr
    stride: Expr
    known: Expr  # how much of the flight has been flown, which is all that keys may be read for

    @classmethod
    def of(
        cls, layer: LayerInputs, birth: Birth, lifetime: Expr, is_reversed: Expr, start: Expr, speed: Expr
    ) -> "KeyedDrop":
        assert birth.time and birth.age_now is not None
        layer = replace(layer, use_attraction=False, tables=layer.tables._replace(flights=layer.tables.drops))
        known = held(select(is_reversed, lifetime, minimum(birth.age_now, lifetime)))
        return cls(layer, birth.time, birth.scale, start, speed, is_reversed, lifetime / _STRIDES, known)

    def _end(self, t: Expr) -> KeyTime:
        return keyed_flight.end_of_flight(self.layer, self.time, t, self.is_reversed)

    @function
    def _state(self, t: Expr) -> tuple[Expr, Expr]:
        """How far it has risen, and its velocity."""
        flown = keyed_flight.transition(self.layer, self.time, self._end(t))
        risen, velocity = (
            self.speed * a + b.z * self.scale for a, b in zip(flown.from_velocity, flown.from_forces, strict=True)
        )
        return risen, velocity

    def height(self, t: Expr) -> Expr:
        return self.start + self._state(t)[0]

    def velocity(self, t: Expr) -> Expr:
        return self._state(minimum(t, self.known))[1]

    @function
    def pull(self, t: Expr) -> Expr:
        return -lookup(self.layer.tables.piece_forces, self._end(minimum(t, self.known)).piece * 2).z * self.scale

    def _probed(self, t: Expr, above: Expr, below: Expr) -> tuple[Expr, Expr, Expr]:
        """The next time to try, and the nearest known ones on either side of the impact.

        Until it is below, it goes by strides, or to where the forces of that time would land it if that is sooner.
        """
        risen, velocity = self._state(t)
        height = maximum(self.start, 0) + risen
        is_below = height < select(velocity < 0, _TOUCH, 0)
        above, below = select(is_below, above, t), select(is_below, t, below)
        newton = t - height / minimum(velocity, -1e-9)
        drag = lookup(self.layer.tables.piece_forces, self._end(t).piece * 2 + 1).x
        pull = maximum(self.pull(t) + drag * velocity, 1e-9)
        onward = minimum(t + minimum(landing_time(maximum(height, 0), velocity, -pull), self.stride), self.known)
        is_inside = (velocity < 0) & (newton > above - 1e-5) & (newton < below + 1e-3)
        return select(below < NEVER, select(is_inside, newton, (above + below) * 0.5), onward), above, below

    @function
    def impact_time(self) -> Expr:
        """NEVER until it has landed."""
        t, _, below = repeated(_STEPS, KeyedDrop._probed, (lift(0), lift(0), lift(NEVER)), self)
        return select((self.start > -1e-4) & (below < NEVER), maximum(t, 0), NEVER)
