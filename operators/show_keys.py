"""Lists an effect's keys in the animation editors.

Those find a node group only through a material or a modifier, and an empty can have neither. So the emitter gets a
child with no geometry, whose material holds the effect, unconnected.
"""

from typing import cast

import bpy
from bpy.types import Object, ShaderNodeGroup

from ..properties.groups import is_editable
from ..properties.stubs import FullContext, active_object, mesh_of, present
from ..properties.typed import effect_of
from ..properties.versions import new_material
from .common import OnEmitter

_NODE = "Emberline Effect"


def _group_node(obj: Object) -> ShaderNodeGroup | None:
    tree = obj.active_material and obj.active_material.node_tree
    return cast("ShaderNodeGroup | None", tree.nodes.get(_NODE)) if tree else None


def _new_child(context: FullContext, emitter: Object) -> Object:
    name = f"{emitter.name} Keys"
    child, material = bpy.data.objects.new(name, bpy.data.meshes.new(name)), new_material(bpy.data, name)
    node = cast(ShaderNodeGroup, present(material.node_tree).nodes.new("ShaderNodeGroup"))
    node.name, node.node_tree = _NODE, effect_of(emitter)  # pyright: ignore[reportAttributeAccessIssue]
    mesh_of(child).materials.append(material)
    child.parent, child.hide_render = emitter, True
    in_scene = {context.scene.collection, *context.scene.collection.children_recursive}
    own = (each for each in emitter.users_collection if each in in_scene and is_editable(each))
    next(own, context.scene.collection).objects.link(child)
    return child


class EMBERLINE_OT_show_keys(OnEmitter):
    """List the layers' keys and drivers in the Timeline, Dope Sheet and Graph Editor.
    This selects a child of the emitter that stands for its effect, and adds one if needed. Deleting it loses no key"""

    bl_idname = "emberline.show_keys"
    bl_label = "Show Keys in Editors"

    def run(self, context: FullContext) -> None:
        emitter = active_object(context)
        shown = (each for each in emitter.children if each.name in context.view_layer.objects)
        found = (each for each in shown if (node := _group_node(each)) and node.node_tree == effect_of(emitter))
        child = next(found, None) or _new_child(context, emitter)
        context.view_layer.update()
        child.hide_set(False)
        child.select_set(True)
