"""Puts a scene's colliders and force fields together as an `Environment`, and keeps what an edit has not touched."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Object, Scene, ViewLayer

from .. import state
from ..core.caching import Recent
from ..core.environment.colliders import Collider, Colliders, Surface
from ..core.environment.environment import Environment, Fields, Window
from ..core.environment.lighter import Deformation
from ..core.expressions.arrays import Array
from ..core.history.clock import EmitterClock
from ..properties import physics
from ..properties.channels import curves
from ..properties.stubs import present
from ..state import Until
from .ahead import Played
from .collider_motion import BLOCK, Motion, Probe, RefusalError
from .collider_shapes import ColliderShapes
from .edits import Edit
from .placements import compose
from .surveys import Probes, Refusals, Survey, Wants

T = TypeVar("T")

# The API and renders keep nothing of a scene between calls. This keeps their meshes' trees, which are found by content.
_last_built: list[Colliders] = state.container(Until.LOAD, [])


def _surface(obj: Object, frame: int) -> Surface:
    """Keys on its damping and friction are read at one frame."""
    own, keyed = physics.surface(obj), {each.data_path: each for each in curves(obj) if not each.driver}
    damping, friction = (keyed.get(f"collision.{name}_factor") for name in ("damping", "friction"))
    bounce = 1 - damping.evaluate(frame) if damping else own.bounce
    return Surface(bounce, 1 - friction.evaluate(frame) if friction else own.keep, own.effect)


class _MissingError(Exception):
    """Something has yet to be sampled."""


class _Assembly:
    """Makes the parts of one environment from what is cached. Raises _MissingError."""

    def __init__(self, caches: "Environments", scene: Scene, survey: Survey, blocks: range) -> None:
        self._caches, self._scene, self._survey, self._blocks = caches, scene, survey, blocks
        self.history: list[Hashable] = []

    def _read(self, probe: Probe) -> tuple[Array, Hashable]:
        """Its rows, and what stays equal for as long as they do on every frame."""
        if probe not in self._survey.changing:
            return (rows := probe.from_keys([])), rows.tobytes()
        samples = self._caches.motion.get(self._scene, probe)
        if samples is None or (rows := samples.over(self._blocks)) is None:
            raise _MissingError
        return rows, samples

    def _reused(self, probes: Sequence[Probe], source: Hashable, make: Callable[[], T]) -> T:
        self.history.append(source)
        return self._caches.reused.get((source, self._survey.changing.isdisjoint(probes) or self._blocks), make)

    def collider(self, probes: Probes, depsgraph: Depsgraph) -> Collider:
        obj, (rows, sources) = probes[-1].obj, zip(*map(self._read, probes), strict=True)
        chain = [each.obj for each in probes if each.reads != "VERTICES"]
        if (shape := () if len(chain) < len(probes) else self._caches.shapes.get(depsgraph, obj)) is None:
            raise _MissingError
        matrices = compose(chain[:-1], rows[: len(chain)])
        given = obj.name, _surface(obj, self._scene.frame_start), physics.collider_kind(obj) != "SURFACE"

        def make() -> Collider:
            if len(chain) == len(probes):
                return Collider(*given, matrices, shape)
            each = np.broadcast_to(matrices, (len(rows[-1]), 4, 4))
            lighter = present(present(self._caches.motion.get(self._scene, probes[-1])).lighter)
            vertices = rows[-1] @ each[:, :3, :3].swapaxes(1, 2) + each[:, None, :3, 3]
            return Collider(*given, each, (), Deformation(lighter, vertices))

        offsets = tuple([present(each.instance_collection).instance_offset[:] for each in chain[:-1]])
        return self._reused(probes, (given, shape, sources, offsets), make)

    def fields(self, every: Sequence[Probes]) -> Fields:
        forms, tables, sources = [], [], []
        for probes in every:
            (*matrices, numbers), source = zip(*map(self._read, probes), strict=True)
            world = compose([each.obj for each in probes[:-2]], matrices)
            axis = world[:, :3, 2] / np.maximum(np.linalg.norm(world[:, :3, 2], axis=1, keepdims=True), 1e-30)
            forms.append(physics.field_form(probes[-1].obj))
            tables += [world[:, :3, 3], axis, *numbers.swapaxes(0, 1)]
            sources += [source, *(present(it.obj.instance_collection).instance_offset[:] for it in probes[:-2])]
        values = np.stack(np.broadcast_arrays(*tables), axis=1).astype(np.float32)
        probes = [each for own in every for each in own]
        return self._reused(probes, (*forms, *sources), lambda: Fields(tuple(forms), values))


class Environments:
    def __init__(self, played: Played) -> None:
        self._played = played
        self._worked_ahead: dict[Survey, int] = {}  # on which frame
        self.shapes, self.motion, self.reused = ColliderShapes(), Motion(), Recent()
        self._hidden: set[int] = set()
        self._last_block: dict[int, int] = {}  # of each scene
        # These hold until the next edit.
        self._surveys: dict[Hashable, tuple[Survey, int]] = {}
        self._current: dict[tuple[object, ...], Environment] = {}
        self._refused: dict[tuple[Survey, range], str] = {}

    def note_edit(self, edited: Sequence[ID] | None) -> None:
        self.shapes.mark_stale(edit := Edit.of(edited))
        self.motion.mark_stale(edit, self._hidden)
        self.reused.turn_over()
        for each in (self._surveys, self._current, self._refused, self._worked_ahead):
            each.clear()

    @property
    def is_used(self) -> bool:
        return bool(self.shapes or self.motion)

    def clear(self) -> None:
        for each in vars(self).values():
            each.clear()

    def survey(self, scene: Scene, wants: Wants) -> Survey:
        """Blender reports no object that a frame handler adds or deletes."""
        key, count = (scene.session_uid, wants.key), len(bpy.data.objects)
        if key not in self._surveys or self._surveys[key][1] != count:
            self._surveys[key] = Survey.of(scene, wants), count
        return self._surveys[key][0]

    def update(self, scene: Scene, view_layer: ViewLayer, wants: Wants, blocks: range) -> None:
        """This writes Blender data, so it must not be called while drawing."""
        survey = self.survey(scene, wants)
        blocks = blocks if survey.changing else range(0)
        frame = self._played.get(scene.session_uid)
        if frame is not None and survey.changing and self._worked_ahead.get(survey) != frame:
            self._worked_ahead[survey] = frame
            self.motion.work_ahead(scene, list(survey.changing), blocks.stop, frame)
        if self._is_current(scene, survey, blocks):
            return
        refusals = survey.refusals(blocks)
        if not refusals.fields:
            self.motion.update(scene, survey.changing_among(survey.fields), blocks)
        if not (refusals.colliders or (survey, blocks) in self._refused):
            self.shapes.update(scene, view_layer, survey.rigid)
            try:
                self.motion.update(scene, survey.changing_among(survey.colliders), blocks)
            except RefusalError as error:
                self._refused[survey, blocks] = str(error)

    def _is_current(self, scene: Scene, survey: Survey, blocks: range) -> bool:
        """Environments of other times are dropped."""
        if blocks and self._last_block.get(scene.session_uid) != blocks.stop:
            self._last_block[scene.session_uid] = blocks.stop
            self.reused.turn_over()
            self._current.clear()
        return any(key[:2] == (survey, blocks) for key in self._current)

    def _is_lacking(
        self, scene: Scene, view_layer: ViewLayer, survey: Survey, refusals: Refusals, blocks: range
    ) -> bool:
        used = [*(() if refusals.colliders else survey.colliders), *(() if refusals.fields else survey.fields)]
        probes = survey.changing_among(used)
        self._hidden |= {each.obj.session_uid for each in probes if not each.obj.visible_get(view_layer=view_layer)}
        lacks_shapes = not refusals.colliders and bool(self.shapes.lacking(view_layer, survey.rigid))
        return self.motion.is_lacking(scene, probes, blocks) or lacks_shapes

    def get(
        self,
        scene: Scene,
        depsgraph: Depsgraph,
        wants: Wants,
        blocks: range,
        fps: float,
        clocks: Sequence[EmitterClock],
    ) -> tuple[Environment | None, bool]:
        """What is cached, if it covers these frames, and whether it is up to date. Drawing code may call it."""
        survey = self.survey(scene, wants)
        blocks, clocks = (blocks, clocks) if survey.changing else (range(0), ())
        key = survey, blocks, fps, tuple([each.key for each in clocks])
        if self._is_current(scene, survey, blocks) and key in self._current:
            return self._current[key], True
        refusals = survey.refusals(blocks)
        refusals = refusals._replace(colliders=refusals.colliders or self._refused.get((survey, blocks), ""))
        is_lacking = self._is_lacking(scene, present(depsgraph.view_layer), survey, refusals, blocks)
        assembly, colliders = _Assembly(self, scene, survey, blocks), None
        try:
            members = () if refusals.colliders else tuple([assembly.collider(it, depsgraph) for it in survey.colliders])
            fields = assembly.fields(survey.fields) if survey.fields and not refusals.fields else None
        except _MissingError:
            return None, False
        try:
            colliders = self.reused.get(members, lambda: Colliders(members)) or None
            _last_built[:] = [colliders] if colliders else _last_built
        except ValueError as error:
            refusals = refusals._replace(colliders=str(error))
        given = colliders, fields, Window(blocks.start * BLOCK, blocks.stop * BLOCK, fps), refusals
        history = self.reused.get((*assembly.history, *key[2:]), object)
        environment = self.reused.get((*given, history), lambda: Environment(*given, clocks, history))
        if not is_lacking:
            self._current[key] = environment
        return environment, not is_lacking
