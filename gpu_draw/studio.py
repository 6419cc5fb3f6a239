"""Draws one emitter by itself, at any frames, for sprite sheets and thumbnails. The scene's own frame is left alone."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import gpu
import numpy as np
from mathutils import Matrix

from ..core.evaluation import particles
from ..core.model import srgb
from ..core.model.effect import Effect
from ..core.schedule.reach import Reach
from ..formats import files, images, sheets
from ..formats.errors import FieldError
from ..formats.sheets import SheetOptions
from ..properties.effects import read_effect
from ..properties.versions import start_gpu
from ..timeline.clock import Clock
from ..timeline.placements import Placement
from ..timeline.playback import Moment, Playing
from ..timeline.tracks import Tracks
from . import offscreen, renderer, view_transform
from .display import Display
from .items import failures
from .view import View

THUMBNAIL = 256
_OVERSAMPLING = 2
_MEASURED = 2000  # particles of each layer and frame that automatic framing looks at
_BACKDROP = (0.012, 0.013, 0.018)


class Studio:
    def __init__(self, emitter: Any, scene: Any, adapt: Callable[[Effect], Effect] = lambda effect: effect) -> None:
        self._scene, self._placement, self._adapt, self._tracks = scene, Placement((emitter,)), adapt, Tracks()
        self.clock = Clock.of(scene)
        self.frames_per_second = self.clock.fps / self.clock.stretch
        effect = read_effect(emitter.emberline.effect)
        self._reach, self.period = Reach.of(effect, None), self.clock.period(effect)
        plays = self._placement.plays(self.clock.fps, self.clock.seconds(scene.frame_end))[1] or [0.0]
        self._plays = plays
        self.start = plays[0] * self.frames_per_second
        start_gpu()

    @property
    def warm_up(self) -> float:
        """The longest that a particle lives, in seconds."""
        return self._reach.life * self._placement.life_factor + self._reach.delay

    @property
    def length(self) -> float | None:
        """Seconds until the effect ends or repeats, if it does."""
        whole = self._plays[-1] - self._plays[0] + self._reach.emission + self.warm_up
        return self.period or (whole if 0 < whole < math.inf else None)

    def playing(self, frame: float) -> list[Playing]:
        moment = Moment(self._scene, [self._placement], frame, self._tracks, adapt=self._adapt)
        return moment.sample().playing(bpy.context.evaluated_depsgraph_get())[0]

    def corners(self, frame: float, turn: Any) -> tuple[Any, Any]:
        """The corners of what shows, in the axes of a view, and the opacity at each."""
        view = View(turn, np.eye(4)).inputs | {"eye": np.array(turn[2][:3]) * 1e5}
        found: list[tuple[Any, Any]] = [(np.empty((0, 3)), np.empty(0))]
        for each in self.playing(frame):
            for drawable in each.drawables:
                quads = particles.quads([drawable], each.query, view, _MEASURED)
                points = quads.corners @ np.array(turn)[:3, :3].T
                if drawable.mesh:  # it may reach as far in any direction
                    sides = (
                        np.linalg.norm(points[:, 2] - points[:, 0], axis=1)[:, None, None]
                        * drawable.mesh.radius
                        / drawable.mesh.longest_side
                    )
                    points = points.mean(axis=1, keepdims=True) + sides * np.array(
                        [(1, 1, 1), (-1, -1, -1)] * 2
                    ) / math.sqrt(2)
                found.append((points.reshape(-1, 3), quads.color[:, 3].repeat(4)))
        return np.concatenate([points for points, _ in found]), np.concatenate([alpha for _, alpha in found])

    def light(self, frame: float, view: Any, projection: Any, size: tuple[int, int]) -> Any:
        """Linear premultiplied pixels, top row first."""
        playing, (width, height) = self.playing(frame), (side * _OVERSAMPLING for side in size)
        target: Any = gpu.types.GPUOffScreen(width, height, format="RGBA16F")
        try:
            with target.bind():
                gpu.state.active_framebuffer_get().clear(color=(0, 0, 0, 0), depth=1)  # pyright: ignore[reportOptionalMemberAccess, reportAttributeAccessIssue]
                renderer.draw(playing, view, projection, Display(is_float=True), is_complete=True)
                pixels = offscreen.read_pixels(width, height)[::-1]
        finally:
            target.free()
        if failure := failures.get(self._placement.tree.session_uid):
            raise ValueError(failure)
        steps = range(_OVERSAMPLING)
        return sum(pixels[y::_OVERSAMPLING, x::_OVERSAMPLING] for y in steps for x in steps) / _OVERSAMPLING**2


def _from_the_front(elevation: float) -> Any:
    return Matrix.Rotation(elevation - math.pi / 2, 4, "X")


def _fitted(turn: Any, low: Any, high: Any) -> tuple[Any, Any, float]:
    """The view and the projection of a square that holds a box in the view's axes, and the square's side."""
    side, depth = max(float((high - low)[:2].max()) * 1.06, 1e-3), float(high[2] - low[2]) + 100
    view = Matrix.Translation(-(low + high) / 2 - (0, 0, depth)) @ turn
    return view, Matrix.Diagonal((2 / side, 2 / side, -0.5 / depth, 1)), side


def _tone_mapped(light: Any, scene: Any) -> Any:
    transform = view_transform.Transform.of(scene)
    return view_transform.encoded(light * 2 ** (scene.view_settings.exposure - transform.exposure), transform)


def sheet(emitter: Any, scene: Any, path: Path, options: SheetOptions, start: float | None) -> Iterator[float]:
    """Yields the part done. Nothing is written until the last picture is drawn."""
    options.check(path)
    studio = Studio(emitter, scene)
    if studio.period and not options.seconds:
        options = replace(options, loop=True)
    per_second, start = studio.frames_per_second, studio.start if start is None else start
    count = options.seconds * per_second or (studio.length * per_second if studio.length else options.frames)
    if options.loop:
        count = max(round(count), 1)

        def looped(effect: Effect) -> Effect:
            return replace(
                effect,
                use_loop=True,
                loop_frames=int(count),
                layers=tuple(replace(each, prewarm=True) for each in effect.layers),
            )

        studio = Studio(emitter, scene, looped)
    frames = (start + np.arange(options.frames) * count / options.frames).tolist()
    about: dict[str, Any] = {"fps": round(options.frames / count * per_second, 6)}

    size = (options.size, options.size)
    if options.framing == "CAMERA":
        if scene.camera is None:
            raise FieldError("framing", "the scene has no camera")
        shape = (scene.render.resolution_x, scene.render.resolution_y)
        size = (
            max(round(options.size * shape[0] / max(shape)), 1),
            max(round(options.size * shape[1] / max(shape)), 1),
        )
        view, projection = offscreen.through_camera(scene, *size)
    else:
        turn, ends = _from_the_front(options.elevation), []
        for index, frame in enumerate(frames):
            points, alpha = studio.corners(frame, turn)
            if len(points := points[alpha > 2e-3]):
                ends += [points.min(axis=0), points.max(axis=0)]
            yield 0.2 * index / len(frames)
        if not ends:
            raise FieldError("", f'"{emitter.name}" shows no particles in frames {frames[0]:g} to {frames[-1]:g}')
        view, projection, about["meters"] = _fitted(turn, np.min(ends, axis=0), np.max(ends, axis=0))
        x, y, _ = view @ emitter.matrix_world.translation / about["meters"]
        about["pivot"] = [round(0.5 + x, 6), round(0.5 - y, 6)]

    pictures, is_float = [], path.suffix.lower() == ".exr"
    for frame in frames:
        light = studio.light(frame, view, projection, size)
        if options.use_view_transform and not is_float:
            cover = np.where(light[..., 3:] > 0, light[..., 3:], 1)
            light[..., :3] = (
                srgb.decode(_tone_mapped(light[..., :3] / cover, scene))
                * cover
                * light[..., :3].any(axis=2, keepdims=True)
            )
        pictures.append(sheets.stored(light, options, is_float))
        yield 0.2 + 0.8 * len(pictures) / len(frames)
    files.write(sheets.encode(pictures, options, path, about))


def thumbnail(emitter: Any, scene: Any) -> Any:
    """Eight-bit RGB, top row first, of the moment when the most shows."""
    studio, turn = Studio(emitter, scene), _from_the_front(0.25)
    frames = (
        studio.start
        + np.linspace(0, 1, 13)[:-1] ** 1.5 * (studio.length or studio.warm_up * 1.2) * studio.frames_per_second
    )
    frame, (points, _) = max(
        ((frame, studio.corners(frame, turn)) for frame in frames.tolist()), key=lambda each: each[1][1].sum()
    )
    low, high = np.percentile(points, (1, 99), axis=0) if len(points) else np.zeros((2, 3))
    light = studio.light(frame, *_fitted(turn, low, high)[:2], (THUMBNAIL, THUMBNAIL))
    return images.to_bytes(_tone_mapped(light[..., :3] + _BACKDROP * (1 - light[..., 3:]), scene))
