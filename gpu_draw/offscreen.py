"""Drawing from outside a draw handler, where tracks and tables can be brought up to date first."""

from typing import Any

import bpy
import gpu
import numpy as np

from ..properties.groups import scene_setting
from ..timeline import placements, tracks
from ..timeline.clock import current_frame
from ..timeline.playback import Moment
from . import renderer, view_transform
from .display import Display
from .view_transform import Transform


def draw(scene: Any, view_layer: Any, space: Any, view_matrix: Any, projection_matrix: Any, is_linear: bool) -> None:
    """Draws what is visible in a view layer, or in one of its viewports, into the bound framebuffer."""
    view_layer.update()
    shown = placements.visible(scene, view_layer, space)
    if not shown:
        return
    moment = Moment(scene, shown, current_frame(scene), tracks.shown).sample(view_layer)
    playing, _ = moment.playing(view_layer.depsgraph)
    display = Display(is_float=True) if is_linear else None
    if not is_linear and scene_setting(scene, "preview") == "MATCH":
        transform = Transform.of(scene)
        view_transform.prepare(transform)
        display = Display.of(scene, transform, shows_world=space is None, is_overlay=False)
    renderer.draw(playing, view_matrix, projection_matrix, display)


def read_pixels(width: int, height: int) -> Any:
    """The bound framebuffer as floats, bottom row first."""
    pixels = np.zeros((height, width, 4), np.float32)
    into = gpu.types.Buffer("FLOAT", pixels.size, pixels.ravel())  # pyright: ignore[reportArgumentType]
    gpu.state.active_framebuffer_get().read_color(0, 0, width, height, 4, 0, "FLOAT", data=into)  # pyright: ignore[reportOptionalMemberAccess, reportAttributeAccessIssue]
    return pixels


def through_camera(scene: Any, width: int, height: int) -> tuple[Any, Any]:
    """The view and projection matrices."""
    depsgraph, render = bpy.context.evaluated_depsgraph_get(), scene.render
    camera = scene.camera.evaluated_get(depsgraph)
    shape = {"x": width, "y": height, "scale_x": render.pixel_aspect_x, "scale_y": render.pixel_aspect_y}
    return camera.matrix_world.normalized().inverted(), camera.calc_matrix_camera(depsgraph, **shape)
