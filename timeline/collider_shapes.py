"""The meshes of colliders that do not deform, kept until an edit touches them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene, ViewLayer

from ..core.environment.groups import Instances
from ..properties import physics
from ..properties.stubs import mesh_of, present
from . import instancing, render_job
from .edits import Edit
from .scratch import scratch_scene
from .unreported import unobserved


@dataclass
class _Shape:
    instances: tuple[Instances, ...]
    name: str
    depends_on: frozenset[str]
    is_hidden: bool
    is_stale: bool = False


def _is_plain(obj: Object) -> bool:
    if obj.type != "MESH" or instancing.instancer_of(obj) or any(each.type != "COLLISION" for each in obj.modifiers):
        return False
    return not (mesh_of(obj).shape_keys or mesh_of(obj).is_editmode)


def evaluated_shape(evaluated: Object) -> tuple[Instances, ...]:
    """In its own space, with the copies that a parent's vertices or faces make."""
    found = physics.evaluated_instances(evaluated)
    if (instancer := instancing.instancer_of(evaluated)) is None:
        return found
    own = np.array(evaluated.matrix_world)
    copies = np.linalg.pinv(own) @ instancing.matrices(instancer, np.array(instancer.matrix_world), evaluated, own)
    return tuple(physics.repeated(iter(found), copies))


def with_instancers(objects: Sequence[Object]) -> list[Object]:
    return [*objects, *filter(None, map(instancing.instancer_of, objects))]


def _is_same(old: Sequence[Instances], new: Sequence[Instances]) -> bool:
    pairs = zip(old, new, strict=False)
    return len(old) == len(new) and all(a.mesh is b.mesh and np.array_equal(a.matrices, b.matrices) for a, b in pairs)


class ColliderShapes:
    """With viewport settings, in renders too, so that both have the same particles."""

    def __init__(self) -> None:
        self._shapes: dict[int, _Shape] = {}

    def __bool__(self) -> bool:
        return bool(self._shapes)

    def _is_current(self, obj: Object) -> bool:
        found = self._shapes.get(obj.session_uid)
        return found is not None and not found.is_stale and found.name == obj.name

    def _keep(self, obj: Object, instances: tuple[Instances, ...], used: Collection[str], is_hidden: bool) -> None:
        if (old := self._shapes.get(obj.session_uid)) and _is_same(old.instances, instances):
            instances = old.instances
        names = frozenset({obj.name, present(obj.data).name, *used})
        self._shapes[obj.session_uid] = _Shape(instances, obj.name, names, is_hidden)

    def lacking(self, view_layer: ViewLayer, objects: Sequence[Object]) -> list[Object]:
        """Those that only `update` can read."""
        stale = (obj for obj in objects if not self._is_current(obj))
        return [obj for obj in stale if not (_is_plain(obj) or obj.visible_get(view_layer=view_layer))]

    def update(self, scene: Scene, view_layer: ViewLayer, objects: Sequence[Object]) -> None:
        def evaluate() -> None:
            with unobserved(scene), scratch_scene(scene, lacking, with_instancers(lacking)) as scratch:
                for obj, evaluated in zip(lacking, scratch.objects, strict=True):
                    self._keep(obj, evaluated_shape(evaluated), scratch.names, True)

        if lacking := self.lacking(view_layer, objects):
            render_job.on_main_thread(evaluate)

    def get(self, depsgraph: Depsgraph, obj: Object) -> tuple[Instances, ...] | None:
        """It evaluates nothing, so drawing code may call it. A hidden object's may be stale, or missing."""
        if not self._is_current(obj):
            is_shown = obj.visible_get(view_layer=present(depsgraph.view_layer))
            if _is_plain(obj):
                self._keep(obj, tuple(physics.mesh_instances(mesh_of(obj))), (), not is_shown)
            elif is_shown:
                used = [each.name for each in with_instancers([obj])]
                self._keep(obj, evaluated_shape(obj.evaluated_get(depsgraph)), used, False)
        found = self._shapes.get(obj.session_uid)
        return found.instances if found else None

    def mark_stale(self, edit: Edit) -> None:
        if edit.is_vague and self._shapes:
            names = set(bpy.data.objects.keys())
            self._shapes = {uid: each for uid, each in self._shapes.items() if each.name in names}
        for each in self._shapes.values():
            each.is_stale |= edit.touches(each.depends_on, each.is_hidden)

    def clear(self) -> None:
        self._shapes.clear()
