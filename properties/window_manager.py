"""Properties of the window manager, which hold what the interface remembers apart from any file."""

from collections.abc import Callable, Mapping

import bpy


def factory(properties: Mapping[str, object]) -> tuple[Callable[[], None], Callable[[], None]]:
    """The functions that register and unregister them."""

    def register() -> None:
        for name, each in properties.items():
            setattr(bpy.types.WindowManager, name, each)

    def unregister() -> None:
        for name in properties:
            delattr(bpy.types.WindowManager, name)

    return register, unregister
