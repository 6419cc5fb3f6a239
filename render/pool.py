"""The objects and collections that renders use. They last, and are in a scene only while it is rendered or saved.

None is ever removed, since removing any object or collection empties rigid-body caches. Between uses they are empty and
refer to nothing. Renders and saves make no undo step, so undo would leave any pointer that they set dangling.
"""

import secrets
from typing import Literal, cast

import bpy
from bpy.types import Collection, Light, NodeSocketCollection, NodeSocketMaterial, NodeSocketObject, Object, Scene

from .. import state
from ..properties import detached
from ..properties.groups import is_editable
from ..properties.stubs import add_driver, mesh_of, present
from ..properties.typed import scene_props
from ..properties.versions import remove_scene
from ..timeline.scratch import unlink_all
from . import generated, roulette
from .identity import Identity
from .visibility import set_changed

_MARK = "emberline_render"  # on these datablocks: the release's format. On a scene that holds them: a random number
_SET_MARK = "emberline_set"
_NAME = ".Emberline"
_FORMAT = 2
_DATABLOCK_SOCKETS = (NodeSocketObject, NodeSocketCollection, NodeSocketMaterial)


def modifier_of(obj: Object) -> bpy.types.NodesModifier:
    """A render object's only one."""
    return cast(bpy.types.NodesModifier, obj.modifiers[0])


def is_ours(obj: Object) -> bool:
    """Someone without the extension may have made one their own, by applying or replacing its modifier."""
    if obj.type in ("LIGHT", "CAMERA"):
        return _MARK in obj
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


def new_lamp(name: str) -> Object:
    return bpy.data.objects.new(name, bpy.data.lights.new(name, "POINT"))


def _new_camera(name: str) -> Object:
    return bpy.data.objects.new(name, bpy.data.cameras.new(name))


_NEW = {"MESH": new_object, "LIGHT": new_lamp, "CAMERA": _new_camera}


class Pool:
    """Hands each one out once. It holds datablocks, so it is for one job, which starts with `release`."""

    def __init__(self) -> None:
        ours = [each for each in bpy.data.objects if is_ours(each) and is_editable(each)][::-1]
        self._objects = {kind: [each for each in ours if each.type == kind] for kind in _NEW}
        self._collections = [each for each in bpy.data.collections if _MARK in each and is_editable(each)][::-1]

    def collection(self) -> Collection:
        collection = self._collections.pop() if self._collections else bpy.data.collections.new(_NAME)
        collection[_MARK] = _FORMAT
        set_changed(collection, hide_render=False)
        return collection

    def linked_collection(self, scene: Scene) -> Collection:
        collection = self.collection()
        scene.collection.children.link(collection)
        return collection

    def object(self, kind: Literal["MESH", "LIGHT", "CAMERA"]) -> Object:
        """One that no viewport shows."""
        obj = self._objects[kind].pop() if self._objects[kind] else _NEW[kind](_NAME)
        obj[_MARK] = _FORMAT
        set_changed(obj, hide_viewport=True, hide_render=False, parent=None, display_type="TEXTURED")
        obj.matrix_basis.identity()
        return obj


def new_set(scene: Scene) -> Scene:
    """A scene that becomes this one's background set, before any that it has, until the next `release`."""
    made = bpy.data.scenes.new(_NAME)
    made[_SET_MARK], made.background_set = True, scene.background_set
    made.camera = scene.camera  # Blender has a set's nodes wait for its own cameras, though they read the scene's
    for marker in scene.timeline_markers:
        if marker.camera:
            made.timeline_markers.new(marker.name, frame=marker.frame).camera = marker.camera
    scene.background_set = made
    return made


def has_set(scene: Scene) -> bool:
    return scene.background_set is not None and _SET_MARK in scene.background_set


def remove_sets() -> None:
    """Removing a scene empties no cache."""
    state.rendered_viewports.clear()
    for ours in [each for each in bpy.data.scenes if _SET_MARK in each and each.library is None]:
        for scene in bpy.data.scenes:
            if scene.background_set == ours:
                scene.background_set = ours.background_set
        remove_scene(ours)


@detached.editing_drivers()
def show_only_in(obj: Object, scene: Scene, unless_hidden: tuple[Object, ...]) -> None:
    """Appended to another scene, or seen in a background set, it renders nothing. The driver needs no Python."""
    if _MARK not in scene:
        scene[_MARK] = secrets.randbits(23) + 1  # exact as a float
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


def _empty(obj: Object) -> None:
    """An undo can bring back its data as it was filled, and leave the object itself as it is."""
    if obj.type == "LIGHT" and (obj.animation_data or cast(Light, obj.data).animation_data):
        present(obj.data).animation_data_clear()
    elif obj.type == "MESH" and (modifier_of(obj).node_group or mesh_of(obj).vertices):
        modifier_of(obj).node_group = None
        if mesh_of(obj).users > 1:
            obj.data = bpy.data.meshes.new(_NAME)
        mesh_of(obj).clear_geometry()
    else:
        return
    obj.animation_data_clear()
    Identity().apply(obj)
    if not obj.name.startswith(_NAME):
        obj.name = _NAME


def release() -> None:
    """Takes them all out of the scenes, with any that were appended or linked, and empties them."""
    remove_sets()
    scenes = [each for each in bpy.data.scenes if each.library is None]
    for scene in scenes:
        scene.pop(_MARK, None)
        roulette.restore(scene)
        _drop_first_release_groups(scene)
    if collections := [each for each in bpy.data.collections if _MARK in each]:
        others = [each for each in bpy.data.collections if _MARK not in each and is_editable(each)]
        for parent in (*(scene.collection for scene in scenes), *others):
            _unlink_collections(parent)
        for collection in filter(is_editable, collections):
            unlink_all(collection)
    for obj in list(filter(is_ours, bpy.data.objects)):  # renaming one moves it
        for collection in filter(is_editable, obj.users_collection if obj.users else ()):
            collection.objects.unlink(obj)
        if is_editable(obj):
            _empty(obj)
    for datablock in generated.own():  # the node groups come first, and let go of the materials
        if not datablock.users:
            _forget_datablocks(datablock)
