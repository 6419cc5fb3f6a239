"""Shows the particles' real geometry in Material Preview and Rendered viewports, in place of the preview.

It lies in a background set, which the Outliner does not list and a click cannot select. Drawing may write nothing, so
a timer does the work, for as long as such a viewport is open. The preview takes over while edits keep coming, and
while geometry would be too slow to follow the frame or the view.
"""

import time
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, NodeTree, Object, Scene, SpaceView3D

from .. import state
from ..properties import handlers
from ..properties.stubs import full_context, present, viewport_context
from ..state import Until
from ..timeline import placements, render_job, unreported, watch
from ..timeline.clock import current_frame
from . import pool, viewers
from .builder import put
from .frames import Frames, shot
from .render_objects import Surroundings
from .staging import Outcome, Staging
from .viewers import Viewers
from .visibility import set_changed

MOST_PLAYED = 50_000  # sprites in a frame that geometry follows while playing or orbiting
MOST_SHOWN = 1_000_000

_POLL_SECONDS = 1 / 60
_SETTLE_SECONDS = 0.3  # without an edit, after which the geometry is made again
_QUICK_SECONDS = 0.5  # of sampling, which may be spent on the shot's other frames
_MOST_SAMPLED = 5000  # frames of emitters that need a depsgraph, likewise
_RENDERED_AHEAD = 64  # frames that Viewport Render is given at a time, if it lacks the whole shot
_VIEWPORT_RENDER = "RENDER_OT_opengl"
_JOBS = ("RENDER", "OBJECT_BAKE")

_handles: list[object] = []


@dataclass
class _Shown:
    """Objects are held by name, since a script may free them at any time."""

    signature: object = None
    watched: frozenset[str] = frozenset()  # the objects whose edits the signature would miss
    frames: Frames = (1, 0)
    sprites: float = 0
    surfaces: list[str] = field(default_factory=list)
    camera: str = ""
    view: object = None
    faced: object = None  # the view that the camera was last moved to
    is_up: bool = False
    is_hidden: bool = False
    is_stale: bool = False
    has_unkeyed_edits: bool = False
    has_replays: bool = False  # which the nodes are too slow to play
    deforms: bool = False  # it is right for one frame only
    frame: float | None = None
    changed: float = 0  # when the last edit came
    moved: float = 0  # when the frame or the view last changed


@dataclass
class _Checked:
    viewers: object = None  # those whose signature has been found since the last edit


@dataclass
class _File:
    is_slow: bool = False


_shown = state.record(Until.UNDO, _Shown)
_checked = state.record(Until.EDIT, _Checked)
_file = state.record(Until.LOAD, _File)


@dataclass(frozen=True)
class _ViewCamera:
    camera: Object

    @property
    def cameras(self) -> list[Object]:
        return [self.camera]

    def apply(self, tree: NodeTree) -> None:
        put(tree.nodes["cameras"].inputs[2], self.camera)
        put(tree.nodes["camera"].outputs[0], 1.0)


def _own(name: str) -> Object | None:
    obj = bpy.data.objects.get((name, None))  # pyright: ignore[reportArgumentType]
    return obj if obj and pool.is_ours(obj) else None


def _face(camera: Object, space: SpaceView3D) -> None:
    view = present(space.region_3d)
    camera.matrix_world = view.view_matrix.inverted_safe()
    set_changed(present(camera.data), type="PERSP" if view.is_perspective else "ORTHO")


def _frames(scene: Scene, shown: Sequence[placements.Placement], is_rendering: bool) -> Frames:
    """The whole shot if that is quick, so that playback needs nothing more."""
    now, (first, last) = current_frame(scene), shot(scene)
    if is_rendering:
        return now, now if _shown.deforms else now + _RENDERED_AHEAD
    if scene.use_preview_range:
        first, last = min(first, scene.frame_preview_start), max(last, scene.frame_preview_end)
    sampled = sum(not (each.is_still or each.follows_keys) for each in shown) * (last - first)
    return (now, now) if _file.is_slow or sampled > _MOST_SAMPLED else (first, last)


def _put_up(seen: Viewers, is_rendering: bool) -> None:
    scene, shown, outcome = seen.scene, seen.shown(), Outcome()
    job = Staging(scene, is_viewport=True)
    frames = _frames(scene, list(shown), is_rendering)
    camera = None if seen.looks_through_camera else job.pool.object("CAMERA")
    if camera:
        _face(camera, seen.leading)
    around = Surroundings(scene, seen.method(), cameras=camera and _ViewCamera(camera), cuts_out="SAVED")
    made = job.fill(pool.new_set(scene), shown, around, (frames, 0), outcome)
    _file.is_slow = _file.is_slow or (frames[0] < frames[1] and job.sampling_seconds > _QUICK_SECONDS)
    if outcome.is_incomplete:  # the preview draws what it can, and says why not the rest
        pool.release()
        return
    for obj in made:
        set_changed(obj, hide_render=True, hide_viewport=obj in outcome.render_objects)
    for obj in outcome.render_objects:
        set_changed(obj, display_type="BOUNDS" if seen.others else "TEXTURED")  # Solid shading then draws no faces
    _shown.frames, _shown.sprites, _shown.camera = frames, outcome.sprites, camera.name if camera else ""
    _shown.has_replays = outcome.has_replays
    _shown.surfaces, _shown.is_up, _shown.is_hidden = [obj.name for obj in outcome.render_objects], True, True


def _restage(seen: Viewers, is_rendering: bool = False) -> None:
    _shown.watched, _shown.deforms, _shown.faced = seen.watched(), seen.has_deforming_shapes(), None
    _shown.is_up, _shown.is_stale, _shown.frames = False, False, shot(seen.scene)
    try:
        _put_up(seen, is_rendering)
    except Exception:  # Blender would stop the timer, and leave the scene half made
        traceback.print_exc()
        pool.release()


def _hide(is_hidden: bool) -> None:
    """The lamps stay, so that the scene does not go dark meanwhile."""
    _shown.is_hidden = is_hidden
    for obj in filter(None, map(_own, _shown.surfaces)):
        set_changed(obj, hide_viewport=is_hidden)


def _holds(frame: float) -> bool:
    """Whether the geometry stays right on a change to this frame."""
    return not _shown.deforms and _shown.frames[0] <= frame <= _shown.frames[1]


def _note_changes(seen: Viewers, now: float) -> None:
    if _shown.is_up and not pool.has_set(seen.scene):  # a render or a save has taken it down
        _shown.is_up, _shown.is_stale = False, True
    if _checked.viewers != seen.key:
        _checked.viewers, signature = seen.key, seen.signature()
        _shown.has_unkeyed_edits = seen.has_unkeyed_edits()
        if signature != _shown.signature:
            _shown.signature, _shown.is_stale, _shown.changed = signature, True, now
    frame, view = current_frame(seen.scene), seen.view()
    if (frame, view) != (_shown.frame, _shown.view):
        _shown.is_stale |= frame != _shown.frame and not _holds(frame)
        _shown.has_unkeyed_edits &= _shown.frame in (frame, None)
        _shown.frame, _shown.view, _shown.moved = frame, view, now


def _follow(seen: Viewers) -> None:
    _note_changes(seen, now := time.monotonic())
    is_moving = now - _shown.moved < _SETTLE_SECONDS or seen.is_playing()
    is_settled = now - _shown.changed > _SETTLE_SECONDS and not viewers.is_running("TRANSFORM_")
    if _shown.is_stale and is_settled and not (is_moving and (_shown.deforms or _shown.frames[0] == _shown.frames[1])):
        with unreported.unobserved(seen.scene):
            _restage(seen)
    is_right = _shown.is_up and not (_shown.is_stale or _shown.has_unkeyed_edits)
    is_showing = is_right and _shown.sprites <= (MOST_PLAYED if is_moving else MOST_SHOWN)
    is_showing &= not (is_moving and _shown.has_replays)
    camera = _own(_shown.camera) if is_showing and _shown.faced != _shown.view else None
    if camera or (_shown.is_up and is_showing == _shown.is_hidden):
        with unreported.unobserved(seen.scene):
            _hide(not is_showing)
            if camera:
                _face(camera, seen.leading)
                _shown.faced = _shown.view
    addresses = {space.as_pointer() for space in seen.rendered} if is_showing else set()
    if addresses != state.rendered_viewports:
        state.rendered_viewports.clear()
        state.rendered_viewports.update(addresses)
        watch.redraw_viewports()


def is_up() -> bool:
    """Any thread can ask."""
    return _shown.is_up


def take_down() -> None:
    if any(map(pool.has_set, bpy.data.scenes)):
        pool.release()
        watch.redraw_viewports()
    vars(_shown).update(vars(_Shown()))
    _checked.viewers = None


def _poll() -> float | None:
    is_busy = any(map(bpy.app.is_job_running, _JOBS)) or viewers.is_running(_VIEWPORT_RENDER, "EMBERLINE_OT_playblast")
    if is_busy or full_context().window_manager.is_interface_locked:
        return 10 * _POLL_SECONDS
    if seen := viewers.find():
        _follow(seen)
        return _POLL_SECONDS
    take_down()
    return 10 * _POLL_SECONDS if viewers.is_exporting() else None


def _on_draw() -> None:
    context = viewport_context()
    is_wanted = context.space_data.shading.type in viewers.SHADINGS and placements.in_scene(context.scene)
    if is_wanted and not bpy.app.timers.is_registered(_poll):
        bpy.app.timers.register(_poll)


@persistent
def _after_edit(_scene: Scene, depsgraph: Depsgraph) -> None:
    if _shown.watched and render_job.is_main_thread():
        edited = (each for each in depsgraph.updates if isinstance(each.id, Object | Scene | NodeTree))
        if any(present(each.id).name in _shown.watched for each in edited):
            _shown.is_stale, _shown.changed = True, time.monotonic()


@persistent
def _after_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    """Viewport Render Animation runs no timer before it draws a frame. Its thread holds the main one meanwhile."""
    may_be_it = depsgraph.mode == "VIEWPORT" and (render_job.is_main_thread() or bpy.app.is_job_running("RENDER"))
    is_ready = _shown.is_up and not _shown.is_hidden and _holds(current_frame(scene))
    if is_ready or not (may_be_it and viewers.is_running(_VIEWPORT_RENDER)):
        return
    if (seen := viewers.find(is_rendering=True)) and seen.scene == scene:
        with render_job.taking_turns(), unreported.changing_frame(scene), unreported.unobserved(scene):
            _restage(seen, is_rendering=True)
            _hide(False)


@persistent
def _before_undo(*_: object) -> None:
    """Undo would leave its pointers dangling."""
    if not render_job.is_reading():
        take_down()


_register, _unregister = handlers.factory(
    {
        "depsgraph_update_post": _after_edit,
        "frame_change_post": _after_frame,
        **dict.fromkeys(("undo_pre", "redo_pre"), _before_undo),
    }
)


def register() -> None:
    _register()
    _handles.append(SpaceView3D.draw_handler_add(_on_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    while _handles:
        SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    if bpy.app.timers.is_registered(_poll):
        bpy.app.timers.unregister(_poll)
    take_down()
    _unregister()
