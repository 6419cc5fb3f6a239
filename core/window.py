"""Which stretch of an emitter's past the particles of one moment depend on."""

import bisect
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from .effect import Effect
from .schedule import SLACK_SECONDS, emission_length


@dataclass(frozen=True)
class Reach:
    """How far an effect extends in time. All in seconds, and lives before the emitter's factor."""

    life: float
    emission: float  # from the start of a play to its last birth
    prewarmed_life: float
    prewarmed_loop: float
    by_rate: bool
    by_distance: bool

    @classmethod
    def of(cls, effect: Effect, period: float | None) -> "Reach":
        layers = [layer for _, layer in effect.playing()]
        prewarmed = [max(layer.life) for layer in layers if layer.prewarm]
        emission = max((layer.delay + emission_length(layer, None) for layer in layers), default=0)
        return cls(
            life=max((max(layer.life) for layer in layers), default=0),
            emission=float("inf") if period else emission,
            prewarmed_life=max(prewarmed, default=0),
            prewarmed_loop=(period or 0) if prewarmed else 0,
            by_rate=any(layer.emission != "BURST" for layer in layers),
            by_distance=any(layer.emission == "DISTANCE" for layer in layers),
        )

    def earliest(self, plays: Sequence[float], now: float, life_factor: float, keyed: Collection[str]) -> float | None:
        """The first time that the track must cover, or None if nothing can be alive.

        `keyed` names the emitter's animated properties. With "life" among them, `life_factor` is the factor at the
        start of the first play, and a particle of any age may be alive.
        """
        life = float("inf") if "life" in keyed else self.life * life_factor
        first = bisect.bisect_left(plays, now - life - self.emission - 1e-3)
        if first == len(plays) or plays[first] > now + SLACK_SECONDS:
            return None
        began = plays[first] - self.prewarmed_life * life_factor
        # A serial number counts all that was emitted before it, so an uneven flow is needed from its beginning.
        if self.by_distance or (self.by_rate and ("rate" in keyed or "emitting" in keyed)):
            return began - self.prewarmed_loop
        return max(began, now - life)
