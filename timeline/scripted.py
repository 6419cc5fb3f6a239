"""Notices emitters that another add-on's or a script's frame handler moves.

Their past could be had only by running that handler on other frames, which would change the user's scene.
"""

from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakKeyDictionary

from bpy.app.handlers import persistent
from bpy.types import Object, PoseBone, Scene

from .. import state
from ..properties import handlers
from ..properties.groups import read_scene
from ..properties.typed import emitter_props
from ..state import Until
from . import placements, render_job
from .placements import Key, Placement, factors

Mover = tuple[Object, str]  # an object, or the bone of that name in it

_LISTS = ("frame_change_pre", "frame_change_post")

# For each placement that was moved, the handlers that may have done it. It is mended once one of them is gone.
_moved: dict[Key, list[handlers.Handler]] = state.container(Until.LOAD, {})
# The poses before a list of handlers ran: on the main thread, and on a render's. An edit by one must not drop them.
_before: dict[bool, list[tuple[Placement, list[object]]]] = state.container(Until.LOAD, {})
_movers: WeakKeyDictionary[Placement, list[Mover]] = state.container(Until.LOAD, WeakKeyDictionary())


def _others(name: str) -> list[handlers.Handler]:
    return handlers.others(handlers.named(name))


def _known(scene: Scene) -> list[Placement]:
    return placements.in_scene(scene) if render_job.is_main_thread() else placements.known(scene)


def _posed(mover: Mover) -> Object | PoseBone:
    obj, bone = mover
    return (obj.pose and obj.pose.bones.get(bone)) or obj


def _inputs(mover: Mover) -> Iterator[tuple[object, str]]:
    (obj, _), own = mover, _posed(mover)
    if isinstance(own, PoseBone):
        yield from ((obj, ""), (obj, own.parent.name if own.parent else ""))
    else:
        yield obj.parent, obj.parent_bone
        for curve in obj.animation_data.drivers if obj.animation_data else ():
            variables = curve.driver.variables if curve.driver else ()
            yield from ((target.id, target.bone_target) for variable in variables for target in variable.targets)
    yield from ((getattr(each, "target", None), getattr(each, "subtarget", "")) for each in own.constraints)


def _pose(scene: Scene, placement: Placement) -> list[object]:
    if placement not in _movers:
        found = _movers[placement] = [(obj, "") for obj in placement.objects]
        for mover in found:
            inputs = {(obj, bone) for obj, bone in _inputs(mover) if isinstance(obj, Object)}
            found += inputs.difference(found)
    props = emitter_props(placement.emitter)
    own = (
        factors(placement.emitter),
        props.time_scale,
        read_scene(scene).time_scale,
        [each.value for each in props.controls],
    )
    return [own, *(_posed(each).matrix_basis.copy() for each in _movers[placement])]


def _bracket(name: str) -> tuple[handlers.Handler, handlers.Handler]:
    """Handlers for the start and the end of a list."""

    @persistent
    def first(scene: Scene, _depsgraph: object = None) -> None:
        is_main = render_job.is_main_thread()
        _before.pop(is_main, None)
        if not _others(name):
            return
        handlers.move(name, last, to_front=False)
        with suppress(ReferenceError):  # a script has just deleted one of the objects
            _before[is_main] = [(each, _pose(scene, each)) for each in _known(scene)]

    @persistent
    def last(scene: Scene, _depsgraph: object = None) -> None:
        handlers.move(name, first, to_front=True)
        with suppress(ReferenceError):
            for placement, pose in _before.pop(render_job.is_main_thread(), ()):
                if pose != _pose(scene, placement):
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


def failures(scene: Scene) -> list[str]:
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
