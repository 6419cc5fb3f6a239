"""What differs between the supported versions of Blender."""

import atexit
import typing
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

import bpy
import gpu
from bpy.types import Action, AnimData, BlendData, Gizmo, Material, NlaStrip, Node, NodeTree, Scene, Strip
from gpu.types import GPUTexture

from . import handlers
from .stubs import present, set_enum, temporary_data

FCurves = bpy.types.ActionChannelbagFCurves | tuple[()]


def fcurves(action: Action | None, slot_user: AnimData | NlaStrip) -> FCurves:
    """The F-curves that an action has for the animation data or NLA strip that uses it; empty if there are none."""
    if action is None or (slot := slot_user.action_slot) is None:
        return ()
    for layer in action.layers:
        for strip in layer.strips:
            if bag := cast(bpy.types.ActionKeyframeStrip, strip).channelbag(slot):
                return bag.fcurves
    return ()


def new_material(data: BlendData, name: str) -> Material:
    """With an empty node tree."""
    material = data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    present(material.node_tree).nodes.clear()
    return material


def embedded_compositor(scene: Scene) -> NodeTree | None:
    """Blender 4's."""
    return scene.node_tree  # pyright: ignore[reportAttributeAccessIssue]


def compositor_trees(scene: Scene) -> list[NodeTree]:
    """Those that a render runs."""
    if bpy.app.version >= (5, 3):
        trees = [effect.node_group for effect in scene.compositor_effects if effect.enable_for_render]
    elif bpy.app.version >= (5, 0):
        trees = [scene.compositing_node_group]
    else:
        trees = [embedded_compositor(scene)] if scene.use_nodes else []
    return [tree for tree in trees if tree and scene.render.use_compositing]


def compositor_nodes(scene: Scene) -> list[Node]:
    """Of the trees that a render runs, and of the groups in them."""
    nodes = [node for tree in compositor_trees(scene) for node in tree.nodes]
    for node in nodes:  # which grows by the nodes of each group
        if isinstance(node, bpy.types.CompositorNodeGroup) and node.node_tree:
            nodes += node.node_tree.nodes
    return nodes


def set_node_menu(node: Node, socket: str, label: str, option: str, choice: str) -> None:
    """A compositor node's menu, which is an input from Blender 5 on and an option before."""
    if bpy.app.version >= (5, 0):
        cast(bpy.types.NodeSocketMenu, node.inputs[socket]).default_value = label
    else:
        set_enum(node, option, choice)


def sync_view_layer(scene: Scene) -> None:
    """After linking objects to a scene in temporary data, which Blender 4.5 does not notice."""
    if bpy.app.version < (5, 0):
        scene.view_layers[0].layer_collection.hide_viewport = False


def remove_scene(scene: Scene) -> None:
    """For one that no window shows. In 5.2, `scenes.remove` crashes while the playhead is being dragged."""
    bpy.data.batch_remove([scene])


def strip_frames(strip: Strip) -> tuple[int, int]:
    """Its first frame, and the one after its last."""
    if bpy.app.version >= (5, 1):
        return strip.left_handle, strip.right_handle
    return strip.frame_final_start, strip.frame_final_end


def _render_without_handlers(scene: Scene, animation: bool) -> None:
    """Renders a temporary scene. Add-ons' handlers would take it for the user's, and edit it or upload the result."""
    # A render ends by evaluating the context's scene anew, which would discard the user's unkeyed edits.
    with handlers.muted(), bpy.context.temp_override(scene=scene):
        bpy.ops.render.render(animation=animation)


def start_gpu() -> None:
    """Gives a Blender that has no window a GPU context."""
    try:
        gpu.platform.backend_type_get()
        gpu.types.GPUOffScreen(1, 1).free()
    except (SystemError, RuntimeError):
        if hasattr(gpu, "init"):
            gpu.init()
            return
        with temporary_data() as data:  # removing an object from the user's file can empty simulation caches
            scene = data.scenes.new("GPU")
            set_enum(scene.render, "engine", "BLENDER_WORKBENCH")
            scene.render.resolution_x = scene.render.resolution_y = 4
            scene.camera = data.objects.new("Camera", data.cameras.new("Camera"))
            _render_without_handlers(scene, animation=False)


def make_undoable(gizmo: Gizmo) -> None:
    """Gives each drag an undo step of its own, which Blender 4.5 cannot."""
    if hasattr(gizmo, "use_undo"):
        gizmo.use_undo = True


@contextmanager
def without_anisotropy(textures: Sequence[GPUTexture]) -> Iterator[None]:
    """For images' textures, which Blender filters anisotropically. Blender 4 has no switch for it."""
    switchable = [each for each in textures if hasattr(each, "anisotropic_filter")]
    for each in switchable:
        each.anisotropic_filter(False)
    try:
        yield
    finally:
        for each in switchable:
            each.anisotropic_filter(True)


if bpy.app.version < (5, 0):
    # Blender 4.5 as a Python module hangs at exit while anything refers to it. After an upgrade, the caches of its
    # Python 3.11's `typing` do, through the generic classes of the modules that were replaced.
    for _clear_cache in typing._cleanups:  # pyright: ignore[reportAttributeAccessIssue]
        atexit.register(_clear_cache)


def stored(tree: bpy.types.NodeTree) -> dict[str, object]:
    """A copy of all of our properties that have been set on it. Blender 5 keeps them apart from custom properties."""
    return getattr(tree, "bl_system_properties_get", lambda: tree)()["emberline"].to_dict()  # pyright: ignore


def modifier_datablocks(modifier: bpy.types.NodesModifier) -> list[object]:
    """The values of a geometry nodes modifier's inputs."""
    if (own := getattr(modifier, "properties", None)) is None:
        return list(modifier.values())
    inputs = (getattr(own.inputs, each.identifier) for each in own.inputs.bl_rna.properties)
    return [getattr(each, "value", None) for each in inputs]
