"""What has been sampled of one emitter's motion, and the part of it that is joined into tracks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.history.track import Track

MARGIN = 512  # frames that stay cached on either side of what is needed


class Stretch(NamedTuple):
    first: int
    last: int
    tracks: tuple[Track, ...]  # one for each instance


@dataclass
class Sampled:
    stretches: list[Stretch]  # in order, and end to end
    fps: float
    keyed: bool
    is_simulated: bool = False
    stale: bool = False
    tracks: tuple[Track, ...] = ()  # from `first` to `last`
    first: int = 0
    last: int = 0

    def adjoins(self, first: int, last: int) -> bool:
        return self.stretches[0].first <= last and first <= self.stretches[-1].last

    def gaps(self, first: int, last: int) -> list[tuple[int, int]]:
        """What must be sampled for it to cover these frames."""
        if not self.stretches:
            return [(first, last)]
        sides = (first, self.stretches[0].first), (self.stretches[-1].last, last)
        return [(begin, end) for begin, end in sides if begin < end]

    def add(self, stretches: Iterable[Stretch]) -> None:
        self.stretches = sorted([*self.stretches, *stretches], key=lambda each: each.first)

    def _within(self, first: int, last: int) -> list[Stretch]:
        return [each for each in self.stretches if first < each.last and each.first < last]

    def joined(self, first: int, last: int, margin: int) -> "Sampled":
        """With tracks over these frames, and over as much of a margin on either side as has been sampled."""
        used, kept = (self._within(first - each, last + each) for each in (margin, MARGIN))
        first, last = max(used[0].first, first - margin), min(used[-1].last, last + margin)
        instances = zip(*(each.tracks for each in used), strict=True)
        tracks = tuple(Track.joined(*each).between(first / self.fps, last / self.fps) for each in instances)
        return replace(self, stretches=kept, tracks=tracks, first=first, last=last)
