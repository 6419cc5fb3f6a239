"""Keeps an effect's keys and drivers with their layers and items, which their data paths name by position."""

import re
from collections.abc import Iterator, Mapping
from typing import cast

import bpy
from bpy.types import ActionChannelbagFCurves, AnimData, DriverTarget, FCurve, NodeTree, bpy_struct

from . import detached
from .channels import channels
from .stubs import present
from .versions import fcurves


def own_actions(tree: NodeTree, is_copy: bool = False) -> None:
    """Copies each action that also animates another effect, or that is linked."""
    for each in list(channels(tree)):
        user = each.strip or present(tree.animation_data)
        action, slot = user.action, user.action_slot
        if action and slot and (is_copy or action.library or len(slot.users()) > 1):
            identifier, user.action = slot.identifier, action.copy()
            user.action_slot = present(user.action).slots[identifier]


def _lists(tree: NodeTree) -> list[ActionChannelbagFCurves]:
    """Of its action and its strips', each once."""
    found = (each.curves for each in channels(tree) if not isinstance(each.curves, tuple))
    return list({present(curves.data).as_pointer(): curves for curves in found}.values())


def _targets(tree: NodeTree) -> Iterator[DriverTarget]:
    """Of every driver in the file that reads the effect."""
    for user in {tree, *bpy.data.user_map(subset=[tree])[tree]}:
        for owner in (user, getattr(user, "node_tree", None)) if user.library is None else ():
            data: AnimData | None = getattr(owner, "animation_data", None)
            variables = (each for curve in (data.drivers if data else ()) for each in present(curve.driver).variables)
            yield from (target for each in variables for target in each.targets if target.id == tree)


def renumber(tree: NodeTree, path: str, order: list[int]) -> None:
    """After a list has changed. `order` has each item's former position. The keys of those that are gone go too."""
    item, places = re.compile(rf"{re.escape(path)}\[(\d+)\]"), {old: new for new, old in enumerate(order)}

    def moved(old: str) -> str | None:
        if (match := item.match(old)) is None:
            return old
        return f"{path}[{places[int(match[1])]}]{old[match.end() :]}" if int(match[1]) in places else None

    own_actions(tree)
    with detached.editing_drivers():
        for curves in (*_lists(tree), *([tree.animation_data.drivers] if tree.animation_data else [])):
            for curve in list(curves):
                if (new := moved(curve.data_path)) is None:
                    curves.remove(curve)
                elif new != curve.data_path:
                    curve.data_path = new
        for target in _targets(tree):
            if (new := moved(target.data_path)) != target.data_path:
                target.data_path = new or ""


def _copy_values(source: bpy_struct, target: bpy_struct, *left_out: str) -> None:
    for each in source.bl_rna.properties:
        if not each.is_readonly and each.type != "POINTER" and each.identifier not in left_out:
            setattr(target, each.identifier, getattr(source, each.identifier))


def _copy_curve(source: FCurve, target: FCurve) -> None:
    _copy_values(source, target, "data_path", "array_index")
    target.keyframe_points.clear()
    target.keyframe_points.add(len(source.keyframe_points))
    for old, new in zip(source.keyframe_points, target.keyframe_points, strict=True):
        _copy_values(old, new, "co_ui")
    for modifier in source.modifiers:
        _copy_values(modifier, present(target.modifiers.new(modifier.type)))  # pyright: ignore[reportArgumentType]
    target.update()


def copy_keys(source: NodeTree, target: NodeTree, paths: Mapping[str, str]) -> None:
    """Those whose data paths begin with each of these, to what it maps to. Another effect gets no NLA strips."""

    def wanted(curves: list[FCurve]) -> list[tuple[FCurve, str]]:
        pairs = ((curve, old) for curve in curves for old in paths if curve.data_path.startswith(old))
        return [(curve, paths[old] + curve.data_path.removeprefix(old)) for curve, old in pairs]

    if (data := source.animation_data) is None:
        return
    own_actions(target)
    for curves in _lists(source) if source == target else ():
        for curve, path in wanted(list(curves)):
            _copy_curve(
                curve, curves.find(path, index=curve.array_index) or present(curves.new(path, index=curve.array_index))
            )
    for curve, path in wanted(list(fcurves(data.action, data))) if source != target else ():
        is_array = not isinstance(target.path_resolve(path), int | float)
        target.keyframe_insert(path, index=curve.array_index if is_array else -1)
        own = present(target.animation_data)
        made = cast(ActionChannelbagFCurves, fcurves(own.action, own)).find(path, index=curve.array_index)
        _copy_curve(curve, present(made))
    with detached.editing_drivers():
        for curve, path in wanted(list(data.drivers)):
            drivers = present(target.animation_data or target.animation_data_create()).drivers
            present(drivers.from_existing(src_driver=curve)).data_path = path
