"""Stages particles just before each render and each save, and clears them away after, so they are never stale."""

import threading
from collections.abc import Callable
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..properties.versions import compositor_nodes
from ..timeline import handlers, placements
from ..timeline.clock import current_frame
from . import generated, staging
from .staging import Frames

# Why a scene's last render or save lacked its particles, by its `session_uid`.
failures: dict[int, str] = {}
# While a render runs: the frames that are staged for its scene.
_rendering: list[Frames] = []
# The scenes that have been staged since the last undo.
_staged: set[int] = set()


def _shot(scene: Any) -> Frames:
    now = current_frame(scene)
    return min(scene.frame_start, now), max(scene.frame_end, now)


def _stage_all(wanted: dict[Any, Frames], beyond: int = 0) -> None:
    generated.remove_passing()
    for scene, frames in wanted.items():
        failures.pop(scene.session_uid, None)
        if scene.library is None and (placements.has_effects() or scene.is_property_set("emberline")):
            _staged.add(scene.session_uid)
            try:
                staging.stage(scene, frames, beyond)
            except ValueError as error:
                if beyond:  # it may be only the frames outside the shot that are too heavy
                    _stage_all(wanted)
                    return
                failures[scene.session_uid] = f"The render has no particles. {error}"
                print(f"Emberline: {failures[scene.session_uid]}")
    generated.remove_unused()


def _also_rendered(scene: Any) -> list[Any]:
    editor = scene.sequence_editor
    strips = (getattr(editor, "strips_all", None) or ()) if editor else ()
    others = [getattr(each, "scene", None) for each in (*compositor_nodes(scene), *strips)]
    while scene := scene.background_set:
        others.append(scene)
    return [other for other in others if other]


def _on_main_thread(work: Callable[[], None], then_wait: bool) -> None:
    """A render started from the interface calls its handlers on its own thread, where writing data is not safe."""
    if threading.current_thread() is threading.main_thread():
        work()
        return
    started, done = threading.Lock(), threading.Event()

    def run() -> None:
        try:
            if started.acquire(blocking=False):
                work()
        finally:
            done.set()

    bpy.app.timers.register(run)
    # The main thread may itself be waiting for this render, as when Blender quits.
    if then_wait and not done.wait(10) and not started.acquire(blocking=False):
        done.wait()


@persistent
def _before_render(*_: Any) -> None:
    _rendering.clear()


@persistent
def _before_frame(scene: Any, _depsgraph: Any = None) -> None:
    """A still needs one frame. A second frame shows that this is an animation, and the rest are staged at once."""
    now = current_frame(scene)
    if _rendering and _rendering[0][0] <= now <= _rendering[0][1]:
        return
    frames = (now, max(scene.frame_end, now)) if _rendering else (now, now)
    _rendering[:] = [frames]

    def work() -> None:
        others = {
            other: (min(_shot(other)[0], frames[0]), max(_shot(other)[1], frames[1])) for other in _also_rendered(scene)
        }
        _stage_all(others | {scene: frames})
        if failure := failures.get(scene.session_uid):
            _pop_up(failure)

    _on_main_thread(work, then_wait=True)


def _pop_up(message: str) -> None:
    manager: Any = bpy.context.window_manager
    if not bpy.app.background and manager.windows:
        with bpy.context.temp_override(window=manager.windows[0]):
            manager.popup_menu(lambda menu, _: menu.layout.label(text=message), title="Emberline", icon="ERROR")


@persistent
def _tidy(*_: Any) -> None:
    if not _rendering:
        generated.remove_passing()


@persistent
def _after_render(*_: Any) -> None:
    _rendering.clear()
    _on_main_thread(_tidy, then_wait=False)


@persistent
def _before_save(*_: Any) -> None:
    _stage_all({scene: _shot(scene) for scene in bpy.data.scenes}, staging.BEYOND)


@persistent
def _before_undo(*_: Any) -> None:
    """Renders and saves make no undo step. Undo would free what they made, but keep what they had point to it."""
    if _staged:
        _staged.clear()
        generated.remove_all()


register, _unregister = handlers.factory(
    {
        "render_init": _before_render,
        "render_pre": _before_frame,
        "render_complete": _after_render,
        "render_cancel": _after_render,
        "save_pre": _before_save,
        **dict.fromkeys(("undo_pre", "redo_pre"), _before_undo),
        **dict.fromkeys(("save_post", "save_post_fail", "load_post", "undo_post", "redo_post"), _tidy),
    }
)


def unregister() -> None:
    _unregister()
    _before_undo()
