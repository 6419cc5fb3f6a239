"""Registers a set of application handlers, and keeps handlers from seeing our own work."""

import atexit
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bpy

_EVENTS = ("frame_change", "depsgraph_update", "blend_import", "render", "composite")


def factory(handlers: Mapping[str, Any]) -> tuple[Callable[[], None], Callable[[], None]]:
    """`register` and `unregister`, for a function under each handler list's name."""

    def register() -> None:
        for name, handler in handlers.items():
            getattr(bpy.app.handlers, name).append(handler)
        atexit.register(unregister)  # Blender 4.5 as a Python module hangs at exit while it has a handler

    def unregister() -> None:
        atexit.unregister(unregister)
        for name, handler in handlers.items():
            if handler in getattr(bpy.app.handlers, name):
                getattr(bpy.app.handlers, name).remove(handler)

    return register, unregister


def move(name: str, handler: Callable[..., None], to_front: bool) -> None:
    """While the list runs, a handler that has run may go to the front, and one that has not to the back."""
    own = getattr(bpy.app.handlers, name)
    own.insert(0 if to_front else len(own), own.pop(own.index(handler)))


@contextmanager
def muted() -> Iterator[None]:
    """No add-on's handlers see the frames, updates, imports or renders within. They are meant for the user's scenes."""
    lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers) if name.startswith(_EVENTS)]
    saved = [each.copy() for each in lists]
    for each in lists:
        each.clear()
    try:
        yield
    finally:
        for each, handlers in zip(lists, saved, strict=True):
            each[:] = handlers
