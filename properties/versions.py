"""What differs between the supported versions of Blender."""

from typing import Any

import bpy


def fcurves(action: Any, slot_user: Any) -> Any:
    """The F-curves that an action has for the animation data or NLA strip that uses it; empty if there are none."""
    if action is None:
        return ()
    if bpy.app.version < (4, 4):
        return action.fcurves
    slot = slot_user.action_slot
    for layer in action.layers if slot else ():
        for strip in layer.strips:
            if bag := strip.channelbag(slot):
                return bag.fcurves
    return ()


def can_render() -> bool:
    """Whether geometry nodes have the integer operations that the law needs."""
    return bpy.app.version >= (4, 5)


def new_material(name: str) -> Any:
    """With an empty node tree."""
    material: Any = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.node_tree.nodes.clear()
    return material


def compositor(scene: Any) -> Any:
    return scene.compositing_node_group if bpy.app.version >= (5, 0) else scene.node_tree
