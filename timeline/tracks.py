"""Caches sampled tracks, extends them as time moves, and marks the ones that an edit makes stale."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, product
from typing import NamedTuple, TypeVar, cast

import numpy as np
from bpy.types import ID, NodeTree, Scene

from .. import state
from ..core.history.batch import EmitterBatch, Source
from ..core.history.clock import SCENE_CLOCK, EmitterClock
from ..core.history.track import COLUMNS, Track
from ..core.schedule.reach import Reach
from ..core.schedule.runs import SLACK_SECONDS
from ..properties.stubs import full_context
from ..state import Until
from . import unreported
from .ahead import Job, Played, Playhead, Task
from .environments import Environments
from .layer_keys import KeyedPlaces, keyed_places
from .layer_objects import ObjectCache
from .placements import Key, Placement
from .sampled import MARGIN, Sampled, Stretch
from .sampler import AHEAD, MAX_FRAMES, Request, check_size, sample
from .shapes import Shapes
from .signals import Signals

LEAD = AHEAD // 2  # frames: playback begins on so many more when only so many are left
_CROWD = 32  # emitters, from which sampling or joining them takes about as long as a frame
_SPARE_SAMPLES = 4096  # frames of all the emitters of one effect
_SAMPLING_TASKS = 24  # the most in one job, which leaves some of the lead for the batches
_FEWEST_SAMPLED = 16  # emitters in a task, since each sampling makes Blender rebuild its relations

T = TypeVar("T")
Times = tuple[float, float]  # the first and the last moment whose particles are wanted, in seconds

_playhead = state.container(Until.LOAD, Playhead())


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


class _Extension(NamedTuple):
    """The frames that one emitter's tracks are to cover."""

    placement: Placement
    sampled: Sampled
    first: int
    last: int

    def requests(self) -> list[Request]:
        return [Request(self.placement, *gap) for gap in self.sampled.gaps(self.first, self.last)]


def _fill_gaps(scene: Scene, extensions: Sequence[_Extension], fps: float) -> None:
    asked = [(each.sampled, request) for each in extensions for request in each.requests()]
    for (sampled, request), result in zip(asked, sample(scene, [each for _, each in asked], fps), strict=True):
        sampled.add([Stretch(request.first, request.last, result.tracks)])
        sampled.is_simulated = result.is_simulated


def _margins(wanted: Sequence[Wanted]) -> dict[NodeTree, int]:
    """The frames that each effect's tracks have to spare. A batch costs as much to join as it has pieces."""
    counts = Counter(each.placement.tree for each in wanted)
    return {tree: min(MARGIN, _SPARE_SAMPLES // count) for tree, count in counts.items()}


def _is_scrubbing() -> bool:
    return any(window.screen.is_scrubbing for window in full_context().window_manager.windows)


class Tracks:
    def __init__(self, shapes: Shapes | None = None) -> None:
        self._jobs: dict[int, tuple[list[Placement], Job]] = {}  # of each scene, for as long as it has those
        self._sampled: dict[tuple[int, Key], Sampled] = {}
        self.shapes = shapes or Shapes()
        self.signals = Signals()
        self._played: Played = {}
        self.environments = Environments(self._played)
        self.objects = ObjectCache(self._played)
        self.has_edits = False  # since the last change of frame, so a value may differ from what its keys give
        self._places: dict[int, KeyedPlaces] = {}
        # Joining hundreds of tracks costs more than a frame, so each effect's last few batches and tables are cached.
        self._recent: dict[tuple[int, object], dict[tuple[Key, ...], tuple[object, object]]] = {}
        self._next_batches: dict[int, list[tuple[object, EmitterBatch]]] = {}  # with their arguments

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
        self._next_batches.clear()
        self._jobs.clear()
        self.has_edits = False

    def note_edit(self, edited: Sequence[ID] | None = None) -> None:
        """`edited` has evaluated copies of what it touched, if that is known."""
        self.signals.mark_stale(edited)
        self.environments.note_edit(edited)
        self.objects.note_edit(edited)
        self.shapes.mark_stale({each.name for each in edited or ()})
        self._places.clear()
        self._jobs.clear()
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
        if not cached or cached[0] != arguments:
            ready = self._next_batches.get(members[0].tree.session_uid, [])
            cached = next((ready.pop(at) for at, each in enumerate(ready) if each[0] == arguments), None)
        recent[key] = arguments, cached[1] if cached else make(*arguments)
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
        """Samples whatever these emitters lack at this time. In playback it does a share of what they soon will."""
        unreported.in_use.add(scene.session_uid)
        frame = math.floor(times[1] * fps + 1e-3)
        step = _playhead.move(scene.session_uid, frame) if self is shown else 0
        self._played[scene.session_uid] = frame if step else None
        if step is None:
            self._jobs.pop(scene.session_uid, None)
        for _ in range(2):  # how far a prewarm reaches under a keyed life is known only from the first round
            if not (lacking := [each for each in wanted if not self.get(scene, each, fps, times)[1]]):
                break
            # After a jump, a crowd could not begin to play without a pause.
            leads = bool(step) or (step is None and len(wanted) >= _CROWD and not _is_scrubbing())
            self._extend(scene, lacking, fps, times, LEAD * leads, _margins(wanted))
        if step:
            self._work_ahead(scene, wanted, fps, frame, step)

    def _extend(
        self, scene: Scene, lacking: Sequence[Wanted], fps: float, times: Times, lead: int, margins: dict[NodeTree, int]
    ) -> None:
        extensions = []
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
            if old is None or old.stale or not old.adjoins(first, last):
                old, last = Sampled([], fps, bool(placement.keyed)), last + lead
            elif old.stretches[-1].last < last:
                # A simulation starts again each time, so it doubles its track instead.
                last += old.stretches[-1].last - old.stretches[0].first if old.is_simulated else LEAD
            elif not old.is_simulated:
                last += lead
            extensions.append(_Extension(placement, old, first, last))
        _fill_gaps(scene, extensions, fps)
        for placement, sampled, first, last in extensions:
            self._sampled[scene.session_uid, placement.key] = sampled.joined(first, last, margins[placement.tree])

    def _ending(self, scene: Scene, wanted: Sequence[Wanted], fps: float, frames: range) -> Iterator[Wanted]:
        """Those whose tracks end on one of these frames, and will be needed there."""
        for each in wanted:
            sampled = self._sampled.get((scene.session_uid, each.placement.key))
            is_ending = sampled and sampled.last in frames and not (sampled.stale or sampled.is_simulated)
            if sampled and is_ending and self._needed(scene, each, fps, (sampled.last / fps, sampled.last / fps))[1]:
                yield each

    def _work_ahead(self, scene: Scene, wanted: Sequence[Wanted], fps: float, frame: int, step: int) -> None:
        placements = [each.placement for each in wanted]
        known, job = self._jobs.get(scene.session_uid, ([], None))
        if not job or known != placements:
            if not any(self._ending(scene, wanted, fps, range(frame + 1, frame + LEAD + 1))):
                return
            extensions, last = [], frame + AHEAD
            for each in self._ending(scene, wanted, fps, range(frame + 1, last)):
                sampled, frames = self._needed(scene, each, fps, (frame / fps, frame / fps))
                if sampled and frames:
                    extensions.append(_Extension(each.placement, sampled, max(frames[0], sampled.first), last))
            deadline = min((each.sampled.last - 1 for each in extensions), default=frame)
            job = Job(self._tasks(scene, extensions, fps, _margins(wanted)), deadline)
            self._jobs[scene.session_uid] = placements, job
        job.advance(frame, step)

    def _tasks(
        self, scene: Scene, extensions: Sequence[_Extension], fps: float, margins: dict[NodeTree, int]
    ) -> Iterator[Task]:
        """Longer tracks are made for some emitters at a time, and put in use for one effect at a time."""
        longer: dict[Key, Sampled] = {}

        def extend(some: Sequence[_Extension]) -> None:
            _fill_gaps(scene, some, fps)
            longer.update({it.key: each.joined(first, last, margins[it.tree]) for it, each, first, last in some})

        def put_in_use(own: Sequence[_Extension]) -> None:
            for placement, sampled, *_ in own:
                if self._sampled.get(at := (scene.session_uid, placement.key)) is sampled and not sampled.stale:
                    self._sampled[at] = longer[placement.key]

        def replacements(own: Sequence[_Extension]) -> dict[Track, Track]:
            pairs = (zip(each.sampled.tracks, longer[each.placement.key].tracks, strict=True) for each in own)
            return dict(chain.from_iterable(pairs))

        size = max(math.ceil(len(extensions) / _SAMPLING_TASKS), _FEWEST_SAMPLED)
        yield from (partial(extend, extensions[first : first + size]) for first in range(0, len(extensions), size))
        by_effect: dict[int, list[_Extension]] = {}
        for each in extensions:
            by_effect.setdefault(each.placement.tree.session_uid, []).append(each)
        for uid, own in by_effect.items():
            if len(own) >= _CROWD:
                yield from self._batch_tasks(uid, partial(replacements, own))
            yield partial(put_in_use, own)

    def _batch_tasks(self, effect_uid: int, replacements: Callable[[], dict[Track, Track]]) -> Iterator[Task]:
        """They make the batches that an effect will have with other tracks."""
        ready = self._next_batches[effect_uid] = []

        def join() -> None:
            longer = replacements()
            for arguments, _ in self._recent.get((effect_uid, EmitterBatch), {}).values():
                (sources,) = cast("tuple[list[Source]]", arguments)
                if any(each.track in longer for each in sources):
                    sources = [replace(each, track=longer.get(each.track, each.track)) for each in sources]
                    ready.append(((sources,), EmitterBatch(sources)))

        def work_out(*names: str) -> None:
            for (_, batch), name in product(ready, names):
                getattr(batch, name)

        yield from (join, partial(work_out, "extremes"), partial(work_out, "scales", "path"))


# The tracks of what viewports show.
shown = state.container(Until.UNDO, Tracks())
