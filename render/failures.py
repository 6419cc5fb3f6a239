"""What renders and saves lacked, shown until a later one shows that it is mended."""

import atexit
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass

import bpy
from bpy.types import Context, Scene, UIPopupMenu

from .. import state
from ..properties.groups import read_scene
from ..properties.stubs import full_context, present
from ..properties.typed import scene_props

SAVED_IN_RENDER = "The file was saved during a render, and is not ready for a farm. Save it again when that has ended"


@dataclass
class _Process:
    has_failed: bool = False


_process = _Process()  # never reset: Blender disables every extension before Python ends


def subject(cause: str) -> str:
    """Its first sentence, which names what failed. The figures that follow may differ from frame to frame."""
    return cause.partition(". ")[0]


def record(scene: Scene, causes: Sequence[str], is_whole_shot: bool = False) -> None:
    """A render of one frame says nothing of the rest of the shot, so it only adds."""
    earlier = {} if is_whole_shot else state.render_failures.get(scene.session_uid, {})
    state.render_failures[scene.session_uid] = {subject(cause): cause for cause in causes} | earlier


def _causes(scene: Scene) -> list[str]:
    return list(state.render_failures.get(scene.session_uid, {}).values())


def messages() -> list[str]:
    shown = bpy.context.scene
    causes = ((scene, cause) for scene in bpy.data.scenes for cause in _causes(scene))
    return [cause if scene == shown else f"{scene.name}: {cause}" for scene, cause in causes] + state.save_failures


def store() -> None:
    """In the scenes, for whoever opens the file next."""
    for scene in bpy.data.scenes:
        if scene.library is None and (text := "\n".join(_causes(scene))) != read_scene(scene).render_failures:
            scene_props(scene).render_failures = text


def load() -> None:
    """Those that the file was saved with."""
    for scene in bpy.data.scenes:
        record(scene, read_scene(scene).render_failures.splitlines())


def announce(causes: Sequence[str]) -> None:
    for cause in causes:
        print(f"Emberline: error: {cause}", file=sys.stderr, flush=True)
    manager = full_context().window_manager
    if causes and not bpy.app.background and manager.windows:

        def draw(menu: UIPopupMenu, _context: Context) -> None:
            for cause in causes[:12]:
                present(menu.layout).label(text=cause, translate=False)

        with bpy.context.temp_override(window=manager.windows[0]):
            manager.popup_menu(draw, title="Emberline", icon="ERROR")


def fail_command_line() -> None:
    """A handler can neither fail a render nor set Blender's exit status, so that is done as Python ends."""
    _process.has_failed = bpy.app.background


@atexit.register  # on import, so that what scripts register afterwards runs first
def _exit_if_failed() -> None:
    if _process.has_failed:
        print("Emberline: error: particles were missing from a render", file=sys.stderr, flush=True)
        sys.stdout.flush()
        os._exit(1)
