"""Drawing from outside a draw handler, where tracks and tables can be brought up to date first."""

import bpy
import gpu
import numpy as np
from bpy.types import Scene, SpaceView3D, ViewLayer
from mathutils import Matrix
from numpy.typing import NDArray

from ..properties.groups import read_scene
from ..properties.stubs import MatrixLike, present
from ..timeline import placements, tracks
from ..timeline.clock import current_frame
from ..timeline.playback import Moment
from . import renderer, resources, view_transform
from .display import Display
from .lights import Stage
from .view_transform import Transform


def draw(
    scene: Scene,
    view_layer: ViewLayer,
    space: SpaceView3D | None,
    view_matrix: MatrixLike,
    projection_matrix: MatrixLike,
    is_linear: bool,
) -> None:
    """Draws what is visible in a view layer, or in one of its viewports, into the bound framebuffer."""
    view_layer.update()
    shown = placements.visible(scene, view_layer, space)
    if not shown:
        return
    moment = Moment(scene, shown, current_frame(scene), tracks.shown).sample(view_layer)
    depsgraph = present(view_layer.depsgraph)
    playing, _ = moment.playing(depsgraph)
    display = Display(is_float=True) if is_linear else None
    if not is_linear and read_scene(scene).preview == "MATCH":
        transform = Transform.of(scene)
        view_transform.prepare(transform)
        display = Display.of(scene, transform, shows_world=space is None, is_overlay=False)
    renderer.draw(playing, view_matrix, projection_matrix, display, stage=Stage(scene, depsgraph, space))


def read_pixels(width: int, height: int) -> NDArray[np.float32]:
    """The bound framebuffer as floats, bottom row first."""
    pixels = np.zeros((height, width, 4), np.float32)
    into = resources.shared_buffer(pixels)
    gpu.state.active_framebuffer_get().read_color(0, 0, width, height, 4, 0, "FLOAT", data=into)
    return pixels


def through_camera(scene: Scene, width: int, height: int) -> tuple[Matrix, Matrix]:
    """The view and projection matrices."""
    depsgraph, render = bpy.context.evaluated_depsgraph_get(), scene.render
    camera = present(scene.camera).evaluated_get(depsgraph)
    shape = {"x": width, "y": height, "scale_x": render.pixel_aspect_x, "scale_y": render.pixel_aspect_y}
    return camera.matrix_world.normalized().inverted(), camera.calc_matrix_camera(depsgraph, **shape)
