"""A viewport render with the particles in it. Blender's own leaves out what draw handlers draw."""

import shutil
import uuid
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

import bpy
import gpu
import numpy as np
from bpy import props
from bpy.types import Context
from gpu.types import GPUOffScreen
from mathutils import Matrix
from numpy.typing import NDArray

from ..core.model import srgb
from ..formats import images
from ..gpu_draw import offscreen, resources
from ..gpu_draw.accumulator import lacks_depth
from ..properties.stubs import FullContext, ViewportContext, present, viewport_context
from ..render import viewport
from .common import Stepped
from .movie import make_movie


def _camera_matrices(context: ViewportContext, width: int, height: int) -> tuple[Matrix, Matrix]:
    """The scene's camera if the view is through it, as for Viewport Render, and otherwise the view itself."""
    view = present(context.space_data.region_3d)
    if view.view_perspective == "CAMERA" and context.scene.camera:
        return offscreen.through_camera(context.scene, width, height)
    projection = view.window_matrix.copy()
    projection[1][1] = projection[0][0] * width / height
    return view.view_matrix, projection


def _picture(context: ViewportContext, target: GPUOffScreen) -> NDArray[np.uint8]:
    """Eight-bit RGB, top row first."""
    scene, space, size = context.scene, context.space_data, (target.width, target.height)
    region = next(each for each in context.area.regions if each.type == "WINDOW")
    view, projection = _camera_matrices(context, *size)
    draw = partial(target.draw_view3d, scene, context.view_layer, space, region, view, projection)
    draw(do_color_management=True)
    with resources.bound(target):
        backdrop = srgb.decode(offscreen.read_pixels(*size)[..., :3])
    if lacks_depth(scene, space):
        shading, space.shading.type = space.shading.type, "SOLID"
        try:
            draw()
        finally:
            space.shading.type = shading
    with resources.bound(target):
        gpu.state.active_framebuffer_get().clear(color=(0, 0, 0, 0))
        offscreen.draw(scene, context.view_layer, space, view, projection, is_linear=False)
        particles = offscreen.read_pixels(*size)
    return images.to_bytes(srgb.encode(particles[..., :3] + backdrop * (1 - particles[..., 3:])))[::-1]


def _output_path(render: bpy.types.RenderSettings, ending: str) -> Path:
    """The scene's output path at this frame, with its templates expanded by Blender, then "playblast" and `ending`."""
    original = render.filepath
    render.filepath += "playblast#"  # only the last run of # becomes the frame number
    try:
        expanded = render.frame_path()
    except RuntimeError as error:
        raise ValueError(str(error).removeprefix("Error: ").replace(render.filepath, original).strip()) from None
    finally:
        render.filepath = original
    path = Path(f"{expanded.rpartition('playblast')[0]}playblast{ending}")
    return path.with_name(path.name.replace("#", ""))


@contextmanager
def _draft_folder(parent: Path) -> Iterator[Path]:
    """On Windows, files made in a folder from `tempfile` are for their owner alone, and stay so when they are moved."""
    folder = parent / f".{uuid.uuid4().hex}.tmp"
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _move(draft: Path, path: Path) -> Path:
    """Returns `path`, or a numbered name if that cannot be replaced, as on Windows while a player has it open."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        return draft.replace(path)
    except OSError:
        numbered = (path.with_stem(f"{path.stem}.{number:03}") for number in count(1))
        return draft.replace(next(each for each in numbered if not each.exists()))


class EMBERLINE_OT_playblast(Stepped):
    """Save the playback range as this viewport shows it, with the particles, to the scene's output path"""

    bl_idname = "emberline.playblast"
    bl_label = "Playblast with Particles"

    format: props.EnumProperty(
        name="Format", items=(("MOVIE", "Movie", "One H.264 file"), ("PNG", "PNG Sequence", "A file for each frame"))
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.unless(
            context.area is None or context.area.type != "VIEW_3D", "A playblast is made from a 3D viewport"
        )

    def steps(self, context: FullContext) -> Generator[float, None, None]:
        viewport.take_down()  # or the particles would be there twice
        scene, render = context.scene, context.scene.render
        first, last = (
            (scene.frame_preview_start, scene.frame_preview_end)
            if scene.use_preview_range
            else (scene.frame_start, scene.frame_end)
        )
        frames = range(first, last + 1, scene.frame_step)
        users_frame, users_subframe = scene.frame_current, scene.frame_subframe
        # H.264 takes only even sizes.
        width, height = (
            max(side * render.resolution_percentage // 200, 1) * 2
            for side in (render.resolution_x, render.resolution_y)
        )
        movie = _output_path(render, ".mp4")
        target = gpu.types.GPUOffScreen(width, height, format="RGBA16F")
        try:
            # Files take their places only at the end, so that cancelling leaves an earlier playblast whole.
            with _draft_folder(movie.parent) as folder:
                drafts, paths = [folder / f"{index:06}.png" for index in range(len(frames))], []
                for index, frame in enumerate(frames):
                    scene.frame_set(frame)
                    drafts[index].write_bytes(images.png(_picture(viewport_context(), target), level=1))
                    if self.format == "PNG":  # for each frame, since markers can change {camera_name}
                        paths.append(_output_path(render, f"{frame:04}.png"))
                    yield (index + 1) / len(frames)
                if self.format == "MOVIE":
                    fps_base = render.fps_base * scene.frame_step
                    drafts, paths = [make_movie(drafts, (width, height), render.fps, fps_base)], [movie]
                saved = {path: _move(draft, path) for draft, path in zip(drafts, paths, strict=True)}
        finally:
            target.free()
            scene.frame_set(users_frame, subframe=users_subframe)
        renamed = [path for path in paths if saved[path] != path]
        for path in renamed:
            self.report({"WARNING"}, f"Cannot replace {path.name}, which may be in use. Saved {saved[path]} instead")
        if not renamed:
            self.report({"INFO"}, f"Saved {paths[0]}")
