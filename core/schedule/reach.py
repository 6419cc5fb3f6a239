"""Which stretch of an emitter's past the particles of one moment depend on."""

import bisect
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..model.effect import Effect
from ..model.lineage import longest_life
from .runs import SLACK_SECONDS, emission_length


@dataclass(frozen=True)
class Reach:
    """How far an effect extends in time. All in seconds, and lives before the emitter's factor."""

    life: float
    delay: float  # of sub-emitters
    emission: float  # from the start of a play to its last birth
    prewarmed_life: float
    prewarmed_loop: float
    by_rate: bool
    by_distance: bool  # births or a ribbon's UVs go by how far the emitter has come
    keyed: frozenset[str] = frozenset()  # "life" and "rate", if its layers' change over time

    @classmethod
    @lru_cache(maxsize=256)
    def of(cls, effect: Effect, period: float | None) -> "Reach":
        lines = [line for _, line in effect.playing()]
        roots = [line[-1] for line in lines]
        reaches = [longest_life(line) for line in lines]
        prewarmed = [sum(reach) for reach, root in zip(reaches, roots, strict=True) if root.prewarm]
        return cls(
            life=max((lives for lives, _ in reaches), default=0),
            delay=max((delays for _, delays in reaches), default=0),
            emission=float("inf") if period else max(map(emission_length, roots), default=0),
            prewarmed_life=max(prewarmed, default=0),
            prewarmed_loop=(period or 0) if prewarmed else 0,
            by_rate=any(root.emission != "BURST" for root in roots),
            by_distance=any(
                root.emission == "DISTANCE" or (root.is_ribbon and root.uv_mode == "TILE") for root in roots
            ),
        )

    def earliest(
        self, plays: Sequence[float], now: float, until: float, life_factor: float, keyed: Collection[str]
    ) -> float | None:
        """The first time that the track must cover, or None if nothing can be alive from `now` to `until`.

        `keyed` names the emitter's animated properties. With "life" among them, `life_factor` is the factor at the
        start of the first play, and a particle of any age may be alive.
        """
        keyed = self.keyed.union(keyed)
        life = float("inf") if "life" in keyed else self.life * life_factor + self.delay
        first = bisect.bisect_left(plays, now - life - self.emission - 1e-3)
        if first == len(plays) or plays[first] > until + SLACK_SECONDS:
            return None
        began = plays[first] - self.prewarmed_life * life_factor
        # A serial number counts all that was emitted before it, so an uneven flow is needed from its beginning.
        if self.by_distance or (self.by_rate and ("rate" in keyed or "emitting" in keyed)):
            return began - self.prewarmed_loop
        return max(began, now - life)
