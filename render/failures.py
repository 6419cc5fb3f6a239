"""What renders and saves lacked, kept until a later one shows that it is mended."""

import atexit
import os
import sys
from collections.abc import Sequence
from typing import Any

import bpy

from ..properties.groups import scene_setting

SAVED_IN_RENDER = "The file was saved during a render, and is not ready for a farm. Save it again when that has ended"

# By a scene's `session_uid`. A render of one frame says nothing of the rest of the shot.
_of_shot: dict[int, list[str]] = {}
_of_frame: dict[int, list[str]] = {}
of_file: list[str] = []


class _Process:
    has_failed = False


def record(scene: Any, causes: Sequence[str], is_whole_shot: bool) -> None:
    _of_frame[scene.session_uid] = [] if is_whole_shot else list(causes)
    if is_whole_shot:
        _of_shot[scene.session_uid] = list(causes)


def add(scene: Any, causes: Sequence[str]) -> None:
    _of_frame[scene.session_uid] = list(dict.fromkeys([*_of_frame.get(scene.session_uid, ()), *causes]))


def messages() -> list[str]:
    scenes = [each for each in bpy.data.scenes if _of_shot.get(each.session_uid) or _of_frame.get(each.session_uid)]
    found = [
        cause if scene == bpy.context.scene else f"{scene.name}: {cause}"
        for scene in scenes
        for table in (_of_shot, _of_frame)
        for cause in table.get(scene.session_uid, ())
    ]
    return list(dict.fromkeys(found + of_file))


def store() -> None:
    """In the scenes, for whoever opens the file next."""
    scenes: Any = bpy.data.scenes
    for scene in scenes:
        text = "\n".join(_of_shot.get(scene.session_uid, ()))
        if scene.library is None and text != scene_setting(scene, "render_failures"):
            scene.emberline.render_failures = text


def load() -> None:
    for each in (_of_shot, _of_frame, of_file):
        each.clear()
    for scene in bpy.data.scenes:
        record(scene, scene_setting(scene, "render_failures").splitlines(), is_whole_shot=True)


def announce(causes: Sequence[str]) -> None:
    for cause in causes:
        print(f"Emberline: error: {cause}", file=sys.stderr, flush=True)
    manager: Any = bpy.context.window_manager
    if causes and not bpy.app.background and manager.windows:

        def draw(menu: Any, _context: bpy.types.Context) -> None:
            for cause in causes[:12]:
                menu.layout.label(text=cause, translate=False)

        with bpy.context.temp_override(window=manager.windows[0]):
            manager.popup_menu(draw, title="Emberline", icon="ERROR")


def fail_command_line() -> None:
    """A handler can neither fail a render nor set Blender's exit status, so that is done as Python ends."""
    _Process.has_failed = bpy.app.background


@atexit.register  # on import, so that what scripts register afterwards runs first
def _exit_if_failed() -> None:
    if _Process.has_failed:
        print("Emberline: error: particles were missing from a render", file=sys.stderr, flush=True)
        sys.stdout.flush()
        os._exit(1)
