"""The handlers that keep placements and tracks in step with the user's edits. None of them runs while idle."""

import threading
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.app.handlers import persistent

from . import handlers, placements, playback, tracks
from .clock import current_frame
from .copies import reseed_copies
from .placements import Key, Placement

# Why a scene's emitters could not be sampled, by its `session_uid`. Sampling is tried again after the next edit.
failures: dict[int, str] = {}
# What each scene's viewports have drawn since the last edit.
_drawn: dict[int, set[Key]] = {}


def _windows() -> Any:
    return bpy.context.window_manager.windows if bpy.context.window_manager else ()


def redraw_viewports() -> None:
    for window in _windows():
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def _sample(scene: Any) -> None:
    """Samples what the scene's viewports show."""
    layers = {w.view_layer for w in _windows() if w.scene == scene and any(a.type == "VIEW_3D" for a in w.screen.areas)}
    asked = _drawn.get(scene.session_uid, ())
    moving = [
        each
        for each in (placements.in_scene(scene) if layers else ())
        if not each.is_still and (each.key in asked or any(map(each.is_visible, layers)))
    ]
    if moving and scene.session_uid not in failures:
        try:
            playback.Moment(scene, moving, current_frame(scene), tracks.shown).sample()
        except (ValueError, RuntimeError, OSError) as error:
            failures[scene.session_uid] = str(error)


def _catch_up() -> float | None:
    if bpy.app.is_job_running("RENDER") and bpy.context.window_manager.is_interface_locked:  # pyright: ignore[reportOptionalMemberAccess]
        return 0.5
    tracks.flush_edits()
    for scene in {window.scene for window in _windows()}:
        _sample(scene)
    redraw_viewports()
    return None


def sample_soon(scene: Any, lacking: Sequence[Placement]) -> None:
    """For drawing code, which must not sample."""
    if lacking and scene.session_uid not in failures:
        _drawn.setdefault(scene.session_uid, set()).update(each.key for each in lacking)
        if not bpy.app.timers.is_registered(_catch_up):
            bpy.app.timers.register(_catch_up)


def _is_ours_to_handle() -> bool:
    # Renders and exports call handlers from their own threads.
    return not tracks.is_sampling() and threading.current_thread() is threading.main_thread()


def _edited() -> None:
    placements.forget()
    failures.clear()


@persistent
def _after_edit(scene: Any, depsgraph: Any) -> None:
    if not _is_ours_to_handle():
        return
    _edited()
    if not placements.has_effects():
        return
    updates = list(depsgraph.updates)
    if any(isinstance(update.id, bpy.types.Scene | bpy.types.Collection) for update in updates):
        reseed_copies()
        _drawn.clear()
        if tracks.shown:
            tracks.shown.keep_only(
                scene, [each for each in placements.in_scene(scene) if _is_evaluated(each, depsgraph)]
            )
    # A change to the scene's structure lists every object, but flags only those whose transform it touches. An edit
    # that reaches only an emitter's own properties is unflagged as well.
    listed = {update.id.original.session_uid for update in updates}
    moved = {u.id.original.session_uid for u in updates if u.is_updated_transform or u.is_updated_geometry}
    tracks.shown.mark_stale(lambda key, sampled: not (listed if sampled.keyed else moved).isdisjoint(key))
    if any(isinstance(update.id, bpy.types.NodeTree) for update in updates):
        redraw_viewports()


def _is_evaluated(placement: Placement, depsgraph: Any) -> bool:
    return placement.chain[0].evaluated_get(depsgraph).is_evaluated


@persistent
def _before_frame(scene: Any, _depsgraph: Any) -> None:
    """A frame change evaluates pending edits without reporting them, so they are looked at here."""
    if not _is_ours_to_handle() or not placements.any_known():
        return
    graphs = [layer.depsgraph for layer in scene.view_layers if layer.depsgraph]
    # Moving the playhead tags the scene itself.
    if any(update.id.original != scene for depsgraph in graphs for update in depsgraph.updates):
        _edited()
        tracks.shown.mark_scene_stale(scene)


@persistent
def _after_frame(scene: Any, depsgraph: Any) -> None:
    if not bpy.app.background and _is_ours_to_handle() and depsgraph.mode == "VIEWPORT":
        _sample(scene)


@persistent
def _before_save(*_: Any) -> None:
    reseed_copies()


@persistent
def _start_again(*_: Any) -> None:
    _edited()
    _drawn.clear()
    tracks.shown.clear()
    playback.forget()


register, _unregister = handlers.factory(
    {
        "depsgraph_update_post": _after_edit,
        "frame_change_pre": _before_frame,
        "frame_change_post": _after_frame,
        "save_pre": _before_save,
        **dict.fromkeys(("load_pre", "load_post", "undo_pre", "undo_post", "redo_pre", "redo_post"), _start_again),
    }
)


def unregister() -> None:
    _unregister()
    if bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.unregister(_catch_up)
    _start_again()
