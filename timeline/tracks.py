"""Caches sampled tracks, extends them as time moves, and marks the ones that an edit makes stale."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar, cast

import numpy as np
from bpy.types import ID, NodeTree, Scene

from .. import state
from ..core.history.clock import SCENE_CLOCK, EmitterClock
from ..core.history.track import COLUMNS, Track
from ..core.schedule.reach import Reach
from ..core.schedule.runs import SLACK_SECONDS
from ..state import Until
from . import unreported
from .environments import Environments
from .layer_keys import KeyedPlaces, keyed_places
from .layer_objects import ObjectCache
from .placements import Key, Placement
from .sampler import AHEAD, MAX_FRAMES, Request, check_size, sample
from .shapes import Shapes
from .signals import Signals

MARGIN = 512  # frames that stay cached on either side of what is needed

T = TypeVar("T")
Times = tuple[float, float]  # the first and the last moment whose particles are wanted, in seconds


class Wanted(NamedTuple):
    placement: Placement
    reach: Reach
    clock: EmitterClock

    def earliest(self, plays: Sequence[float], times: Times, life: float) -> float | None:
        """As `Reach.earliest`, in the scene's time."""
        keyed, clock = self.placement.keyed, self.clock
        if clock is SCENE_CLOCK:
            return self.reach.earliest(plays, *times, life, keyed)
        now, until = clock.read(np.array(times)).tolist()
        reading = self.reach.earliest(clock.read(np.array(plays)).tolist(), now, until, life, keyed)
        return None if reading is None else min(clock.first_time(reading - SLACK_SECONDS), times[1])


@dataclass
class Sampled:
    tracks: tuple[Track, ...]  # one for each instance
    first: int
    last: int
    fps: float
    is_simulated: bool
    keyed: bool
    stale: bool = False


class Tracks:
    def __init__(self, shapes: Shapes | None = None) -> None:
        self._sampled: dict[tuple[int, Key], Sampled] = {}
        self.shapes = shapes or Shapes()
        self.signals = Signals()
        self.environments = Environments()
        self.objects = ObjectCache()
        self.has_edits = False  # since the last change of frame, so a value may differ from what its keys give
        self._places: dict[int, KeyedPlaces] = {}
        # Joining hundreds of tracks costs more than a frame, so each effect's last few batches and tables are cached.
        self._recent: dict[tuple[int, object], dict[tuple[Key, ...], tuple[object, object]]] = {}

    def __bool__(self) -> bool:
        return bool(self._sampled)

    def clear(self) -> None:
        self._sampled.clear()
        self.shapes.clear()
        self.signals.clear()
        self.environments.clear()
        self.objects.clear()
        self._places.clear()
        self._recent.clear()
        self.has_edits = False

    def note_edit(self, edited: Sequence[ID] | None = None) -> None:
        """`edited` has evaluated copies of what it touched, if that is known."""
        self.signals.mark_stale(edited)
        self.environments.note_edit(edited)
        self.objects.note_edit(edited)
        self.shapes.mark_stale({each.name for each in edited or ()})
        self._places.clear()
        self.has_edits = True

    def keyed_places(self, tree: NodeTree) -> KeyedPlaces:
        if tree.session_uid not in self._places:
            self._places[tree.session_uid] = keyed_places(tree)
        return self._places[tree.session_uid]

    def recent(self, members: Sequence[Placement], make: Callable[..., T], *arguments: object) -> T:
        """What `make` last gave for these placements of one effect, if the arguments are equal to that call's."""
        recent, key = (
            self._recent.setdefault((members[0].tree.session_uid, make), {}),
            tuple([each.key for each in members]),
        )
        cached = recent.pop(key, None)
        recent[key] = cached if cached and cached[0] == arguments else (arguments, make(*arguments))
        if len(recent) > 3:
            del recent[next(iter(recent))]
        return cast(T, recent[key][1])

    def mark_stale(self, test: Callable[[Key, Sampled], bool]) -> None:
        for (_, key), sampled in self._sampled.items():
            sampled.stale = sampled.stale or test(key, sampled)

    def mark_scene_stale(self, scene: Scene) -> None:
        for (owner, _), sampled in self._sampled.items():
            sampled.stale = sampled.stale or owner == scene.session_uid

    def keep_only(self, scene: Scene, placements: Sequence[Placement]) -> None:
        """Drops the tracks of a scene's other emitters: Blender reports no edits to those it does not evaluate."""
        keys = {placement.key for placement in placements}
        self._sampled = {at: each for at, each in self._sampled.items() if at[0] != scene.session_uid or at[1] in keys}

    def _needed(
        self, scene: Scene, wanted: Wanted, fps: float, times: Times
    ) -> tuple[Sampled | None, tuple[int, int] | None]:
        """The sampled track, if any, and the first and last frame that it must cover, if any."""
        placement, until = wanted.placement, times[1]
        sampled = self._sampled.get((scene.session_uid, placement.key))
        if sampled and sampled.fps != fps:
            sampled = None
        _, plays, _ = placement.plays(fps, until)
        life = placement.life_factor
        if "life" in placement.keyed and plays:
            is_known = (
                sampled and sampled.tracks and not sampled.stale and sampled.first <= plays[0] * fps < sampled.last
            )
            life = float(sampled.tracks[0].at(plays[0])[COLUMNS.life]) if sampled and is_known else 0
        earliest = wanted.earliest(plays, times, life)
        if earliest is None:
            return sampled, None
        return sampled, (math.floor(earliest * fps + 1e-6), math.floor(until * fps + 1e-3) + 1)

    def get(self, scene: Scene, wanted: Wanted, fps: float, times: Times) -> tuple[tuple[Track, ...], bool]:
        """The cached tracks, which are none if there is nothing to draw, and whether they are up to date."""
        if wanted.placement.is_still:
            return wanted.placement.still_tracks, True
        sampled, frames = self._needed(scene, wanted, fps, times)
        if frames is None:
            return (), True
        if sampled is None or not sampled.first < frames[1] <= sampled.last:
            return (), False
        return sampled.tracks, not sampled.stale and sampled.first <= frames[0]

    def update(self, scene: Scene, wanted: Sequence[Wanted], fps: float, times: Times) -> None:
        """Samples whatever these emitters lack at this time."""
        unreported.in_use.add(scene.session_uid)
        for _ in range(2):  # how far a prewarm reaches under a keyed life is known only from the first round
            lacking = [each for each in wanted if not self.get(scene, each, fps, times)[1]]
            if not lacking:
                return
            self._extend(scene, lacking, fps, times)

    def _extend(self, scene: Scene, lacking: Sequence[Wanted], fps: float, times: Times) -> None:
        requests: list[Request] = []
        plans = []
        sizes: Counter[str] = Counter()
        for wanted in lacking:
            placement, (old, frames) = wanted.placement, self._needed(scene, wanted, fps, times)
            assert frames, "a track that is not needed is never lacking"
            first, last = frames
            if last - first > MAX_FRAMES:
                name = placement.emitter.name
                raise ValueError(f'"{name}" needs {last - first:,} frames of its past; the limit is {MAX_FRAMES:,}')
            sizes[placement.tree.name] += last - first
            check_size(placement.tree.name, sizes[placement.tree.name])
            if old is None or old.stale or last < old.first or old.last < first:
                old, gaps = None, [(first, last)]
            else:
                # A simulation starts again each time, so it doubles its track instead.
                ahead = old.last - old.first if old.is_simulated else min(old.last - old.first, AHEAD)
                gaps = []
                if first < old.first:
                    gaps.append((first, old.first))
                if old.last < last:
                    gaps.append((old.last, last + ahead))
            plans.append((placement, old, first, last, slice(len(requests), len(requests) + len(gaps))))
            requests += [Request(placement, *gap) for gap in gaps]

        results = sample(scene, requests, fps)
        for placement, old, first, last, rows in plans:
            new = zip(requests[rows], results[rows], strict=True)
            ranges = [(request.first, request.last, result.tracks) for request, result in new]
            if old:
                ranges.append((old.first, old.last, old.tracks))
            firsts, lasts, by_range = zip(*sorted(ranges, key=lambda each: each[0]), strict=True)
            first, last = max(firsts[0], first - MARGIN), min(lasts[-1], last + MARGIN)
            instances = zip(*by_range, strict=True)
            tracks = tuple(Track.joined(*each).between(first / fps, last / fps) for each in instances)
            is_simulated = any(each.is_simulated for each in results[rows])
            self._sampled[scene.session_uid, placement.key] = Sampled(
                tracks, first, last, fps, is_simulated, bool(placement.keyed)
            )


# The tracks of what viewports show.
shown = state.container(Until.UNDO, Tracks())
