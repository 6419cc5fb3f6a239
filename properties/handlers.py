"""Registers a set of application handlers, and keeps handlers from seeing our own work."""

import atexit
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import bpy

Handler = Callable[..., None]

_PACKAGE = __name__.removesuffix("properties.handlers")
_EVENTS = ("frame_change", "depsgraph_update", "blend_import", "render", "composite")


def named(name: str) -> list[Handler]:
    """One of Blender's lists of handlers."""
    return getattr(bpy.app.handlers, name)


def factory(handlers: Mapping[str, Handler]) -> tuple[Callable[[], None], Callable[[], None]]:
    """`register` and `unregister`, for a function under each handler list's name."""

    def register() -> None:
        for name, handler in handlers.items():
            named(name).append(handler)
        atexit.register(unregister)  # Blender 4.5 as a Python module hangs at exit while it has a handler

    def unregister() -> None:
        atexit.unregister(unregister)
        for name, handler in handlers.items():
            if handler in named(name):
                named(name).remove(handler)

    return register, unregister


def others(handlers: Sequence[Handler]) -> list[Handler]:
    """Those that are not Emberline's."""
    return [each for each in handlers if not (getattr(each, "__module__", None) or "").startswith(_PACKAGE)]


def move(name: str, handler: Handler, to_front: bool) -> None:
    """Past all others' handlers. While a list runs, one that has run may go forward, and one that has not go back."""
    own = named(name)
    place = own.index(handler)
    if others(own[:place] if to_front else own[place:]):
        rest = own[:place] + own[place + 1 :]
        own[:] = [handler, *rest] if to_front else [*rest, handler]


@contextmanager
def muted() -> Iterator[None]:
    """No add-on's handlers see the frames, updates, imports or renders within. They are meant for the user's scenes."""
    lists = [named(name) for name in dir(bpy.app.handlers) if name.startswith(_EVENTS)]
    saved = [each.copy() for each in lists]
    for each in lists:
        each.clear()
    try:
        yield
    finally:
        for each, handlers in zip(lists, saved, strict=True):
            each[:] = handlers
