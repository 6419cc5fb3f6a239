"""The objects and collections that renders use. They last, and are in a scene only while it is rendered or saved.

None is ever removed, since removing any object or collection empties rigid-body caches. Between uses they are empty and
refer to nothing. Renders and saves make no undo step, so undo would leave any pointer that they set dangling.
"""

import secrets
from typing import Any

import bpy

from ..properties import detached
from ..properties.groups import is_editable
from . import generated
from .visibility import set_changed

_MARK = "emberline_render"  # on these datablocks: the release's format. On a scene that holds them: a random number
_FORMAT = 2


def is_ours(obj: Any) -> bool:
    """Someone without the extension may have made one their own, by applying or replacing its modifier."""
    if _MARK not in obj or [each.type for each in obj.modifiers] != ["NODES"]:
        return False
    tree = obj.modifiers[0].node_group
    return tree is None or generated.is_generated(tree)


def from_first_release(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Those of a linked scene that also render where it is a background set."""
    return [obj for obj in scene.objects if is_ours(obj) and obj[_MARK] != _FORMAT] if scene.library else []


def new_object(name: str) -> Any:
    obj: Any = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.modifiers.new("Emberline", "NODES")
    return obj


class Pool:
    """Hands each one out once. It holds datablocks, so it is for one job, which starts with `release`."""

    def __init__(self) -> None:
        self._objects = [each for each in bpy.data.objects if is_ours(each) and is_editable(each)][::-1]
        self._collections = [each for each in bpy.data.collections if _MARK in each and is_editable(each)][::-1]

    def collection(self) -> Any:
        collection = self._collections.pop() if self._collections else bpy.data.collections.new(".Emberline")
        collection[_MARK] = _FORMAT
        set_changed(collection, hide_render=False)
        return collection

    def linked_object(self, scene: bpy.types.Scene) -> tuple[Any, Any]:
        """An object that no viewport shows, and its own collection in the scene."""
        obj, collection = self._objects.pop() if self._objects else new_object(".Emberline"), self.collection()
        obj[_MARK] = _FORMAT
        set_changed(obj, hide_viewport=True, hide_render=False, parent=None)
        obj.matrix_basis.identity()
        collection.objects.link(obj)
        scene.collection.children.link(collection)
        if _MARK not in scene:
            scene[_MARK] = secrets.randbits(23) + 1  # exact as a float
        return obj, collection


@detached.editing_drivers()
def show_only_in(obj: Any, scene: bpy.types.Scene, unless_hidden: tuple[bpy.types.Object, ...]) -> None:
    """Appended to another scene, or seen in a background set, it renders nothing. The driver needs no Python."""
    driver = obj.driver_add("hide_render").driver
    own = driver.variables.new()
    own.name, own.type = "scene", "CONTEXT_PROP"
    own.targets[0].data_path, own.targets[0].use_fallback_value = f'["{_MARK}"]', True
    for number, other in enumerate(unless_hidden):
        variable = driver.variables.new()
        variable.name, variable.targets[0].id, variable.targets[0].data_path = f"h{number}", other, "hide_render"
    driver.expression = " or ".join([f"scene != {scene[_MARK]}", *(each.name for each in driver.variables[1:])])


def _unlink_collections(parent: Any) -> None:
    """What others have put in one of ours moves up into its parent."""
    while ours := [each for each in parent.children if _MARK in each]:
        for collection in ours:
            for members, into in ((collection.objects, parent.objects), (collection.children, parent.children)):
                for each in members:
                    if each not in into.values() and not (isinstance(each, bpy.types.Object) and is_ours(each)):
                        into.link(each)
            parent.children.unlink(collection)


def empty(collection: Any) -> None:
    for members in (collection.objects, collection.children):
        for each in list(members):
            members.unlink(each)


def _forget_datablocks(datablock: Any) -> None:
    """Of a generated node group or material."""
    tree = getattr(datablock, "node_tree", datablock)
    if tree.animation_data:
        tree.animation_data_clear()
    for node in tree.nodes:
        if node.type == "TEX_IMAGE" and node.image:
            node.image = None
        for socket in node.inputs:
            if socket.type in ("OBJECT", "COLLECTION", "MATERIAL") and socket.default_value:
                socket.default_value = None


def _drop_first_release_groups(scene: Any) -> None:
    if scene.is_property_set("emberline") and scene.emberline.render_data:
        for each in scene.emberline.render_data:
            each.tree = None  # clearing the list would not count its users down
        scene.emberline.render_data.clear()
        scene.get("emberline", {}).pop("render_data", None)  # Blender 5 keeps a second copy of what 4.5 saved


def release() -> None:
    """Takes them all out of the scenes, with any that were appended or linked, and empties them."""
    scenes: Any = [each for each in bpy.data.scenes if each.library is None]
    for scene in scenes:
        scene.pop(_MARK, None)
        _drop_first_release_groups(scene)
    if collections := [each for each in bpy.data.collections if _MARK in each]:
        others = [each for each in bpy.data.collections if _MARK not in each and is_editable(each)]
        for parent in (*(scene.collection for scene in scenes), *others):
            _unlink_collections(parent)
        for collection in filter(is_editable, collections):
            empty(collection)
    objects: Any = bpy.data.objects
    for obj in filter(is_ours, objects):
        for collection in filter(is_editable, obj.users_collection if obj.users else ()):
            collection.objects.unlink(obj)
        if is_editable(obj) and obj.modifiers[0].node_group:
            obj.modifiers[0].node_group = None
            obj.animation_data_clear()
            if obj.data.users > 1:
                obj.data = bpy.data.meshes.new(obj.name)
            obj.data.clear_geometry()
    for datablock in generated.own():  # the node groups come first, and let go of the materials
        if not datablock.users:
            _forget_datablocks(datablock)
