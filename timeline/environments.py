"""Puts a scene's colliders and force fields together as an `Environment`, and keeps what an edit has not touched."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Object, Scene, ViewLayer

from .. import state
from ..core.environment.colliders import Collider, Colliders, Surface
from ..core.environment.environment import Environment, Fields, Window
from ..core.environment.groups import Instances
from ..core.environment.lighter import Deformation
from ..core.expressions.arrays import Array
from ..core.history.clock import EmitterClock
from ..core.model.effect import Effect
from ..core.model.limits import MAX_BODIES, MAX_FIELDS
from ..properties import physics
from ..properties.channels import curves
from ..properties.stubs import present
from ..state import Until
from . import physical
from .collider_motion import BLOCK, Motion, Probe, RefusalError
from .collider_shapes import ColliderShapes, with_instancers
from .deformation import can_deform
from .placements import Chain, compose
from .sampler import MAX_FRAMES

T = TypeVar("T")

_MOST_KEPT = 8
_KEYED_SURFACE = "collision.damping_factor", "collision.friction_factor"

# The API and renders keep nothing of a scene between calls. This keeps their meshes' trees, which are found by content.
_last_built: list[Colliders] = state.container(Until.LOAD, [])


class Wants(NamedTuple):
    """What some emitters can meet."""

    colliders: bool
    fields: bool
    collection: bpy.types.Collection | None
    only_still: bool = False

    @classmethod
    def of(cls, effect: Effect, collection: bpy.types.Collection | None, only_still: bool) -> "Wants | None":
        colliders, fields = _used_by(effect)
        return cls(colliders, fields, collection, only_still) if colliders or fields else None


@state.cached(256)
def _used_by(effect: Effect) -> tuple[bool, bool]:
    layers = [each for _, line in effect.playing() if line[-1].space == "WORLD" for each in line]
    return any(each.use_collision for each in layers), any(each.use_force_fields for each in layers)


def _surface(obj: Object, frame: int) -> Surface:
    """Keys on its damping and friction are read at one frame."""
    own, keyed = physics.surface(obj), {each.data_path: each for each in curves(obj) if not each.driver}
    bounce, keep = (
        1 - keyed[path].evaluate(frame) if path in keyed else it for path, it in zip(_KEYED_SURFACE, own, strict=False)
    )
    return Surface(bounce, keep, own.effect)


@dataclass(frozen=True, eq=False)
class _Found:
    """The probes of each collider and field, outermost instance first. They hold until the next edit."""

    colliders: list[list[Probe]]
    fields: list[list[Probe]]

    @classmethod
    def of(cls, scene: Scene, wants: Wants) -> "_Found":
        colliders = physical.colliders(scene, wants.collection) if wants.colliders else []
        fields = [each for each in physical.fields(scene) if not physics.why_not_felt(each[-1])] if wants.fields else []
        deforming = {obj for obj in {chain[-1] for chain in colliders} if can_deform(obj)}

        def of_collider(chain: Chain) -> list[Probe]:
            own = [*(Probe(obj, "MATRIX") for obj in chain[:-1]), Probe(chain[-1], "COLLIDER")]
            return [*own, Probe(chain[-1], "VERTICES")] if chain[-1] in deforming else own

        of_fields = [[*(Probe(obj, "FIELD MATRIX") for obj in chain), Probe(chain[-1], "FIELD")] for chain in fields]
        found = cls(list(map(of_collider, colliders)), of_fields)
        if wants.only_still:
            return cls(*([it for it in each if found.changing.isdisjoint(it)] for each in (found.colliders, of_fields)))
        return found

    def __bool__(self) -> bool:
        return bool(self.colliders or self.fields)

    @cached_property
    def changing(self) -> set[Probe]:
        return {each for each in {it for own in (*self.colliders, *self.fields) for it in own} if not each.is_steady}

    def changing_among(self, probes: Sequence[Sequence[Probe]]) -> list[Probe]:
        return list(dict.fromkeys(each for own in probes for each in own if each in self.changing))

    @cached_property
    def rigid(self) -> list[Object]:
        return list(dict.fromkeys(own[-1].obj for own in self.colliders if own[-1].reads == "COLLIDER"))

    def refusals(self, blocks: range) -> tuple[str, str]:
        """What can be told before anything is sampled."""
        found = ["", ""]
        for place, probes in enumerate((self.colliders, self.fields)):
            if len(blocks) * BLOCK > MAX_FRAMES and self.changing_among(probes):
                found[place] = f"{len(blocks) * BLOCK:,} frames of the scene's past; the limit is {MAX_FRAMES:,}"
        if (bodies := sum(not self.changing.isdisjoint(each) for each in self.colliders)) > MAX_BODIES:
            found[0] = f"{bodies:,} moving colliders; the limit is {MAX_BODIES:,}"
        if len(self.fields) > MAX_FIELDS:
            found[1] = f"{len(self.fields):,} force fields; the limit is {MAX_FIELDS}"
        return found[0], found[1]


class _MissingError(Exception):
    """Something has yet to be sampled."""


class Environments:
    def __init__(self) -> None:
        self._shapes, self._motion = ColliderShapes(), Motion()
        # These hold until the next edit.
        self._found: dict[Hashable, tuple[_Found, int]] = {}
        self._current: dict[Hashable, Environment | None] = {}
        self._refused: dict[tuple[_Found, range], str] = {}
        self._hidden: set[int] = set()
        # Each with what it was made from, so that an edit which changes none of that leaves the very same object.
        self._made: dict[Hashable, tuple[Hashable, object]] = {}

    def note_edit(self, edited: Sequence[ID] | None) -> None:
        names = None if edited is None else {each.name for each in edited if not isinstance(each, Scene)}
        is_vague = not names or any(isinstance(each, Scene | bpy.types.Action) for each in edited or ())
        self._shapes.mark_stale(names, is_vague)
        self._motion.mark_stale(names, self._hidden if is_vague else ())
        for each in (self._found, self._current, self._refused):
            each.clear()

    def clear(self) -> None:
        for each in (self._shapes, self._motion, self._found, self._current, self._refused, self._hidden, self._made):
            each.clear()

    def _find(self, scene: Scene, wants: Wants) -> _Found:
        """Blender reports no object that a frame handler adds or deletes."""
        key, count = (scene.session_uid, wants), len(bpy.data.objects)
        if key not in self._found or self._found[key][1] != count:
            self._found[key] = _Found.of(scene, wants), count
        return self._found[key][0]

    def has_any(self, scene: Scene, wants: Wants) -> bool:
        return bool(self._find(scene, wants))

    def changes(self, scene: Scene, wants: Wants) -> bool:
        return bool(self._find(scene, wants).changing)

    def objects(self, scene: Scene, wants: Wants) -> list[Object]:
        found = self._find(scene, wants)
        return with_instancers([each.obj for own in (*found.colliders, *found.fields) for each in own])

    def signature(self, scene: Scene, wants: Wants) -> Hashable:
        """Equal while the same objects stand in the same places with the same settings."""
        found = self._find(scene, wants)
        return tuple(
            (each.key, each in found.changing or each.from_keys([]).tobytes(), physics.surface(each.obj))
            for own in (*found.colliders, *found.fields)
            for each in own
        )

    def update(self, scene: Scene, view_layer: ViewLayer, wants: Wants, blocks: range) -> None:
        """This writes Blender data, so it must not be called while drawing."""
        found = self._find(scene, wants)
        refusals = found.refusals(blocks)
        if not refusals[1]:
            self._motion.update(scene, found.changing_among(found.fields), blocks)
        if not (refusals[0] or (found, blocks) in self._refused):
            self._shapes.update(scene, view_layer, found.rigid)
            try:
                self._motion.update(scene, found.changing_among(found.colliders), blocks)
            except RefusalError as error:
                self._refused[found, blocks] = str(error)

    def _same(self, key: Hashable, source: Hashable, make: Callable[[], T]) -> T:
        if key not in self._made or self._made[key][0] != source:
            self._made[key] = source, make()
        return cast(T, self._made[key][1])

    def _rows(self, scene: Scene, found: _Found, probe: Probe, blocks: range) -> Array:
        if probe not in found.changing:
            return probe.from_keys([])
        samples = self._motion.get(scene, probe)
        if samples is None or (rows := samples.over(blocks)) is None:
            raise _MissingError
        return rows

    def _collider(
        self, scene: Scene, depsgraph: Depsgraph, found: _Found, probes: list[Probe], blocks: range
    ) -> Collider:
        obj, rows = probes[-1].obj, [self._rows(scene, found, each, blocks) for each in probes]
        chain = [each.obj for each in probes if each.reads != "VERTICES"]
        matrices, surface = compose(chain, rows[: len(chain)]), _surface(obj, scene.frame_start)
        shape: tuple[Instances, ...] | None = ()
        deformed: Deformation | None = None
        if len(chain) < len(probes):
            matrices = np.broadcast_to(matrices, (len(rows[-1]), 4, 4))
            vertices = rows[-1] @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]
            deformed = Deformation(present(present(self._motion.get(scene, probes[-1])).lighter), vertices)
        elif (shape := self._shapes.get(depsgraph, obj)) is None:
            raise _MissingError
        given = obj.name, surface, physics.collider_kind(obj) != "SURFACE"
        source = *given, matrices.tobytes(), shape, deformed and (deformed.mesh, hash(deformed.vertices.tobytes()))
        key = "collider", *(each.session_uid for each in chain)
        return self._same(key, source, lambda: Collider(*given, matrices, shape, deformed))

    def _fields(self, scene: Scene, found: _Found, blocks: range) -> Fields | None:
        forms, tables = [], []
        for probes in found.fields:
            *matrices, numbers = (self._rows(scene, found, each, blocks) for each in probes)
            world = compose([each.obj for each in probes[:-1]], matrices)
            axis = world[:, :3, 2] / np.maximum(np.linalg.norm(world[:, :3, 2], axis=1, keepdims=True), 1e-30)
            fades = probes[-1] in found.changing or numbers[0, 1:3, 2].any() or numbers[0, 1:3, 1].min() < 1e29
            forms.append(physics.field_form(probes[-1].obj, bool(fades)))
            tables += [world[:, :3, 3], axis, *numbers.swapaxes(0, 1)]
        if not forms:
            return None
        values = np.stack(np.broadcast_arrays(*tables), axis=1).astype(np.float32)
        return self._same("fields", (*forms, values.tobytes()), lambda: Fields(tuple(forms), values))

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
        found = self._find(scene, wants)
        if not found.changing:
            blocks, clocks = range(0), ()
        key = found, blocks, fps, tuple([each.key for each in clocks])
        if key in self._current:
            return self._current[key], True
        view_layer, refusals = present(depsgraph.view_layer), list(found.refusals(blocks))
        refusals[0] = refusals[0] or self._refused.get((found, blocks), "")
        used = [found.colliders * (not refusals[0]), found.fields * (not refusals[1])]
        probes = found.changing_among([*used[0], *used[1]])
        self._hidden |= {each.obj.session_uid for each in probes if not each.obj.visible_get(view_layer=view_layer)}
        is_lacking = self._motion.is_lacking(scene, probes, blocks) or (
            used[0] and self._shapes.lacking(view_layer, found.rigid)
        )
        try:
            members = tuple([self._collider(scene, depsgraph, found, each, blocks) for each in used[0]])
            fields = self._fields(scene, found, blocks) if used[1] else None
        except _MissingError:
            return None, False
        own, colliders = (
            (scene.session_uid, wants[:2], wants.collection and wants.collection.session_uid, wants.only_still),
            None,
        )
        try:
            colliders = self._same(("colliders", own), members, lambda: Colliders(members))
            _last_built[:] = [colliders] if colliders else _last_built
        except ValueError as error:
            refusals[0] = str(error)
        window = Window(blocks.start * BLOCK, blocks.stop * BLOCK, fps)
        made = colliders or None, fields, window
        environment = self._same(
            ("environment", own, key[3]),
            (*made, *refusals),
            lambda: Environment(*made, clocks, (refusals[0], refusals[1])),
        )
        if not is_lacking:
            self._current = dict(list(self._current.items())[-_MOST_KEPT:]) | {key: environment}
        return environment, not is_lacking
