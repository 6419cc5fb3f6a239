"""Registers a set of application handlers."""

import atexit
from collections.abc import Callable, Mapping
from typing import Any

import bpy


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
