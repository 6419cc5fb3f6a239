"""Reads single animated numbers over time: from their F-curves, or through a scratch scene for drivers and the NLA."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np
from bpy.types import ID, FCurve, Keyframe, NodeTree, Object, Scene, bpy_prop_array

from ..core.history.signal import GAUSS, Signal
from ..core.history.track import Floats
from ..properties.channels import Animated
from ..properties.stubs import present
from ..properties.typed import effect_of
from . import render_job, simulation
from .sampler import AHEAD, MAX_FRAMES
from .scratch import scratch_scene
from .unreported import unobserved

T = TypeVar("T")

_HORIZON = 1024  # frames of an endless F-curve's history that are read at a time
_MARGIN = 128  # frames that stay cached before a window
_name_of = attrgetter("id_type", "name")  # which an evaluated copy shares with its original
_get_target = attrgetter(
    "data_path",
    "bone_target",
    "transform_type",
    "transform_space",
    "rotation_mode",
    "context_property",
    "fallback_value",
)
_KEY_FIELDS = {"co": 2, "handle_left": 2, "handle_right": 2, "back": 1, "amplitude": 1, "period": 1}


class Request(NamedTuple):
    first: int  # animation frames
    last: int
    is_history: bool  # it will go on being wanted from the same first frame
    emitter: Object | None = None  # for an effect's number: one that plays it


@dataclass
class _Read:
    owner: object  # by `_name_of`
    fps: float
    first: float
    last: float
    signal: Signal
    is_sampled: bool
    keys: object = None  # equal for an equal F-curve or driver
    is_doubted: bool = False  # it is good if that is still equal
    is_stale: bool = False


def _whole_frames(number: Animated, first: float, last: float) -> Floats:
    if last - first > MAX_FRAMES:
        needs = f"{last - first:,.0f} frames of its {number.label.lower()}"
        raise ValueError(f'"{number.owner.name}" needs {needs}; the limit is {MAX_FRAMES:,}')
    return np.arange(math.ceil(first), math.floor(last) + 1.0)


def _places(edges: Floats) -> list[float]:
    """The frames that a signal is sampled at, in order."""
    return [*(edges[:-1, None] + np.diff(edges)[:, None] * (0, *GAUSS)).ravel().tolist(), edges[-1]]


def _signal(number: Animated, edges: Floats, fps: float, values: list[float]) -> Signal:
    found = np.nan_to_num(np.array(values, float)).clip(number.low, number.high)
    signal = Signal.sampled(edges / fps, found[::3], found[:-1].reshape(-1, 3)[:, 1:])
    signal.end.clip(number.low, number.high, out=signal.end)
    return signal


def _is_level(a: Keyframe, b: Keyframe) -> bool:
    is_plain = a.interpolation in ("LINEAR", "BEZIER")
    return a.interpolation == "CONSTANT" or (is_plain and a.co.y == a.handle_right.y == b.handle_left.y == b.co.y)


def _key_field(curve: FCurve, name: str, width: int = 1, kind: type = np.float32) -> Floats:
    curve.keyframe_points.foreach_get(name, found := np.empty(len(curve.keyframe_points) * width, kind))
    return found


def _keys_of(curve: FCurve) -> object:
    """Equal for equal curves. Those with envelopes or baked samples are never taken for equal."""
    if curve.sampled_points or any(each.type == "ENVELOPE" for each in curve.modifiers):
        return object()
    values = (getattr(each, name) for each in curve.modifiers for name in each.bl_rna.properties.keys()[1:])
    modifiers = [each[:] if isinstance(each, bpy_prop_array) else each for each in values]  # pyright: ignore[reportIndexIssue]
    menus = (_key_field(curve, name, kind=np.int32) for name in ("interpolation", "easing"))
    columns = (*menus, *(_key_field(curve, *each) for each in _KEY_FIELDS.items()))
    return curve.extrapolation, modifiers, *(each.tobytes() for each in columns)


def _driver_of(number: Animated) -> object:
    """Equal for equal drivers, if an edit to nothing but their effect cannot change what they give."""
    data = present(number.owner.animation_data)
    curve = data.drivers.find(number.key[1], index=number.key[2])
    if (
        not isinstance(number.owner, NodeTree)
        or data.nla_tracks
        or curve is None
        or (driver := present(curve.driver)).use_self
    ):
        return object()
    targets = [(each, target) for each in driver.variables for target in each.targets]
    if any(target.id == number.owner for _, target in targets):
        return object()
    variables = [(each.name, each.type, it.id and it.id.session_uid, _get_target(it)) for each, it in targets]
    return driver.type, driver.expression, curve.mute, variables, _keys_of(curve)


def _source_of(number: Animated) -> object:
    if number.needs_sampling:
        return _driver_of(number)
    return _keys_of(curve) if (curve := number.curve()) else object()


def _edges(number: Animated, curve: FCurve, first: float, last: float) -> Floats:
    """Every frame and key. With no ends, only those between which the curve changes."""
    frames = _key_field(curve, "co", 2)[::2].astype(float)
    if math.isfinite(first):
        return np.union1d(_whole_frames(number, first, last), frames[(first < frames) & (frames < last)])
    pairs = (each for each in pairwise(curve.keyframe_points) if not _is_level(*each))
    changing = (_whole_frames(number, a.co.x, b.co.x) for a, b in pairs)
    return np.unique(np.concatenate([frames, (frames.min() - 1, frames.max() + 1), *changing]))


def _from_blender(scene: Scene, wanted: Mapping[Animated, Request], frames: list[float]) -> list[list[float]]:
    """Each number's value at each frame."""
    hosts = [each.owner if isinstance(each.owner, Object) else request.emitter for each, request in wanted.items()]
    objects = list(dict.fromkeys(filter(None, hosts)))
    with unobserved(scene), ExitStack() as exits:
        scratch = exits.enter_context(scratch_scene(scene, objects, with_scene=None in hosts))
        if simulation.is_needed(scratch):
            exits.close()
            scratch = exits.enter_context(simulation.simulated(scene, objects, int(frames[-1])))
        depsgraph = present(scratch.scene.view_layers[0].depsgraph)
        evaluated = dict(zip(objects, scratch.objects, strict=True))

        def owner(number: Animated, host: Object | None) -> ID:
            if host is None:
                return scratch.scene.evaluated_get(depsgraph)
            return effect_of(evaluated[host]) if isinstance(number.owner, NodeTree) else evaluated[host]

        found: list[list[float]] = [[] for _ in wanted]
        for frame in frames:
            for _ in range(2):  # a driver that reads its own object's transform takes two evaluations to settle
                scratch.set_frame(frame)
            for values, number, host in zip(found, wanted, hosts, strict=True):
                values.append(number.value(owner(number, host)))
        return found


class Signals:
    """What has been read. A frame's piece depends on that frame alone, so it does not matter which come first."""

    def __init__(self) -> None:
        self.read: dict[tuple[int, tuple[int, str, int]], _Read] = {}

    def clear(self) -> None:
        self.read.clear()

    def mark_stale(self, edited: Sequence[ID] | None = None) -> None:
        """After an edit to these datablocks, or to any. Blender lists those that it reaches through drivers too."""
        names = set(map(_name_of, edited or ()))
        for each in self.read.values():
            is_edited = edited is None or each.owner in names
            each.is_doubted |= is_edited or not each.is_sampled
            each.is_stale |= each.is_sampled and is_edited and (edited is None or len(names) > 1)


class Reader:
    """Keys are read whenever they are asked for. Drivers and the NLA need `completed`, which drawing must not call."""

    def __init__(self, signals: Signals, scene: Scene, fps: float) -> None:
        self._read, self.scene, self.fps, self._uid = signals.read, scene, fps, scene.session_uid
        self.lacking: dict[Animated, Request] = {}
        self.misses = 0  # how often it has given what is out of date, or nothing

    def _known(self, number: Animated) -> _Read | None:
        read = self._read.get((self._uid, number.key))
        if read is None or read.fps != self.fps or read.is_sampled != number.needs_sampling:
            return None
        if read.is_doubted:
            read.is_doubted, read.is_stale = False, read.is_stale or read.keys != _source_of(number)
        return read

    def get(self, number: Animated, request: Request) -> Signal | None:
        read = self._known(number)
        covering = read.signal if read and read.first <= request.first and request.last <= read.last else None
        if read and covering and not read.is_stale:
            return covering
        if not number.needs_sampling:
            try:
                return self._from_keys(number, request)
            except ValueError:  # `completed` raises it again
                covering = None
        earlier = self.lacking.get(number, request)
        self.lacking[number] = request._replace(
            first=min(request.first, earlier.first), last=max(request.last, earlier.last)
        )
        self.misses += 1
        return covering

    def _continued(self, number: Animated, request: Request) -> _Read | None:
        """What is known, if a request only goes further."""
        old = self._known(number)
        return old if old and not old.is_stale and old.first <= request.first <= old.last else None

    def _store(self, number: Animated, request: Request, new: Signal, frames: tuple[float, float]) -> Signal:
        (first, last), old = frames, self._continued(number, request)
        keys = old.keys if old else _source_of(number)
        if old:
            first = old.first if request.is_history else max(old.first, request.first - _MARGIN)
            new = old.signal.since(first / self.fps).followed_by(new.since(old.last / self.fps))
        self._read[self._uid, number.key] = _Read(
            _name_of(number.owner), self.fps, first, last, new, number.needs_sampling, keys
        )
        return new

    def _from_keys(self, number: Animated, request: Request) -> Signal:
        if (curve := number.curve()) is None:  # a script has just removed it
            return _signal(number, np.zeros(1), self.fps, [number.value()])
        old = self._continued(number, request)
        first, last = old.last if old else request.first, request.last
        if request.is_history and (curve.modifiers or curve.extrapolation != "CONSTANT" or not curve.keyframe_points):
            _whole_frames(number, request.first, last)
            last += min(_HORIZON, MAX_FRAMES - (last - request.first))
        elif request.is_history:
            first, last = -math.inf, math.inf
            self._read.pop((self._uid, number.key), None)
        edges = _edges(number, curve, first, last)
        new = _signal(number, edges, self.fps, list(map(curve.evaluate, _places(edges))))
        return self._store(number, request, new, (first, last))

    def _sample(self, wanted: Mapping[Animated, Request]) -> None:
        olds = {number: self._continued(number, request) for number, request in wanted.items()}
        earliest = min(wanted, key=lambda each: old.last if (old := olds[each]) else wanted[each].first)
        first = old.last if (old := olds[earliest]) else wanted[earliest].first
        last = max(
            max(each.last for each in wanted.values()), *(each.last if each else first for each in olds.values())
        )
        _whole_frames(earliest, wanted[earliest].first, last)
        edges = np.arange(first, last + 1.0 + (AHEAD if any(olds.values()) else 0))
        found = render_job.on_main_thread(lambda: _from_blender(self.scene, wanted, _places(edges)))
        for (number, request), values in zip(wanted.items(), found, strict=True):
            self._store(number, request, _signal(number, edges, self.fps, values), (first, edges[-1]))

    def completed(self, work: Callable[[], T]) -> T:
        """Repeats some work until it lacks nothing: what it is given can decide what else it needs.

        Raises ValueError for what is past a limit.
        """
        while True:
            self.lacking = {}
            found = work()
            if not self.lacking:
                return found
            for number, request in self.lacking.items():
                if not number.needs_sampling:
                    self._from_keys(number, request)
            self._sample(self.lacking)
