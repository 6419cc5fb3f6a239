"""Puts together what each layer reads of its source, its target and its meshes, for one batch over some frames."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Scene, ViewLayer

from ..core.caching import while_in_use
from ..core.environment.environment import Window, clock_inputs
from ..core.history.clock import SCENE_CLOCK, EmitterClock
from ..core.history.track import Floats
from ..core.law.shape_table import aliases
from ..core.model.effect import Effect
from ..core.model.limits import MAX_SAMPLED_POINTS
from ..core.model.menus import EVENTS
from ..core.objects.mesh_sets import MeshSet
from ..core.objects.tables import NO_OBJECTS, Form, LayerObjects, ObjectTables, PointTables
from ..properties.groups import weight_of
from . import collider_motion
from .ahead import Played, last_turn
from .collider_motion import Motion, Probe
from .edits import Edit
from .object_needs import LayerNeeds, ObjectNeed, needs_of
from .object_samples import ObjectSamples, Wanted
from .placements import Placement, compose
from .sampler import MAX_FRAMES

Needs = Mapping[int, LayerNeeds]

_BLOCK = 16  # frames: playback makes new tables once in so many
_PHASE, _LEAD = 2, 2  # so that a block is whole on the last turn before it is needed
_STILL = range(1)


class Times(NamedTuple):
    """In animation frames: what a batch's particles have lived through, and when its births and its lives end."""

    first: float
    last: float
    last_birth: float
    last_death: float

    def frames(self, until: float = math.inf) -> range:
        """Whole blocks, on which each of the spans of time that hold these ends."""
        last = min(self.last, until)
        first, last = (math.ceil((each - 1e-3) / _BLOCK) for each in (min(self.first, last), last))
        return range((first - 1) * _BLOCK + 1, last * _BLOCK + 1)


class _Request(NamedTuple):
    need: ObjectNeed
    frames: range

    @property
    def probes(self) -> list[Probe]:
        return [Probe(obj, "MATRIX") for obj in self.need.chain or ()]

    @property
    def moving(self) -> list[Probe]:
        return [each for each in self.probes if not each.is_steady]

    @property
    def blocks(self) -> range:
        return range((self.frames.start - 1) // collider_motion.BLOCK, self.frames[-1] // collider_motion.BLOCK + 1)

    @property
    def point_frames(self) -> range:
        return self.frames if self.need.surface and self.need.surface.deforms else _STILL

    @property
    def refusal(self) -> str:
        if self.moving and len(self.frames) > MAX_FRAMES:
            return f"it needs {len(self.frames):,} frames of an object's past; the limit is {MAX_FRAMES:,}"
        plan = self.need.plan
        if plan and (count := len(self.point_frames) * plan.scatter.total) > MAX_SAMPLED_POINTS:
            limit = f"the limit is {MAX_SAMPLED_POINTS:,}. Lower its Spawn Points"
            return f"it needs {count:,} spawn points over {len(self.frames):,} frames; {limit}"
        return ""


def _requests(effect: Effect, index: int, needs: LayerNeeds, times: Times) -> list[_Request | None]:
    layer = effect.layers[index]
    is_read_later = layer.sticks or layer.emission in EVENTS
    ends = times.last_death if is_read_later else times.last_birth, times.last_death
    return [need and _Request(need, times.frames(end)) for need, end in zip(needs[:2], ends, strict=True)]


@while_in_use
def _object_tables(form: Form, points: PointTables | None, matrices: bytes | None, first: int) -> ObjectTables:
    return ObjectTables(form, points, None if matrices is None else np.frombuffer(matrices).reshape(-1, 4, 4), first)


@dataclass(frozen=True)
class _Clocks:
    window: Window
    keys: tuple[object, ...]
    each: Sequence[EmitterClock] = field(compare=False)


@while_in_use
def _layer_objects(
    source: ObjectTables | None,
    target: ObjectTables | None,
    meshes: MeshSet | None,
    weights: tuple[float, ...],
    clocks: _Clocks,
) -> LayerObjects:
    window = clocks.window
    inputs = {f"object {name}": each for name, each in clock_inputs(clocks.each, window).items()}
    inputs["window_start"] = np.asarray(window.first, np.float32)
    for role, tables in (("source", source), ("target", target)):
        inputs |= {f"{role} {name}": each for name, each in (tables.inputs(window.first) if tables else {}).items()}
    if meshes:
        own = {"aliases": aliases(np.array(weights)), "members": len(weights), "poses": meshes.poses, "fps": window.fps}
        inputs |= {f"mesh {name}": np.asarray(each, np.float32) for name, each in own.items()}
    return LayerObjects(source, target, meshes, inputs, any(each is not SCENE_CLOCK for each in clocks.each))


@while_in_use
def _refused(name: str, cause: str) -> LayerObjects:
    return LayerObjects(refusal=f'"{name}" cannot play: {cause}')


class _MissingError(Exception):
    """Something has yet to be sampled."""


def changes(needs: Needs) -> bool:
    """Whether any source or target moves or deforms."""
    placed = [_Request(each, _STILL) for own in needs.values() for each in own[:2] if each]
    return any(each.moving or (each.need.surface and each.need.surface.deforms) for each in placed)


class ObjectCache:
    def __init__(self, played: Played) -> None:
        self._played = played
        self.samples, self._motion = ObjectSamples(), Motion()
        self._hidden: set[int] = set()
        self._needs: dict[object, tuple[object, Needs]] = {}  # until the next edit

    def __bool__(self) -> bool:
        return bool(self.samples or self._motion)

    def clear(self) -> None:
        for each in vars(self).values():
            each.clear()

    def note_edit(self, edited: Sequence[ID] | None) -> None:
        self.samples.note_edit(edit := Edit.of(edited))
        self._motion.mark_stale(edit, self._hidden)
        self._needs.clear()

    def needs(self, effect: Effect, placement: Placement, fps: float) -> Needs:
        """Blender reports no object that a frame handler adds or deletes."""
        key, given = (placement.tree.session_uid, placement.key), (effect, fps, len(bpy.data.objects))
        if key not in self._needs or self._needs[key][0] != given:
            self._needs[key] = given, needs_of(placement.tree, effect, placement, fps)
        return self._needs[key][1]

    def _wanted(self, effect: Effect, needs: Needs, times: Times) -> tuple[list[Wanted], list[_Request]]:
        every = (each for index, own in needs.items() for each in _requests(effect, index, own, times))
        requests = [each for each in every if each and not each.refusal]
        wanted = {each.meshes: Wanted(each.meshes) for each in needs.values() if each.meshes}
        surfaces = {each.need.surface: Wanted(each.need.surface) for each in requests if each.need.surface}
        for each in requests:
            if each.need.surface and each.need.plan:
                surfaces[each.need.surface].plans.append((each.need.plan, each.point_frames))
        return [*wanted.values(), *surfaces.values()], requests

    def update(self, scene: Scene, view_layer: ViewLayer, effect: Effect, needs: Needs, times: Times) -> None:
        """This writes Blender data, so it must not be called while drawing."""
        wanted, requests = self._wanted(effect, needs, times)
        self.samples.update(scene, view_layer, wanted)
        for each in requests:
            self._motion.update(scene, each.moving, each.blocks)
        if (frame := self._played.get(scene.session_uid)) is not None:
            self._work_ahead(scene, view_layer, requests, frame)

    def _work_ahead(self, scene: Scene, view_layer: ViewLayer, requests: Sequence[_Request], frame: int) -> None:
        """Samples a share of the next block, for what is still read on this frame."""
        last = last_turn(frame, _PHASE) + _LEAD + _BLOCK
        for each in (it for it in requests if frame in it.frames):
            surface, plan = each.need[:2]
            self._motion.work_ahead(scene, each.moving, each.blocks.stop, frame + _BLOCK)
            if surface and surface.deforms and plan:
                later = range(each.frames.stop, min(last, each.frames[-1] + _BLOCK) + 1)
                self.samples.work_ahead(scene, view_layer, surface, plan, later)

    def _matrices(self, scene: Scene, request: _Request) -> Iterator[Floats]:
        for probe in request.probes:
            samples = None if probe.is_steady else self._motion.get(scene, probe)
            rows = probe.from_keys([]) if probe.is_steady else samples and samples.over(request.blocks)
            if rows is None:
                raise _MissingError
            yield rows
        if request.need.is_collection:
            yield np.eye(4)[None]

    def _tables(self, scene: Scene, request: _Request) -> ObjectTables:
        (surface, plan, chain, is_collection), points, matrices = request.need, None, None
        if surface and plan and (points := self.samples.points(scene, surface, plan, request.point_frames)) is None:
            raise _MissingError
        if chain is not None:
            rows = list(self._matrices(scene, request))
            matrices = compose(chain if is_collection else chain[:-1], rows).astype(float).tobytes()
        moves = bool(request.moving)
        form = Form(bool(surface and surface.deforms), chain is not None, moves)
        return _object_tables(form, points, matrices, request.blocks.start * collider_motion.BLOCK * moves)

    def _layer(
        self, scene: Scene, name: str, needs: LayerNeeds, requests: Sequence[_Request | None], clocks: _Clocks
    ) -> LayerObjects:
        sampled = [needs.meshes, *(each.need.surface for each in requests if each)]
        causes = [needs.refusal, *(each.refusal for each in requests if each)]
        causes += [self.samples.failure(scene, each) for each in sampled if each]
        weights = tuple([weight_of(obj) for obj in needs.meshes.objects]) if needs.meshes else ()
        if needs.meshes and not any(weights):
            causes.append("all of its meshes have a weight of zero")
        if cause := next(filter(None, causes), ""):
            return _refused(name, cause)
        if (meshes := needs.meshes and self.samples.meshes(scene, needs.meshes)) is None and needs.meshes:
            raise _MissingError
        source, target = (each and self._tables(scene, each) for each in requests)
        return _layer_objects(source, target, meshes, weights, clocks)

    def get(
        self,
        scene: Scene,
        view_layer: ViewLayer,
        effect: Effect,
        needs: Needs,
        times: Times,
        fps: float,
        clocks: Sequence[EmitterClock],
    ) -> tuple[tuple[LayerObjects, ...] | None, bool]:
        """For each layer, if what is cached covers these times, and whether it is up to date. Drawing may call it."""
        wanted, requests = self._wanted(effect, needs, times)
        lacking = [self.samples.is_lacking(scene, each) for each in wanted]
        lacking += [self._motion.is_lacking(scene, each.moving, each.blocks) for each in requests]
        moving = (it.obj for each in requests for it in each.moving)
        self._hidden |= {obj.session_uid for obj in moving if not obj.visible_get(view_layer=view_layer)}
        frames, clocks = (times.frames(), clocks) if changes(needs) else (_STILL, [SCENE_CLOCK])
        timing = _Clocks(Window(frames.start - 1, frames.stop, fps), tuple([each.key for each in clocks]), clocks)
        found = [NO_OBJECTS] * len(effect.layers)
        try:
            for index, own in needs.items():
                found[index] = self._layer(
                    scene, effect.layers[index].name, own, _requests(effect, index, own, times), timing
                )
        except _MissingError:
            return None, False
        return tuple(found), not any(lacking)
