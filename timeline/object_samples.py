"""Samples the geometry that layers need, and keeps it until an edit touches it.

Whole poses are kept beside the spawn points that come from them, so that no change to a layer's numbers samples again.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import cast

import numpy as np
from bpy.types import Image, Object, Scene, ViewLayer

from ..core.caching import Recent, while_in_use
from ..core.model.limits import MAX_SET_TRIANGLES
from ..core.model.settings import Vector
from ..core.objects.binding import Binding, FramePoints, Plan
from ..core.objects.mesh_sets import Member, MeshSet
from ..core.objects.surface import Pose
from ..core.objects.tables import PointTables
from ..properties import surfaces
from ..properties.assets import linear_pixels
from ..properties.stubs import present
from ..properties.surfaces import Pictures, PoseReader
from . import render_job, simulation
from .ahead import TURN
from .clock import Clock, current_frame
from .edits import Edit
from .object_needs import MeshNeed, SurfaceNeed
from .scratch import ScratchScene

_POSE_BYTES = 256 * 2**20  # of one surface. Beyond that, a change to its spawn points samples again
_SPARE_FRAMES = 64  # whose points stay cached on either side of what is needed
_MOST_AHEAD = 512
_PICTURE_SIDE = 2048


@dataclass(eq=False)
class _Points:
    binding: Binding
    frames: dict[int, FramePoints] = field(default_factory=dict)


@while_in_use
def _tables(points: _Points, frames: range, deforms: bool) -> PointTables:
    return PointTables(
        frames[0], [points.frames[each] for each in frames], points.binding.plan.kind != "CHANGING", deforms
    )


@dataclass(eq=False)
class _Sampled:
    depends_on: frozenset[str] = frozenset()
    is_hidden: bool = False
    is_simulated: bool = False
    is_stale: bool = True
    failure: str = ""
    meshes: MeshSet | None = None
    mesh_frames: Sequence[float] = ()
    reader: PoseReader = field(default_factory=PoseReader)
    reference: Pose | None = None  # on the scene's first frame
    center: Vector | None = None
    poses: dict[int, Pose] = field(default_factory=dict)
    points: Recent = field(default_factory=Recent)

    def points_of(self, plan: Plan) -> _Points:
        plan = plan._replace(scatter=plan.scatter._replace(center=self.center))
        return self.points.get(plan, lambda: _Points(Binding(plan, present(self.reference), surfaces.exits)))

    def missing(self, plan: Plan, frames: range, deforms: bool) -> list[int]:
        """The frames whose points cannot be found from the poses that it has."""
        own = self.points_of(plan)
        poses: dict[int, Pose] = self.poses if deforms else dict.fromkeys((-1, 0), present(self.reference))
        for frame in frames:
            if frame not in own.frames and frame in poses and frame - 1 in poses:
                own.frames[frame] = own.binding.on(frame, poses[frame - 1], poses[frame])
        return [each for each in frames if each not in own.frames]

    def add(self, frame: int, pose: Pose) -> None:
        self.poses[frame] = pose
        size = pose.vertices.nbytes * (1 if pose.surface is present(self.reference).surface else 16)
        while len(self.poses) > max(_POSE_BYTES // max(size, 1), 2):
            del self.poses[max(self.poses, key=lambda each: abs(each - frame + 0.25))]


@dataclass
class Wanted:
    """A surface's spawn points on some frames, or a set of meshes."""

    need: SurfaceNeed | MeshNeed
    plans: list[tuple[Plan, range]] = field(default_factory=list)

    @property
    def objects(self) -> list[Object]:
        center = self.need.center if isinstance(self.need, SurfaceNeed) else None
        return [*self.need.objects, *([center] if center else [])]


def _key(scene: Scene, need: SurfaceNeed | MeshNeed) -> object:
    """It holds no datablock, so it can outlast an edit."""
    objects = tuple([(each.session_uid, each.name) for each in Wanted(need).objects])
    if isinstance(need, MeshNeed):
        return scene.session_uid, objects, need.frames
    reads = tuple([each.session_uid if isinstance(each, Image) else each for each in need.reads])
    return scene.session_uid, objects, reads, need.deforms, need.offset, scene.frame_start


def _mesh_frames(scene: Scene, need: MeshNeed) -> Sequence[float]:
    return need.frames or [current_frame(scene) * Clock.of(scene).stretch if need.deforms else scene.frame_start]


def _read_meshes(scratch: ScratchScene, need: MeshNeed, objects: Sequence[Object], pictures: Pictures) -> MeshSet:
    frames, poses, scales = _mesh_frames(scratch.users_scene, need), [], []
    for frame in frames:
        scratch.set_frame(frame)
        poses.append([surfaces.read_shaded(obj, pictures) for obj in objects])
        scales = scales or [np.array(obj.scale) for obj in objects]
        if (count := sum(len(each.mesh.triangles) for each in poses[-1]) * len(frames)) > MAX_SET_TRIANGLES:
            raise ValueError(
                f"its meshes have {count:,} triangles in all their poses; the limit is {MAX_SET_TRIANGLES:,}"
            )
    return MeshSet(tuple(map(Member, zip(*poses, strict=True), scales)))


def _read_surface(
    scratch: ScratchScene, wanted: Wanted, own: _Sampled, objects: Sequence[Object], pictures: Pictures, ahead: range
) -> None:
    need = cast(SurfaceNeed, wanted.need)

    def pose(frame: int) -> Pose:
        scratch.set_frame(frame)
        found = own.reader.read(objects[: len(need.objects)], need.reads, pictures)
        return (
            replace(found, vertices=found.vertices - np.array(need.offset, np.float32)) if any(need.offset) else found
        )

    if own.reference is None:
        own.reference = pose(scratch.users_scene.frame_start)
        if need.center:
            own.center = cast(Vector, tuple(np.array(objects[-1].matrix_world)[:3, 3] - need.offset))
    missing = {each for plan, frames in wanted.plans for each in own.missing(plan, frames, need.deforms)}
    for frame in sorted({*missing, *(each - 1 for each in missing), *(ahead if need.deforms else ())}):
        if frame not in own.poses:
            own.add(frame, pose(frame))
        for plan, frames in wanted.plans:
            own.missing(plan, range(frame, frame + (frame in frames)), need.deforms)


class ObjectSamples:
    """With viewport settings, in renders too, so that both have the same particles."""

    def __init__(self) -> None:
        self._sampled = Recent()

    def __bool__(self) -> bool:
        return bool(self._sampled.values())

    def _of(self, scene: Scene, need: SurfaceNeed | MeshNeed) -> _Sampled:
        return self._sampled.get(_key(scene, need), _Sampled)

    def is_lacking(self, scene: Scene, wanted: Wanted) -> bool:
        """It first finds what it can without Blender, so drawing code may call it."""
        own = self._of(scene, wanted.need)
        if isinstance(wanted.need, MeshNeed):
            own.is_stale |= own.mesh_frames != _mesh_frames(scene, wanted.need)
        if own.is_stale or own.failure:
            return own.is_stale
        return any(own.missing(plan, frames, wanted.need.deforms) for plan, frames in wanted.plans)

    def update(self, scene: Scene, view_layer: ViewLayer, every: Collection[Wanted]) -> None:
        if not (lacking := [each for each in every if self.is_lacking(scene, each)]):
            return
        pictures: Pictures = cache(partial(linear_pixels, most=_PICTURE_SIDE))
        ahead = range(0)

        def objects(some: Sequence[Wanted]) -> tuple[list[Object], list[Object]]:
            return [it for each in some for it in each.objects], [it for each in some for it in each.need.objects]

        def last_frame(some: Sequence[Wanted]) -> int:
            """A simulation starts again each time, so once it plays, it runs ahead."""
            nonlocal ahead
            ends = [frames[-1] for each in some for _, frames in each.plans]
            ends += [int(_mesh_frames(scene, each.need)[-1]) + 1 for each in some if isinstance(each.need, MeshNeed)]
            last = max(scene.frame_start, *ends)
            if not any(self._of(scene, each.need).is_stale for each in some):
                ahead = range(last, min(2 * last, last + _MOST_AHEAD, scene.frame_end) + 1)
            return max(last, ahead.stop)

        def read(scratch: ScratchScene, some: Sequence[Wanted], is_simulated: bool) -> None:
            evaluated = dict(zip(objects(some)[0], scratch.objects, strict=True))
            for wanted in some:
                own, seen = self._of(scene, wanted.need), [evaluated[obj] for obj in wanted.objects]
                if own.is_stale:
                    vars(own).update(vars(_Sampled(is_stale=False)))
                own.is_hidden = not all(obj.visible_get(view_layer=view_layer) for obj in wanted.objects)
                own.depends_on, own.is_simulated = own.depends_on | scratch.names, is_simulated
                try:
                    if isinstance(wanted.need, MeshNeed):
                        own.mesh_frames = _mesh_frames(scene, wanted.need)
                        own.meshes = _read_meshes(scratch, wanted.need, seen, pictures)
                    else:
                        _read_surface(scratch, wanted, own, seen, pictures, ahead if is_simulated else range(0))
                except ValueError as error:
                    own.failure = str(error)

        render_job.on_main_thread(lambda: simulation.evaluate(scene, lacking, objects, last_frame, read))

    def work_ahead(self, scene: Scene, view_layer: ViewLayer, need: SurfaceNeed, plan: Plan, frames: range) -> None:
        """Samples a few of some later frames of a deforming surface. The frame that needs them reports what fails."""
        own = self._of(scene, need)
        if own.is_stale or own.failure or own.is_simulated or not (missing := own.missing(plan, frames, True)[:TURN]):
            return
        with suppress(ValueError):
            self.update(scene, view_layer, [Wanted(need, [(plan, range(missing[0], missing[-1] + 1))])])
        own.failure = ""

    def failure(self, scene: Scene, need: SurfaceNeed | MeshNeed) -> str:
        return self._of(scene, need).failure

    def meshes(self, scene: Scene, need: MeshNeed) -> MeshSet | None:
        """Even if they are stale."""
        return self._of(scene, need).meshes

    def points(self, scene: Scene, need: SurfaceNeed, plan: Plan, frames: range) -> PointTables | None:
        """Likewise."""
        own = self._of(scene, need)
        if own.reference is None or own.missing(plan, frames, need.deforms):
            return None
        points = own.points_of(plan)
        tables = _tables(points, frames, need.deforms)
        if len(points.frames) > len(frames) + 4 * _SPARE_FRAMES:
            near = range(frames.start - _SPARE_FRAMES, frames.stop + _SPARE_FRAMES)
            points.frames = {frame: each for frame, each in points.frames.items() if frame in near}
        return tables

    def note_edit(self, edit: Edit) -> None:
        for own in cast("list[_Sampled]", self._sampled.values()):
            own.is_stale |= bool(own.failure) or edit.touches(own.depends_on, own.is_hidden)
            own.points.turn_over()
        self._sampled.turn_over()

    def clear(self) -> None:
        self._sampled.clear()
