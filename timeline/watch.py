"""The handlers that keep placements and tracks in step with the user's edits. None of them runs while idle."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import bpy
from bpy.app.handlers import persistent
from bpy.types import Collection, Depsgraph, NodeTree, Scene, Window

from .. import state
from ..properties import handlers, reading
from ..properties.stubs import full_context, present
from ..state import Until
from . import disintegration, placements, playback, render_job, tracks, unreported
from .clock import current_frame
from .copies import reseed_copies
from .placements import Key, Placement

# What each scene's viewports have drawn since the last edit.
_drawn: dict[int, set[Key]] = state.container(Until.UNDO, {})


@dataclass
class _Edits:
    count: int = 0


_edits = state.record(Until.DISABLE, _Edits)


def _windows() -> Iterable[Window]:
    return bpy.context.window_manager.windows if bpy.context.window_manager else ()


def redraw_viewports() -> None:
    for window in _windows():
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def edit_count() -> int:
    return _edits.count


def _sample(scene: Scene) -> None:
    """Samples what the scene's viewports show. During a render job, what needs a scratch scene fails and waits."""
    layers = {w.view_layer for w in _windows() if w.scene == scene and any(a.type == "VIEW_3D" for a in w.screen.areas)}
    asked = _drawn.get(scene.session_uid, ())
    wanted = [
        each
        for each in (placements.in_scene(scene) if layers else ())
        if (each.key in asked or (not each.is_still and any(map(each.is_visible, layers))))
        and each.tree.session_uid not in state.sampling_failures
    ]
    for layer in layers if wanted else ():
        with reading.sparingly():
            moment = playback.Moment(scene, wanted, current_frame(scene), tracks.shown, edited=layer.objects.active)
        found = moment.sample_each(layer)
        state.sampling_failures.update({tree.session_uid: cause for tree, cause in found.items()})


def _catch_up() -> None:
    if not full_context().window_manager.is_interface_locked:
        unreported.flush_edits()
        for scene in {window.scene for window in _windows()}:
            _sample(scene)
        redraw_viewports()


def sample_soon(scene: Scene, lacking: Sequence[Placement]) -> None:
    """For drawing code, which must not sample."""
    if keys := [each.key for each in lacking if each.tree.session_uid not in state.sampling_failures]:
        _drawn.setdefault(scene.session_uid, set()).update(keys)
        if not bpy.app.timers.is_registered(_catch_up):
            bpy.app.timers.register(_catch_up)


def _after_job() -> None:
    """Does what had to wait."""
    state.sampling_failures.clear()
    reseed_copies()
    redraw_viewports()


@persistent
def _after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    """An update's `original` is not read: it may have been freed, by a script or by an earlier handler."""
    if not render_job.is_main_thread():  # renders and exports call handlers from their own threads
        return
    state.reset(Until.EDIT)
    if not placements.has_effects():
        return
    updates = list(depsgraph.updates)
    _edits.count += any(not isinstance(update.id, Scene) for update in updates)  # selecting lists the scene
    if any(isinstance(update.id, Scene | Collection) for update in updates):
        reseed_copies()
        _drawn.clear()
        if tracks.shown:
            evaluated = [each for each in placements.in_scene(scene) if _is_evaluated(each, depsgraph)]
            tracks.shown.keep_only(scene, evaluated)
        tracks.shown.shapes.mark_stale()
    tracks.shown.note_edit([present(update.id) for update in updates])
    if tracks.shown:
        _mark_stale(scene, depsgraph, updates)
    if any(isinstance(update.id, NodeTree) for update in updates):
        redraw_viewports()
    if not render_job.is_reading():
        disintegration.keep_in_step(scene, can_sample=False)


def _mark_stale(scene: Scene, depsgraph: Depsgraph, updates: Sequence[bpy.types.DepsgraphUpdate]) -> None:
    # A change to the scene's structure lists every object, but flags only those whose transform it touches. An edit
    # that reaches only an emitter's own properties is unflagged as well.
    flagged = {each.id: each.is_updated_transform or each.is_updated_geometry for each in updates}
    objects = {obj for each in placements.in_scene(scene) if not each.is_still for obj in each.objects}
    found = {obj.session_uid: flagged.get(obj.evaluated_get(depsgraph)) for obj in objects}
    listed = {uid for uid, flag in found.items() if flag is not None}
    moved = {uid for uid, flag in found.items() if flag}
    tracks.shown.mark_stale(lambda key, sampled: not (listed if sampled.keyed else moved).isdisjoint(key))


def _is_evaluated(placement: Placement, depsgraph: Depsgraph) -> bool:
    return placement.chain[0].evaluated_get(depsgraph).is_evaluated


@persistent
def _before_frame(scene: Scene, _depsgraph: Depsgraph | None) -> None:
    """A frame change evaluates pending edits without reporting them, so they are looked at here.

    It runs first, or whatever another handler sets on each frame would pass for an edit.
    """
    handlers.move("frame_change_pre", _before_frame, to_front=True)
    is_used = placements.any_known() or tracks.shown.environments.is_used or tracks.shown.objects
    if not render_job.is_main_thread() or not is_used:
        return
    graphs = [layer.depsgraph for layer in scene.view_layers if layer.depsgraph]
    # Moving the playhead tags the scene itself.
    if any(not isinstance(update.id, Scene) for depsgraph in graphs for update in depsgraph.updates):
        state.reset(Until.EDIT)
        tracks.shown.mark_scene_stale(scene)
        tracks.shown.note_edit()
    tracks.shown.has_edits = False


@persistent
def _after_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    if not bpy.app.background and render_job.is_main_thread() and depsgraph.mode == "VIEWPORT":
        with unreported.changing_frame(scene):
            _sample(scene)


@persistent
def _datablocks_replaced(*_: object) -> None:
    """Around an undo or a redo, and before a load, which may yet fail and leave this file open."""
    state.reset(Until.UNDO)


@persistent
def _after_load(*_: object) -> None:
    state.reset(Until.LOAD)


render_job.AFTER_JOB.append(_after_job)
register, _unregister = handlers.factory(
    {
        "depsgraph_update_post": _after_edit,
        "frame_change_pre": _before_frame,
        "frame_change_post": _after_frame,
        "load_post": _after_load,
        **dict.fromkeys(("load_pre", "undo_pre", "undo_post", "redo_pre", "redo_post"), _datablocks_replaced),
    }
)


def unregister() -> None:
    _unregister()
    if bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.unregister(_catch_up)
