"""Shows the selected emitter's active layer: its shape, and which way it launches particles."""

from typing import Any

import bpy
import gpu
import numpy as np
from mathutils import Matrix

from .. import state
from ..core.evaluation import outlines
from ..core.evaluation.probes import launches
from ..core.model.assets import Mesh
from ..core.model.layer import Layer
from ..core.model.menus import EVENTS
from ..properties import effects
from ..properties.groups import is_emitter
from ..timeline import tracks
from . import resources

_ARROW = 0.5


def shown_layer(obj: Any, space: Any) -> Any:
    """The layer whose shape is shown for the active object, or None. A sub-emitter's is not at the emitter."""
    if not (is_emitter(obj) and obj.select_get() and obj.visible_get(viewport=space)):
        return None
    layer = effects.active_layer(obj.emberline.effect)
    return layer if layer and layer.emission not in EVENTS else None


def frame_of(obj: Any, layer: Any, is_local: bool) -> Matrix:
    """From the shape's own space to the world's."""
    placed = obj.matrix_world @ Matrix.Translation(layer.offset)
    return placed if is_local else Matrix.Translation(placed.translation) @ Matrix.Scale(placed.median_scale, 4)


@state.cached(2)
def _lines(layer: Layer, mesh: Mesh | None) -> tuple[Any, Any]:
    """Those in the shape's space, and those in the direction's."""
    shape = outlines.shape(layer, mesh)
    if layer.direction_mode not in ("RANGE", "CONE"):
        starts, directions = launches(layer, mesh, 16)
        shape = np.concatenate([shape, outlines.arrows(starts, starts + directions * _ARROW / 2)])
    return shape, outlines.direction(layer, _ARROW)


def draw(obj: Any, space: Any, depsgraph: Any) -> None:
    group = shown_layer(obj, space)
    if group is None:
        return
    layer = effects.read_layer(group, is_whole=False)
    shape, mesh = group.shape_object, None
    if shape and layer.shape in ("CURVE", "MESH"):
        mesh = tracks.shown.shapes.get(depsgraph, (shape, layer.shape == "CURVE" or shape.type != "MESH"))
    frames = (np.array(frame_of(obj, group, is_local)) for is_local in (layer.local_volume, layer.local_direction))
    points = np.concatenate(
        [
            lines.reshape(-1, 3) @ frame[:3, :3].T + frame[:3, 3]
            for lines, frame in zip(_lines(layer, mesh), frames, strict=True)
        ]
    )
    if not len(points):
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    with resources.restoring_blend_and_depth():
        gpu.state.blend_set("ALPHA")
        shader.bind()
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", 1)
        shader.uniform_float("color", (*bpy.context.preferences.themes[0].view_3d.object_active, 0.45))  # pyright: ignore[reportOptionalMemberAccess]
        gpu.types.GPUBatch(type="LINES", buf=resources.vertex_buffer(pos=points)).draw(shader)
