"""Adds a last step to a scene's compositor, and takes it out again.

Blender 5.3 has a list of effects, which gets one more. In 5.0 to 5.2 a tree of ours holds the user's as a group. In 4.5
the tree is part of the scene, so our nodes go into it. What must be put back is kept on the scene and on our nodes, so
it is saved with them.
"""

from collections.abc import Callable, Iterable
from typing import NotRequired, TypeAlias, TypedDict, cast

import bpy
from bpy.types import Node, NodeLink, NodeSocket, NodeTree, Scene

from ..properties.groups import is_editable
from ..properties.stubs import present
from ..properties.versions import compositor_nodes, compositor_trees, embedded_compositor
from .builder import Builder
from .visibility import set_changed

MARK = "emberline_film"  # on our trees and nodes. On a scene: what it had before
_WAS_MUTED = "emberline_was_muted"

# Adds the step's nodes after a finished image, which is None if the scene composites nothing, and returns its result.
Step: TypeAlias = Callable[[Builder, NodeSocket | None], NodeSocket]


class _Record(TypedDict):
    """What a scene had before. The last four depend on Blender's version."""

    use_compositing: bool
    device: str
    use_nodes: NotRequired[bool]
    tree: NotRequired[NodeTree]
    active: NotRequired[int]  # of the effects
    muted: NotRequired[dict[str, bool]]  # the effects that are switched off for now


def _record(scene: Scene) -> _Record:
    return scene[MARK]


def _is_output(node: Node) -> bool:
    if node.bl_idname == "NodeGroupOutput":
        return cast(bpy.types.NodeGroupOutput, node).is_active_output and not node.mute and len(node.inputs) > 1
    return node.bl_idname == "CompositorNodeComposite" and not node.mute


def makes_the_picture(scene: Scene) -> bool:
    """Whether the scene's own compositor does. It may only write other files."""
    return any(_is_output(node) for tree in compositor_trees(scene) for node in tree.nodes)


def _new_tree() -> tuple[Builder, NodeSocket]:
    """With its input."""
    tree = present(bpy.data.node_groups.new(".Emberline Film", "CompositorNodeTree"))
    tree[MARK] = True
    for way in ("OUTPUT", "INPUT"):
        present(tree.interface).new_socket("Image", in_out=way, socket_type="NodeSocketColor")  # pyright: ignore[reportArgumentType]
    b = Builder(tree)
    return b, b.inputs()[0]


def _mark(nodes: Iterable[Node]) -> None:
    for node in nodes:
        node[MARK], node.select = True, False


def _link_into(socket: NodeSocket) -> NodeLink | None:
    return next(iter(socket.links or ()), None)


def _bypass_step(tree: NodeTree) -> None:
    """Whatever it feeds gets its input instead."""
    for kind in ("GROUP", "REROUTE"):
        for node in [each for each in tree.nodes if each.type == kind and MARK in each]:
            if kind == "REROUTE" or MARK in (getattr(node, "node_tree", None) or ()):
                if source := _link_into(node.inputs[0]):
                    for target in [present(link.to_socket) for link in node.outputs[0].links or ()]:
                        tree.links.new(present(source.from_socket), target)
                tree.nodes.remove(node)


def _is_given_up(tree: NodeTree) -> bool:
    """Someone has added nodes to a tree of ours, as they can without the extension. It becomes theirs."""
    if all(MARK in node for node in tree.nodes):
        return False
    _bypass_step(tree)
    for each in (tree, *tree.nodes):
        each.pop(MARK, None)
    return True


def _add_effect(scene: Scene, step: Step, runs: bool) -> None:
    effects = scene.compositor_effects
    _record(scene)["active"] = next((number for number, each in enumerate(effects) if each.is_active), -1)
    _record(scene)["muted"] = muted = {each.name: True for each in effects if each.enable_for_render and not runs}
    for name in muted:
        effects[name].enable_for_render = False
    b, image = _new_tree()
    b.finish(step(b, image if runs else None))
    _mark(b.tree.nodes)
    effect = effects.new(".Emberline Film")
    effect.enable_for_preview, effect.node_group = False, b.tree


def _remove_effect(scene: Scene) -> None:
    effects, record = scene.compositor_effects, _record(scene)
    for effect in [each for each in effects if each.node_group and MARK in each.node_group]:
        if not _is_given_up(present(effect.node_group)):
            effects.remove(effect)
    for number, effect in enumerate(effects):
        if effect.name in record.get("muted", ()):
            effect.enable_for_render = True
        if number == record.get("active"):
            effect.is_active = True


def _wrap(scene: Scene, step: Step, runs: bool) -> None:
    b, image = _new_tree()
    result = None
    if own := scene.compositing_node_group:
        _record(scene)["tree"] = own
    if own and runs:
        group = b.node("CompositorNodeGroup", node_tree=own)
        if group.inputs and group.inputs[0].type == "RGBA":
            b.set(group.inputs[0], image)
        result = group.outputs[0]
        for node in own.nodes:  # Blender renders only the scenes that the outermost tree names
            if not node.mute and (named := getattr(node, "scene", None)) and getattr(node, "source", "") != "IMAGE":
                b.node("CompositorNodeRLayers", scene=named)
    scene.compositing_node_group = b.finish(step(b, result))
    _mark(b.tree.nodes)


def _unwrap(scene: Scene) -> None:
    """Someone without the extension may have chosen another tree since, and that one stays."""
    tree = scene.compositing_node_group
    if tree and MARK in tree and not _is_given_up(tree):
        scene.compositing_node_group = _record(scene).get("tree")


def _move_link(tree: NodeTree, source: NodeSocket, target: NodeSocket) -> None:
    """From one input to another."""
    if link := _link_into(source):
        origin, is_muted = present(link.from_socket), link.is_muted
        tree.links.remove(link)
        set_changed(present(tree.links.new(origin, target)), is_muted=is_muted)


def _insert(scene: Scene, step: Step, runs: bool) -> None:
    """Each Composite node's own link is kept on a reroute, which names that node."""
    _record(scene)["use_nodes"] = scene.use_nodes
    scene.use_nodes = True
    tree = present(embedded_compositor(scene))
    b, own = Builder(tree), list(tree.nodes)
    outputs = [node for node in own if node.bl_idname == "CompositorNodeComposite"]
    for node in () if runs else own:
        if node.mute == (node in outputs):
            node[_WAS_MUTED], node.mute = node.mute, not node.mute
    try:
        for output in outputs or [b.node("CompositorNodeComposite")]:
            former = b.node("NodeReroute", label=output.name)
            _move_link(tree, output.inputs[0], former.inputs[0])
            b.set(output.inputs[0], step(b, former.outputs[0] if runs else None))
    finally:
        _mark(set(tree.nodes) - set(own))


def _is_fed_by_ours(node: Node) -> bool:
    link = _link_into(node.inputs[0]) if MARK in node and node.inputs else None
    return link is not None and MARK in present(link.from_node)


def _extract(scene: Scene) -> None:
    """Links that someone has made since, without the extension, stay."""
    record, is_edited = _record(scene), False
    if tree := embedded_compositor(scene):
        for former in [node for node in tree.nodes if MARK in node and node.type == "REROUTE"]:
            output = tree.nodes.get(former.label)
            if output and (link := _link_into(output.inputs[0])) and _is_fed_by_ours(present(link.from_node)):
                tree.links.remove(link)
                _move_link(tree, former.inputs[0], output.inputs[0])
            else:
                is_edited = True
        _bypass_step(tree)
        linked = {node for link in tree.links for node in (link.from_node, link.to_node)}
        for node in [each for each in tree.nodes if each.pop(MARK, None) and each not in linked]:
            tree.nodes.remove(node)
        for node in tree.nodes:
            if _WAS_MUTED in node:
                node.mute = node.pop(_WAS_MUTED)
    set_changed(scene, use_nodes=is_edited or bool(record.get("use_nodes", scene.use_nodes)))


def add(scene: Scene, step: Step) -> None:
    """A compositor that is switched off stays idle. The step alone runs on the processor, as a farm may have no GPU."""
    runs, render = bool(compositor_nodes(scene)), scene.render
    scene[MARK] = {"use_compositing": render.use_compositing, "device": render.compositor_device}
    if not runs:
        set_changed(render, use_compositing=True, compositor_device="CPU")
    way = _add_effect if bpy.app.version >= (5, 3) else _wrap if bpy.app.version >= (5, 0) else _insert
    way(scene, step, runs)


def remove(scene: Scene) -> None:
    way = _remove_effect if bpy.app.version >= (5, 3) else _unwrap if bpy.app.version >= (5, 0) else _extract
    way(scene)
    record = _record(scene)
    set_changed(scene.render, use_compositing=bool(record["use_compositing"]), compositor_device=record["device"])
    del scene[MARK]


def remove_trees() -> None:
    """Those of ours that no scene runs. Their counts of users would include an editor that shows one."""
    if ours := {tree for tree in bpy.data.node_groups if MARK in tree and is_editable(tree)}:
        nodes = (node for scene in bpy.data.scenes for node in compositor_nodes(scene))
        used = {tree for scene in bpy.data.scenes for tree in compositor_trees(scene)}
        bpy.data.batch_remove(list(ours - used - {getattr(node, "node_tree", None) for node in nodes}))
