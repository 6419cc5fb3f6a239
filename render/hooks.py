"""Puts particles into the scenes as geometry (stages them) before each render and save, and takes them out after."""

import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene

from .. import state
from ..properties import handlers
from ..properties.stubs import full_context
from ..properties.versions import compositor_trees
from ..state import Until
from ..timeline import placements, render_job, scripted, unreported, watch
from ..timeline.clock import current_frame
from . import failures, film, generated, pool, render_result, staging, viewport
from .frames import Frames, shot, whole_file, with_others
from .staging import Staging

_QUICK_SECONDS = 2  # of sampling, which a still from the interface may spend on other frames
_QUICK_SAMPLES = 10_000  # frames of moving emitters, which take about as long
_JOB_POLL_SECONDS = 0.1


@dataclass
class _Render:
    """One in progress. A scene strip starts another within one of its frames, which counts as part of it."""

    has_film_steps: bool = False  # which stay until it ends
    scene: int | None = None  # its `session_uid`, from its first frame on
    open_frames: int = 0
    staged: dict[int, Frames] = field(default_factory=dict)
    by_frame: bool = False  # some effect cannot be staged for the whole shot
    edits: int | None = None  # how many there had been when the whole file was staged, if it was
    announced: set[str] = field(default_factory=set)


@dataclass
class _File:
    render: _Render = field(default_factory=_Render)
    is_slow: bool | None = None  # to stage as a whole, once that has been timed


_file = state.record(Until.LOAD, _File)


def _sync_view_layers(scene: Scene) -> None:
    """Reading does it. A render crashes if the first one is not in use and has not caught up with the collections."""
    for layer in scene.view_layers:
        _ = layer.objects.active


def _stage(
    wanted: dict[Scene, Frames], rendered: Scene, is_whole: bool, is_save: bool = False
) -> dict[Scene, list[str]]:
    """Returns each scene's failures. With `is_whole`, `wanted` is the whole file."""
    job, found = Staging(rendered, is_save), {}
    beyond = staging.BEYOND if is_whole else 0
    for scene, frames in wanted.items():
        try:  # a linked scene has what its own file was saved with
            found[scene] = [] if scene.library else job.stage(scene, frames, beyond).failures
        except Exception as error:  # Blender would print it and render on
            traceback.print_exc()
            found[scene] = [f"Particles are missing from renders. {type(error).__name__}: {error}"]
        failures.record(scene, found[scene], frames[0] <= scene.frame_start and scene.frame_end <= frames[1])
        _sync_view_layers(scene)
    if is_whole:
        _file.is_slow = job.sampling_seconds > _QUICK_SECONDS
        generated.remove_unused()
        failures.store()
    watch.redraw_viewports()
    return found


def _unannounced(causes: Iterable[str]) -> list[str]:
    return [cause for cause in dict.fromkeys(causes) if failures.subject(cause) not in _file.render.announced]


def _announce(causes: Iterable[str]) -> None:
    render = _file.render
    if new := _unannounced(causes):
        render.announced.update(map(failures.subject, new))
        failures.announce(new)
        failures.fail_command_line()


def _is_slow() -> bool:
    if _file.is_slow is not None:
        return _file.is_slow
    shots = whole_file().items()
    moving = (last - first for scene, (first, last) in shots for it in placements.in_scene(scene) if not it.is_still)
    return sum(moving) > _QUICK_SAMPLES


def _stage_frame(scene: Scene) -> None:
    """A still needs one frame, and a second frame shows that this is an animation.

    A save during a job cannot stage anything, so a job stages the whole file at once, as long as that is quick.
    """
    render, is_job = _file.render, bpy.app.is_job_running("RENDER")
    rendered = next(each for each in bpy.data.scenes if each.session_uid == render.scene)
    needed = with_others((each, (current_frame(each), current_frame(each))) for each in (rendered, scene))
    wanted, found = needed, {}
    if not render.by_frame and (render.staged or (is_job and not _is_slow())):
        wanted = whole_file() if is_job else with_others((each, shot(each)) for each in (rendered, scene))
        found = _stage(wanted, rendered, is_whole=is_job)
        render.by_frame = any(found[each] for each in needed)  # they may be right on this frame
    if render.by_frame or not found:
        wanted, found = needed, _stage(needed, rendered, is_whole=False)
    render.staged = {each.session_uid: frames for each, frames in wanted.items()}
    if is_job:
        unreported.flush_edits()  # staging is no edit
    render.edits = watch.edit_count() if is_job and wanted is not needed else None
    placements.in_scene(scene)  # which the render's thread does not look for
    _announce(cause for each in needed for cause in found[each])


@persistent
def _before_render(*_: object) -> None:
    if not _file.render.open_frames:
        _file.render = _Render()
        if viewport.is_up():  # before the render's depsgraph takes in its background set
            with suppress(TimeoutError):
                render_job.on_main_thread(viewport.take_down)
        handlers.move("render_init", _add_film_steps, to_front=False)  # the others may change the output


@persistent
def _add_film_steps(scene: Scene, _depsgraph: Depsgraph | None = None) -> None:
    """Blender has read the compositor's settings by the time that a frame begins."""
    is_scripted = sys._getframe().f_back is not None

    def add() -> None:
        film.take_down()
        scenes = whole_file() if bpy.app.is_job_running("RENDER") else with_others([(scene, shot(scene))])
        film.install(scenes, scene, is_scripted)
        _file.render.has_film_steps = film.is_installed()

    if not _file.render.open_frames and film.may_be_needed():
        with suppress(TimeoutError):  # which the first frame reports
            render_job.on_main_thread(add)


@persistent
def _before_frame(scene: Scene, _depsgraph: Depsgraph | None = None) -> None:
    render = _file.render
    render.scene, render.open_frames = render.scene or scene.session_uid, render.open_frames + 1
    first, last = render.staged.get(scene.session_uid, (1, 0))
    if not first <= current_frame(scene) <= last and placements.has_effects():
        try:
            render_job.on_main_thread(lambda: _stage_frame(scene))
        except TimeoutError as error:
            failures.record(scene, [f"A render had no particles. {error}"])


@persistent
def _after_frame(scene: Scene, _depsgraph: Depsgraph | None = None) -> None:
    _file.render.open_frames = max(_file.render.open_frames - 1, 0)  # the extension can be enabled within a frame
    if causes := _unannounced(scripted.failures(scene)):
        failures.record(scene, causes)
        with suppress(TimeoutError):
            render_job.on_main_thread(lambda: _announce(causes))


def _end_render() -> None:
    _file.render = _Render()
    pool.release()
    film.take_down()
    watch.redraw_viewports()


@persistent
def _after_render(scene: Scene, _depsgraph: Depsgraph | None = None) -> None:
    """A cancelled animation leaves its last frame open. A job is ended from the main thread, once it has stopped."""
    if scene.session_uid == _file.render.scene or not _file.render.open_frames:
        _file.render.open_frames = 0
        if not bpy.app.is_job_running("RENDER"):
            _end_render()


@persistent
def _after_complete(scene: Scene, _depsgraph: Depsgraph | None = None) -> None:
    """A job's film steps are taken down before it ends, so that Render Result keeps its alpha."""
    is_job = not render_job.is_main_thread() and not bpy.app.background
    if is_job and scene.session_uid == _file.render.scene and _file.render.has_film_steps:
        _file.render.edits = None  # a save from now on lacks them
        render_result.change_within_job(film.take_down)
    _after_render(scene)


@persistent
def _after_frame_change(_scene: Scene, depsgraph: Depsgraph | None = None) -> None:
    """All that Blender reports after a script's render that could not start, as when its movie cannot be written."""
    is_unstarted = _file.render.has_film_steps and _file.render.scene is None and not bpy.app.is_job_running("RENDER")
    if is_unstarted and depsgraph and depsgraph.mode == "VIEWPORT":
        _end_render()


def _is_rendering() -> bool:
    return _file.render.scene is not None or bpy.app.is_job_running("RENDER")


def check() -> list[str]:
    """Tries what a save would, and returns what is still wrong."""
    if _is_rendering():
        raise ValueError("Nothing can be checked until the render has ended")
    viewport.take_down()
    _stage(whole_file(), full_context().scene, is_whole=True, is_save=True)
    pool.release()
    return failures.messages()


def _stage_save() -> None:
    _file.render.staged.clear()
    viewport.take_down()
    found = _stage(whole_file(), full_context().scene, is_whole=True, is_save=True)
    film.install(bpy.data.scenes, full_context().scene)
    failures.announce([cause for causes in found.values() for cause in causes])


@persistent
def _before_save(*_: object) -> None:
    """A render's own handlers may save, on its thread. The main thread can only save what a job has staged."""
    state.save_failures.clear()
    if not (render_job.is_reading() and render_job.is_main_thread()):
        render_job.on_main_thread(_stage_save)
    elif placements.has_effects() and _file.render.edits != watch.edit_count():
        state.save_failures.append(failures.SAVED_IN_RENDER)
        print(f"Emberline: {failures.SAVED_IN_RENDER}")


@persistent
def _tidy(*_: object) -> None:
    if not bpy.app.is_job_running("RENDER") and not _file.render.open_frames:
        _file.render.staged.clear()
        pool.release()
        if not _file.render.has_film_steps:  # as it has in a save between an animation's frames
            had_steps = film.is_installed()
            film.take_down()
            if had_steps and any(map(compositor_trees, bpy.data.scenes)):
                render_result.hide_for_one_redraw()


@persistent
def _after_load(*_: object) -> None:
    _end_render()
    failures.load()


@persistent
def _before_undo(*_: object) -> None:
    """Blender has stopped any job by now, but its render objects are still filled."""
    if _file.render.has_film_steps or _file.render.scene is not None:
        _end_render()


render_job.AFTER_JOB.append(_end_render)
_register_film, _unregister_film = handlers.factory({"render_init": _add_film_steps})
_register, _unregister = handlers.factory(
    {
        "render_init": _before_render,
        "render_pre": _before_frame,
        "render_post": _after_frame,
        "render_complete": _after_complete,
        "render_cancel": _after_render,
        "frame_change_post": _after_frame_change,
        "save_pre": _before_save,
        "load_post": _after_load,
        **dict.fromkeys(("undo_pre", "redo_pre"), _before_undo),
        **dict.fromkeys(("save_post", "save_post_fail", "undo_post", "redo_post", "blend_import_post"), _tidy),
    }
)


def register() -> None:
    _register()
    _register_film()


def _take_down_film() -> float | None:
    """Also a timer, which waits for a job that outlasts the extension."""
    if bpy.app.is_job_running("RENDER"):
        return _JOB_POLL_SECONDS
    film.take_down()
    return None


def unregister() -> None:
    _unregister_film()
    _unregister()
    if _take_down_film():
        bpy.app.timers.register(_take_down_film)
