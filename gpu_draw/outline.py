"""Shows the selected emitter's active layer: its shape, and which way it launches particles."""

import bpy
import gpu
import numpy as np
from bpy.types import Depsgraph, Object, SpaceView3D
from mathutils import Matrix

from .. import state
from ..core.evaluation import outlines
from ..core.evaluation.probes import launches
from ..core.history.track import Floats
from ..core.model.assets import Mesh
from ..core.model.layer import Layer
from ..core.model.menus import EVENTS, OBJECT_SHAPES, DirectionMode
from ..properties import effects
from ..properties.assets import Extras
from ..properties.groups import is_emitter
from ..properties.stubs import as_floats
from ..properties.typed import LayerProps, effect_of
from ..timeline import tracks
from ..timeline.deformation import can_deform
from . import resources

ARROW = 0.5
COLOR = (0.2, 0.85, 1)  # far from any fire's
_FIXED_DIRECTIONS: tuple[DirectionMode, ...] = ("RANGE", "CONE")  # the same from every point of the shape


def shown_layer(obj: Object | None, space: SpaceView3D) -> LayerProps | None:
    """The layer whose shape is shown for the active object, or None. A sub-emitter's is not at the emitter."""
    if not (is_emitter(obj) and obj.select_get() and obj.visible_get(viewport=space)):
        return None
    layer = effects.active_layer(effect_of(obj))
    return layer if layer and layer.emission not in EVENTS else None


def frame_of(obj: Object, layer: LayerProps, is_local: bool) -> Matrix:
    """From the shape's own space to the world's."""
    placed = obj.matrix_world @ Matrix.Translation(layer.offset)
    return (
        placed if is_local else Matrix.Translation(as_floats(placed.translation)) @ Matrix.Scale(placed.median_scale, 4)
    )


@state.cached(2)
def _lines(layer: Layer, mesh: Mesh | None) -> tuple[Floats, Floats]:
    """Those in the shape's space, and those in the direction's."""
    shape = outlines.shape(layer, mesh)
    if layer.direction_mode not in _FIXED_DIRECTIONS:
        starts, directions = launches(layer, mesh, 16)
        shape = np.concatenate([shape, outlines.arrows(starts, starts + directions * ARROW / 2)])
    return shape, outlines.direction(layer, ARROW)


def draw(obj: Object | None, space: SpaceView3D, depsgraph: Depsgraph) -> None:
    group = shown_layer(obj, space)
    if obj is None or group is None:
        return
    layer = effects.read_layer(group, is_whole=False)
    shape, mesh = group.shape_object, None
    if layer.shape in OBJECT_SHAPES and (layer.use_in_place or layer.shape_collection):
        return
    if layer.shape in OBJECT_SHAPES and getattr(bpy.context.window_manager, "emberline_section", "") != "shape":
        return  # its wires would hide a logo's particles
    if shape and layer.shape in OBJECT_SHAPES and not can_deform(shape):  # its wires would cost more than its particles
        mesh = tracks.shown.shapes.get(depsgraph, (shape, Extras(layer.shape == "CURVE" or shape.type != "MESH")))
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
        batch = gpu.types.GPUBatch(type="LINES", buf=resources.vertex_buffer(pos=points))
        for width, color in ((3, (0, 0, 0, 0.3)), (1, (*COLOR, 0.7))):  # the dark edge shows against bright particles
            shader.uniform_float("lineWidth", width)
            shader.uniform_float("color", color)
            batch.draw(shader)
