"""An emitter's sources, target and meshes as an exported player has them: standing still, in the emitter's space."""

from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene

from ..core.history.clock import SCENE_CLOCK
from ..core.history.track import Floats
from ..core.model.effect import Effect
from ..core.objects.spawn_points import unit
from ..core.objects.tables import NO_OBJECTS, Form, LayerObjects, ObjectTables
from ..properties.stubs import full_context
from .clock import Clock
from .layer_objects import ObjectCache, Times
from .object_needs import LayerNeeds, needs_of
from .placements import Placement


def relative(emitter: Object, obj: Object | None) -> Floats:
    """The matrix from an object's space, or from the world's, to the emitter's."""
    return np.linalg.pinv(np.array(emitter.matrix_world)) @ (np.array(obj.matrix_world) if obj else np.eye(4))


def _moved(tables: ObjectTables, matrix: Floats, is_curve: bool) -> ObjectTables:
    assert tables.points
    (points,), turn = tables.points.frames, matrix[:3, :3]
    places = (points.end @ turn.T + matrix[:3, 3]).astype(np.float32)
    normals = None if points.normals is None else unit(points.normals @ (turn.T if is_curve else np.linalg.pinv(turn)))
    return replace(
        tables, points=replace(tables.points, frames=[points._replace(start=places, end=places, normals=normals)])
    )


def _unplaced(needs: LayerNeeds) -> LayerNeeds:
    source, target = (each and each._replace(chain=None) for each in needs[:2])
    return needs._replace(source=source, target=target)


def still_objects(scene: Scene, emitter: Object, effect: Effect) -> tuple[Effect, list[LayerObjects]]:
    """The effect no longer has a source in place. A layer that can take a target is given one, which a player moves."""
    placement, fps, cache = Placement((emitter,)), Clock.of(scene).fps, ObjectCache({})
    needs = needs_of(placement.tree, effect, placement, fps, is_still=True)
    asked = (
        full_context().view_layer,
        effect,
        {index: _unplaced(each) for index, each in needs.items()},
        Times(0, 0, 0, 0),
    )
    cache.update(scene, *asked)
    layers, found = list(effect.layers), list(cache.get(scene, *asked, fps, [SCENE_CLOCK])[0] or ())
    for index, (layer, own) in enumerate(zip(effect.layers, found, strict=True)):
        source, target, need = own.source, None, needs.get(index, LayerNeeds()).source
        if source and need and need.chain is not None:
            source = _moved(source, relative(emitter, need.chain[-1] if need.chain else None), layer.shape == "CURVE")
            layers[index] = replace(layer, use_in_place=False, local_volume=True)
        if own.target or layer.orientation == "BEAM" or (layer.use_target and layer.target_mode == "SEEK"):
            form, points = Form(is_placed=True, moves=True, is_live=True), own.target and own.target.points
            target = ObjectTables(form, points, relative(emitter, placement.target)[None], 0)
        inputs = dict(own.inputs or {})
        for role, tables in (("source", source), ("target", target)):
            inputs |= {f"{role} {name}": each for name, each in (tables.inputs(0) if tables else {}).items()}
        found[index] = (
            replace(own, source=source, target=target, inputs=inputs) if inputs or own.refusal else NO_OBJECTS
        )
    return replace(effect, layers=tuple(layers)), found
