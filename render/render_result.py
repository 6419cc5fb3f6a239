"""Keeps Blender from compositing Render Result anew when a step of ours leaves the compositor.

It does so after any change there, unless a render is running or no editor shows the result.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress

import bpy
from bpy.types import SpaceImageEditor

from ..properties.stubs import full_context, present
from ..timeline import render_job

_NEXT_REDRAW_SECONDS = 0.02
_MOST_WAIT_SECONDS = 3


def _report_changes() -> None:
    """Now, which a locked interface would leave until the job has ended."""
    for window in full_context().window_manager.windows:
        present(window.view_layer).update()


def change_within_job(change: Callable[[], None]) -> None:
    """From a render's thread, which then waits until the interface has seen the change."""
    is_seen = threading.Event()

    def work() -> None:
        change()
        _report_changes()
        bpy.app.timers.register(is_seen.set, first_interval=_NEXT_REDRAW_SECONDS)

    with suppress(TimeoutError):
        render_job.on_main_thread(work)
        is_seen.wait(_MOST_WAIT_SECONDS)


def _image_editors() -> Iterator[SpaceImageEditor]:
    for window in full_context().window_manager.windows:
        spaces = (area.spaces.active for area in present(window.screen).areas)
        yield from (space for space in spaces if isinstance(space, SpaceImageEditor))


def hide_for_one_redraw() -> None:
    showing = [each for each in _image_editors() if each.image and each.image.type == "RENDER_RESULT"]
    addresses = [each.as_pointer() for each in showing]  # a window may close meanwhile

    def show() -> None:
        result = next((each for each in bpy.data.images if each.type == "RENDER_RESULT"), None)
        for editor in _image_editors():
            if editor.as_pointer() in addresses and editor.image is None:
                editor.image = result

    if showing and not bpy.app.background:
        for editor in showing:
            editor.image = None
        _report_changes()
        bpy.app.timers.register(show, first_interval=_NEXT_REDRAW_SECONDS)
