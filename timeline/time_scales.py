"""Reads the time scales of emitters and scenes, and makes each emitter's clock from the two."""

import math
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from bpy.types import FCurve, Keyframe, Object, Scene

from ..core.history.clock import SCENE_CLOCK, EmitterClock, Steps
from ..core.history.track import Floats
from ..properties.groups import MAX_TIME_SCALE, read_scene
from ..properties.stubs import present
from ..properties.typed import emitter_props
from . import render_job, simulation
from .channels import TIME_SCALE, curves, is_played
from .placements import Placement
from .sampler import AHEAD, MAX_FRAMES
from .scratch import scratch_scene
from .unreported import unobserved

Owner = Object | Scene

_HORIZON = 1024  # frames of an endless F-curve that are read at a time
_GAUSS = 0.5 + np.array((-0.5, 0.5)) / math.sqrt(3)  # the two places whose mean is exactly that of any cubic

_steady = lru_cache(maxsize=1024)(Steps.steady)
_clock = lru_cache(maxsize=8192)(EmitterClock.of)


def _value(owner: Owner) -> float:
    return (read_scene(owner) if isinstance(owner, Scene) else emitter_props(owner)).time_scale


def _curves(owner: Owner) -> list[FCurve]:
    return [curve for curve in curves(owner) if curve.data_path == TIME_SCALE]


def needs_sampling(owner: Owner) -> bool:
    """Whether a driver or the NLA has a part in its time scale."""
    data = owner.animation_data
    return bool(data and (data.drivers.find(TIME_SCALE) or (data.nla_tracks and _curves(owner))))


def _means(edges: Floats, read: Callable[[float], float]) -> Floats:
    places = edges[:-1, None] + np.diff(edges)[:, None] * _GAUSS
    values = np.nan_to_num(list(map(read, places.ravel().tolist()))).clip(0, MAX_TIME_SCALE)
    return values.reshape(places.shape).mean(axis=1)


def _whole_frames(owner: Owner, first: float, last: float) -> Floats:
    if last - first > MAX_FRAMES:
        raise ValueError(
            f'"{owner.name}" needs {last - first:,.0f} frames of its time scale; the limit is {MAX_FRAMES:,}'
        )
    return np.arange(math.ceil(first), math.floor(last) + 1.0)


def _is_level(a: Keyframe, b: Keyframe) -> bool:
    is_plain = a.interpolation in ("LINEAR", "BEZIER")
    return a.interpolation == "CONSTANT" or (is_plain and a.co.y == a.handle_right.y == b.handle_left.y == b.co.y)


@dataclass
class _Read:
    """One owner's time scale from one animation frame to another."""

    name: str
    fps: float
    first: float
    last: float
    steps: Steps | None  # over the scene's seconds. None if it is not animated
    is_sampled: bool = False
    is_stale: bool = False


def _from_keys(owner: Owner, fps: float, first: int, last: int) -> _Read:
    """A curve that is level beyond its keys is read whole, and only where it changes."""
    curve = next(filter(is_played, _curves(owner)), None)
    if curve is None:
        return _Read(owner.name, fps, -math.inf, math.inf, None)
    keys = list(curve.keyframe_points)
    frames = np.array([key.co.x for key in keys])
    if curve.modifiers or curve.extrapolation != "CONSTANT" or not keys:
        begin, end = first, last + min(_HORIZON, max(MAX_FRAMES - (last - first), 0))
        edges = np.union1d(_whole_frames(owner, begin, end), frames[(begin < frames) & (frames < end)])
    else:
        begin, end = -math.inf, math.inf
        changing = (_whole_frames(owner, a.co.x, b.co.x) for a, b in pairwise(keys) if not _is_level(a, b))
        edges = np.unique(np.concatenate([frames, (frames.min() - 1, frames.max() + 1), *changing]))
    return _Read(owner.name, fps, begin, end, Steps(edges[:-1] / fps, _means(edges, curve.evaluate)).merged())


def _from_blender(scene: Scene, owner: Owner, edges: Floats) -> Floats:
    objects = [owner] if isinstance(owner, Object) else []
    with unobserved(scene), ExitStack() as exits:
        scratch = exits.enter_context(scratch_scene(scene, objects, with_scene=not objects))
        if simulation.is_needed(scratch):
            exits.close()
            scratch = exits.enter_context(simulation.simulated(scene, objects, int(edges[-1])))
        depsgraph = present(scratch.scene.view_layers[0].depsgraph)
        evaluated = scratch.objects[0] if objects else scratch.scene.evaluated_get(depsgraph)

        def read(frame: float) -> float:
            for _ in range(2):  # a driver that reads its own object's transform takes two evaluations to settle
                scratch.set_frame(frame)
            return _value(evaluated)

        return _means(edges, read)


class TimeScales:
    """Keys are read whenever they are asked for. Drivers and the NLA need `update`, which drawing must not call."""

    def __init__(self) -> None:
        self._read: dict[tuple[int, int], _Read] = {}

    def clear(self) -> None:
        self._read.clear()

    def mark_stale(self, edited: Collection[str] | None = None) -> None:
        """After an edit. What was sampled stays good unless its owner is named, or nothing is."""
        self._read = {key: each for key, each in self._read.items() if each.is_sampled}
        for each in self._read.values():
            each.is_stale |= edited is None or each.name in edited

    def _steps(self, scene: Scene, owner: Owner, fps: float, first: int, last: int) -> tuple[Steps | None, bool]:
        """What is known of it over some animation frames, and whether that is up to date."""
        key = scene.session_uid, owner.session_uid
        read = self._read.get(key)
        is_covered = read is not None and read.fps == fps and read.first <= first and last <= read.last
        if read is None or read.is_stale or not is_covered:
            if needs_sampling(owner):
                return read.steps if read and is_covered else None, False
            first = min(first, int(read.first)) if read and math.isfinite(read.first) else first
            read = self._read[key] = _from_keys(owner, fps, first, last)
        return read.steps or _steady(_value(owner)), True

    def _sample(self, scene: Scene, owner: Owner, fps: float, first: int, last: int) -> None:
        key = scene.session_uid, owner.session_uid
        old = self._read.get(key)
        kept = (
            old.steps if old and old.is_sampled and not old.is_stale and old.fps == fps and old.first <= first else None
        )
        begin, end = (old.first, max(last, old.last) + AHEAD) if old and kept else (first, last)
        edges = _whole_frames(owner, begin, end)
        edges = edges[edges >= old.last] if old and kept else edges
        new = Steps(edges[:-1] / fps, render_job.on_main_thread(lambda: _from_blender(scene, owner, edges)))
        steps = Steps(np.append(kept.start, new.start), np.append(kept.value, new.value)) if kept else new
        self._read[key] = _Read(owner.name, fps, begin, end, steps.merged(), is_sampled=True)

    def _retimed(
        self, scene: Scene, placements: Sequence[Placement], fps: float, until: float
    ) -> dict[Placement, tuple[float, int, int]]:
        """Those that may have a clock of their own, with their first play's time and the frames that it needs."""
        is_steady = _value(scene) == 1 and not _curves(scene)
        plays = {each: each.plays(fps, until)[1] for each in placements if each.has_time_scale or not is_steady}
        last = math.floor(until * fps + 1e-3) + 1
        return {each: (at[0], min(math.floor(at[0] * fps), last - 1), last) for each, at in plays.items() if at}

    def update(self, scene: Scene, placements: Sequence[Placement], fps: float, until: float) -> None:
        retimed = self._retimed(scene, placements, fps, until)
        for placement, (_, first, last) in sorted(retimed.items(), key=lambda each: each[1]):
            for owner in (scene, placement.emitter):
                if not self._steps(scene, owner, fps, first, last)[1]:
                    self._sample(scene, owner, fps, first, last)

    def clocks(
        self, scene: Scene, placements: Sequence[Placement], fps: float, until: float
    ) -> tuple[dict[Placement, EmitterClock], set[Placement]]:
        """Those that are known, good up to a time in seconds, and the placements that need `update`."""
        clocks, lacking = dict.fromkeys(placements, SCENE_CLOCK), set()
        for placement, (first_play, *frames) in self._retimed(scene, placements, fps, until).items():
            try:
                found = [self._steps(scene, owner, fps, *frames) for owner in (placement.emitter, scene)]
            except ValueError:  # `update` raises it again, and reports it
                found = [(None, False)] * 2
            (own, _), (scenes, _) = found
            if own and scenes:
                clocks[placement] = _clock(own, scenes, first_play)
            else:
                del clocks[placement]
            if not all(is_current for _, is_current in found):
                lacking.add(placement)
        return clocks, lacking
