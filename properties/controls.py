"""An effect's controls in its node group, and each emitter's values for them, which are matched by name."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

import bpy
from bpy.types import NodeTree, Object

from .. import state
from ..core.model.controls import Control, Link, link_fault
from ..core.model.limits import MAX_CONTROLS, MAX_LINKS
from ..core.model.settings import as_typed
from .typed import ControlProps, LayerProps, LinkProps, effect_props, emitter_props, layers_of

_get_link = attrgetter("layer_key", "setting", "part", "mode", "amount")

_as_typed = state.cached(1024)(as_typed)

_RawLink = tuple[str, str, str, str, float]


@state.cached(256)
def _controls(raw: tuple[tuple[str, float, tuple[_RawLink, ...]], ...], keys: tuple[str, ...]) -> tuple[Control, ...]:
    def links(own: tuple[_RawLink, ...]) -> tuple[Link, ...]:
        found = (Link(keys.index(key), *as_typed(tuple(rest))) for key, *rest in own if key in keys)  # pyright: ignore[reportArgumentType]
        return tuple(each for each in found if not link_fault(each))

    return tuple(Control(name, as_typed(default), links(own)) for name, default, own in raw)


def read(tree: NodeTree) -> tuple[Control, ...]:
    """Equal controls are the same object."""
    group = effect_props(tree)
    raw = tuple([(each.name, each.default, tuple(map(_get_link, each.links))) for each in group.controls])
    return _controls(raw, tuple([each.key for each in group.layers])) if raw else ()


def values(emitter: Object, declared: Sequence[Control]) -> tuple[float, ...]:
    """A control that the emitter has no value for is at its default."""
    own = {name: item.value for name, item in emitter_props(emitter).controls.items()}
    return _as_typed(tuple([own.get(each.name, each.default) for each in declared]))


def complete(emitter: Object) -> None:
    """Gives it a value for each control that it lacks, and moves those that are at an old default to the new one.

    None is ever removed, since keys name them by their order.
    """
    own = emitter_props(emitter)
    for control in effect_props(own.effect).controls if own.effect else ():
        if control.name not in own.controls:
            own.controls.add().name = control.name
        if (item := own.controls[control.name]).default != control.default:
            item.value, item.default = control.default if item.value == item.default else item.value, control.default


def _players(tree: NodeTree) -> Iterator[Object]:
    stored = (
        obj
        for obj in (bpy.data.objects if tree.users else ())
        if obj.library is None and obj.is_property_set("emberline")
    )
    return (obj for obj in stored if emitter_props(obj).effect == tree)


def _free_name(tree: NodeTree, name: str, own: ControlProps | None = None) -> str:
    taken = {each.name for each in effect_props(tree).controls if each != own}
    name = name.strip() or Control.name
    return next(each for each in (name, *(f"{name}.{n:03}" for n in range(1, MAX_CONTROLS + 1))) if each not in taken)


def after_renaming(control: ControlProps, _context: object) -> None:
    """The emitters' values, and their keys, follow."""
    tree, former = control.id_data, control.former_name
    if (name := _free_name(tree, control.name, control)) != control.name:
        control.name = name
    elif name != former:
        control.former_name = name
        for emitter in _players(tree):
            own = emitter_props(emitter).controls
            if former and former in own:
                if name in own:  # left by a control that is gone
                    own[name].name = ""
                own[former].name = name
            complete(emitter)
            emitter.update_tag()


def after_new_default(control: ControlProps, _context: object) -> None:
    for emitter in _players(control.id_data):
        complete(emitter)


def add(tree: NodeTree, name: str, default: float = 1) -> ControlProps:
    own = effect_props(tree).controls
    if len(own) >= MAX_CONTROLS:
        raise ValueError(f"An effect has at most {MAX_CONTROLS} controls")
    name, control = _free_name(tree, name), own.add()
    control.name, control.default = name, default
    return control


def link(control: ControlProps, layer: LayerProps, wanted: Link) -> LinkProps:
    """Raises ValueError for a link that is not allowed."""
    if layer.id_data != control.id_data:
        raise ValueError("A control changes only the layers of its own effect")
    if fault := link_fault(wanted):
        raise ValueError(fault[1])
    if len(control.links) >= MAX_LINKS:
        raise ValueError(f"A control changes at most {MAX_LINKS} settings")
    item = control.links.add()
    item.layer_key, item.setting, item.part = layer.key, wanted.setting, wanted.part
    item.mode, item.amount = wanted.mode, wanted.amount
    return item


def write(tree: NodeTree, controls: Sequence[Control]) -> None:
    for each in controls:
        control = add(tree, each.name, each.default)
        for wanted in each.links:
            link(control, layers_of(tree)[wanted.layer], wanted)


def copy_links(source: LayerProps, target: LayerProps) -> None:
    """A copy of a layer follows the same controls, within one effect."""
    for control in effect_props(source.id_data).controls if source.id_data == target.id_data else ():
        for _, *rest in [_get_link(each) for each in control.links if each.layer_key == source.key]:
            if len(control.links) < MAX_LINKS:
                link(control, target, Link(0, *rest))


def remove_links(layer: LayerProps) -> None:
    for control in effect_props(layer.id_data).controls:
        for index in reversed(range(len(control.links))):
            if control.links[index].layer_key == layer.key:
                control.links.remove(index)
