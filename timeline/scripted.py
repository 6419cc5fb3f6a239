"""Notices emitters that another add-on's or a script's frame handler moves.

Their past could be had only by running that handler on other frames, which would change the user's scene.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import bpy
from bpy.app.handlers import persistent

from ..properties import handlers
from . import placements, render_job
from .placements import Key, Placement, factors

_LISTS = ("frame_change_pre", "frame_change_post")

# For each placement that was moved, the handlers that may have done it. It is mended once one of them is gone.
_moved: dict[Key, list[Callable[..., None]]] = {}
_before: dict[bool, list[tuple[Placement, list[object]]]] = {}  # on the main thread, and on a render's
_movers: WeakKeyDictionary[Placement, list[Any]] = WeakKeyDictionary()


def _others(name: str) -> list[Callable[..., None]]:
    return handlers.others(getattr(bpy.app.handlers, name))


def _known(scene: bpy.types.Scene) -> list[Placement]:
    return placements.in_scene(scene) if render_job.is_main_thread() else placements.known(scene)


def _inputs(obj: Any) -> Iterator[Any]:
    yield obj.parent
    yield from (getattr(each, "target", None) for each in obj.constraints)
    for curve in obj.animation_data.drivers if obj.animation_data else ():
        yield from (target.id for variable in curve.driver.variables for target in variable.targets)


def _state(placement: Placement) -> list[object]:
    if placement not in _movers:
        found = _movers[placement] = list(placement.objects)
        for obj in found:
            found += [each for each in set(_inputs(obj)) if isinstance(each, bpy.types.Object) and each not in found]
    objects = _movers[placement]
    posed = [bone for obj in objects if obj.pose for bone in obj.pose.bones]
    return [factors(placement.emitter), *(each.matrix_basis.copy() for each in (*objects, *posed))]


def _bracket(name: str) -> tuple[Callable[..., None], Callable[..., None]]:
    """Handlers for the start and the end of a list."""

    @persistent
    def first(scene: bpy.types.Scene, _depsgraph: object = None) -> None:
        is_main = render_job.is_main_thread()
        _before.pop(is_main, None)
        if not _others(name):
            return
        handlers.move(name, last, to_front=False)
        with suppress(ReferenceError):  # a script has just deleted one of the objects
            _before[is_main] = [(each, _state(each)) for each in _known(scene)]

    @persistent
    def last(_scene: bpy.types.Scene, _depsgraph: object = None) -> None:
        handlers.move(name, first, to_front=True)
        with suppress(ReferenceError):
            for placement, state in _before.pop(render_job.is_main_thread(), ()):
                if state != _state(placement):
                    _moved[placement.key] = _others(name)

    return first, last


def failure(placement: Placement) -> str:
    suspects = _moved.get(placement.key)
    if suspects is None or any(all(each not in _others(name) for name in _LISTS) for each in suspects):
        return ""
    return (
        f'A frame handler moves "{placement.emitter.name}", and particles cannot follow that. '
        "Use keys, drivers or constraints instead, and remove the handler"
    )


def failures(scene: bpy.types.Scene) -> list[str]:
    return [cause for each in (_known(scene) if _moved else ()) if (cause := failure(each))]


_BRACKETS = {name: _bracket(name) for name in _LISTS}
_FACTORIES = [handlers.factory({name: each}) for name, pair in _BRACKETS.items() for each in pair]


def register() -> None:
    for add, _ in _FACTORIES:
        add()
    for name, (first, _) in _BRACKETS.items():
        handlers.move(name, first, to_front=True)


def unregister() -> None:
    for _, remove in _FACTORIES:
        remove()
    _moved.clear()
