"""The objects and collections that renders use. They last, and are in a scene only while it is rendered or saved.

None is ever removed, since removing any object or collection empties rigid-body caches. Between uses they are empty and
refer to nothing. Renders and saves make no undo step, so undo would leave any pointer that they set dangling.
"""

import secrets
from typing import cast

import bpy
from bpy.types import Collection, NodeSocketCollection, NodeSocketMaterial, NodeSocketObject, Object, Scene

from ..properties import detached
from ..properties.groups import is_editable
from ..properties.stubs import add_driver, mesh_of, present
from ..properties.typed import scene_props
from ..timeline.scratch import unlink_all
from . import generated
from .visibility import set_changed

_MARK = "emberline_render"  # on these datablocks: the release's format. On a scene that holds them: a random number
_FORMAT = 2
_DATABLOCK_SOCKETS = (NodeSocketObject, NodeSocketCollection, NodeSocketMaterial)


def modifier_of(obj: Object) -> bpy.types.NodesModifier:
    """A render object's only one."""
    return cast(bpy.types.NodesModifier, obj.modifiers[0])


def is_ours(obj: Object) -> bool:
    """Someone without the extension may have made one their own, by applying or replacing its modifier."""
    if _MARK not in obj or [each.type for each in obj.modifiers] != ["NODES"]:
        return False
    tree = modifier_of(obj).node_group
    return tree is None or generated.is_generated(tree)


def from_first_release(scene: Scene) -> list[Object]:
    """Those of a linked scene that also render where it is a background set."""
    return [obj for obj in scene.objects if is_ours(obj) and obj[_MARK] != _FORMAT] if scene.library else []


def new_object(name: str) -> Object:
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.modifiers.new("Emberline", "NODES")
    return obj


class Pool:
    """Hands each one out once. It holds datablocks, so it is for one job, which starts with `release`."""

    def __init__(self) -> None:
        self._objects = [each for each in bpy.data.objects if is_ours(each) and is_editable(each)][::-1]
        self._collections = [each for each in bpy.data.collections if _MARK in each and is_editable(each)][::-1]

    def collection(self) -> Collection:
        collection = self._collections.pop() if self._collections else bpy.data.collections.new(".Emberline")
        collection[_MARK] = _FORMAT
        set_changed(collection, hide_render=False)
        return collection

    def linked_object(self, scene: Scene) -> tuple[Object, Collection]:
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
def show_only_in(obj: Object, scene: Scene, unless_hidden: tuple[Object, ...]) -> None:
    """Appended to another scene, or seen in a background set, it renders nothing. The driver needs no Python."""
    driver = present(add_driver(obj, "hide_render").driver)
    own = driver.variables.new()
    own.name, own.type = "scene", "CONTEXT_PROP"
    own.targets[0].data_path, own.targets[0].use_fallback_value = f'["{_MARK}"]', True
    for number, other in enumerate(unless_hidden):
        variable = driver.variables.new()
        variable.name, variable.targets[0].id, variable.targets[0].data_path = f"h{number}", other, "hide_render"
    driver.expression = " or ".join([f"scene != {scene[_MARK]}", *(each.name for each in driver.variables[1:])])


def _unlink_collections(parent: Collection) -> None:
    """What others have put in one of ours moves up into its parent."""
    while ours := [each for each in parent.children if _MARK in each]:
        for collection in ours:
            for obj in collection.objects:
                if obj not in parent.objects.values() and not is_ours(obj):
                    parent.objects.link(obj)
            for child in collection.children:
                if child not in parent.children.values():
                    parent.children.link(child)
            parent.children.unlink(collection)


def _forget_datablocks(datablock: generated.Generated) -> None:
    """Clears its pointers to images, objects, collections and materials."""
    tree = generated.tree_of(datablock)
    if tree.animation_data:
        tree.animation_data_clear()
    for node in tree.nodes:
        if isinstance(node, bpy.types.ShaderNodeTexImage) and node.image:
            node.image = None
        for socket in present(node.inputs):
            if isinstance(socket, _DATABLOCK_SOCKETS) and socket.default_value:
                socket.default_value = None


def _drop_first_release_groups(scene: Scene) -> None:
    if scene.is_property_set("emberline") and scene_props(scene).render_data:
        for each in scene_props(scene).render_data:
            each.tree = None  # clearing the list would not count its users down
        scene_props(scene).render_data.clear()
        scene.get("emberline", {}).pop("render_data", None)  # Blender 5 keeps a second copy of what 4.5 saved


def release() -> None:
    """Takes them all out of the scenes, with any that were appended or linked, and empties them."""
    scenes = [each for each in bpy.data.scenes if each.library is None]
    for scene in scenes:
        scene.pop(_MARK, None)
        _drop_first_release_groups(scene)
    if collections := [each for each in bpy.data.collections if _MARK in each]:
        others = [each for each in bpy.data.collections if _MARK not in each and is_editable(each)]
        for parent in (*(scene.collection for scene in scenes), *others):
            _unlink_collections(parent)
        for collection in filter(is_editable, collections):
            unlink_all(collection)
    for obj in filter(is_ours, bpy.data.objects):
        for collection in filter(is_editable, obj.users_collection if obj.users else ()):
            collection.objects.unlink(obj)
        if is_editable(obj) and modifier_of(obj).node_group:
            modifier_of(obj).node_group = None
            obj.animation_data_clear()
            if mesh_of(obj).users > 1:
                obj.data = bpy.data.meshes.new(obj.name)
            mesh_of(obj).clear_geometry()
    for datablock in generated.own():  # the node groups come first, and let go of the materials
        if not datablock.users:
            _forget_datablocks(datablock)
