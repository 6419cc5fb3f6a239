"""Makes an object's surface dissolve behind a front, with a glowing edge.

The object gets copies of its materials, so that other users of those, and of its mesh, stay whole.
"""

from collections.abc import Sequence
from typing import cast

import bpy
import numpy as np
from bpy.types import Material, Node, NodeSocket, NodeTree, Object
from mathutils import Vector, noise

from ..core.expressions.arrays import Array
from . import colors, materials
from .assets import read_array
from .stubs import as_floats, mesh_of, present
from .versions import new_material

ATTRIBUTE = "Disintegration"  # on the mesh: from 0 where it begins to 1 where it ends
GROUP = "emberline_dissolve"  # on the emitter and on each copy of a material: the node group
FRONT, EDGE_WIDTH, GLOW = "Front", "Edge Width", "Glow"  # nodes of that group

_FORMER_LINK, _FORMER_MATERIAL, _ADDED_SLOT = "emberline_link", "emberline_material", "emberline_added_slot"


def write_order(obj: Object, direction: Sequence[float], roughness: float) -> None:
    """From the mesh at rest, as the object stands now."""
    mesh, matrix = mesh_of(obj), np.array(obj.matrix_world)
    places = read_array(mesh.vertices, "co", 3, np.float32) @ matrix[:3, :3].T
    size = float(np.ptp(places, axis=0).max()) or 1
    order: Array = places @ (np.array(direction) / np.linalg.norm(direction)) / size
    ragged = [noise.fractal(as_floats(Vector(each)), 0.8, 2, 3) for each in (places * (7 / size)).tolist()]
    order = order + np.array(ragged) * (roughness * 0.2)
    order = (order - order.min()) / (np.ptp(order) or 1)
    attribute = cast(bpy.types.FloatAttribute, mesh.attributes.new(ATTRIBUTE, "FLOAT", "POINT"))
    attribute.data.foreach_set("value", order.astype(np.float32))


def _node(tree: NodeTree, kind: str, *inputs: NodeSocket | float | tuple[float, ...], **options: object) -> Node:
    node = tree.nodes.new(kind)
    node.location = 190 * (len(tree.nodes) // 2), -220 * (len(tree.nodes) % 2)
    for name, value in options.items():
        setattr(node, name, value)
    for socket, value in zip(present(node.inputs), inputs, strict=False):
        if isinstance(value, NodeSocket):
            tree.links.new(value, socket)
        else:
            socket.default_value = value  # pyright: ignore[reportAttributeAccessIssue]
    return node


def new_group(name: str) -> NodeTree:
    tree = present(bpy.data.node_groups.new(f"{name} Dissolve", "ShaderNodeTree"))
    for way in ("INPUT", "OUTPUT"):
        present(tree.interface).new_socket("Shader", in_out=way, socket_type="NodeSocketShader")  # pyright: ignore

    def out(kind: str, *inputs: NodeSocket | float | tuple[float, ...], **options: object) -> NodeSocket:
        return present(_node(tree, kind, *inputs, **options).outputs)[0]

    def math(operation: str, *inputs: NodeSocket | float, use_clamp: bool = True) -> NodeSocket:
        return out("ShaderNodeMath", *inputs, operation=operation, use_clamp=use_clamp)

    order = present(_node(tree, "ShaderNodeAttribute", attribute_name=ATTRIBUTE).outputs)[2]
    front = out("ShaderNodeValue", name=FRONT, label=FRONT)
    behind = math("SUBTRACT", order, front)
    edge = math(
        "SUBTRACT", 1, out("ShaderNodeMath", behind, 0.015, operation="DIVIDE", name=EDGE_WIDTH, label=EDGE_WIDTH)
    )
    heat = math("MULTIPLY", math("POWER", edge, 3), math("MULTIPLY", front, 100))  # nothing glows before it begins
    glow = out("ShaderNodeEmission", (*colors.from_rec709((1, 0.22, 0.025)), 1), 9, name=GLOW, label=GLOW)
    burning = out("ShaderNodeMixShader", heat, out("NodeGroupInput"), glow)
    is_gone = math("LESS_THAN", order, front)
    _node(tree, "NodeGroupOutput", out("ShaderNodeMixShader", is_gone, burning, out("ShaderNodeBsdfTransparent")))
    return tree


def _with_nodes(original: Material | None) -> Material:
    if original and (output := materials.output_of(original)) and present(output.inputs)["Surface"].is_linked:
        copy = present(original.copy())
        copy.use_fake_user = False
        return copy
    made = new_material(bpy.data, "Material")
    made.diffuse_color = original.diffuse_color if original else made.diffuse_color
    shader = _node(tree := present(made.node_tree), "ShaderNodeBsdfPrincipled", tuple(as_floats(made.diffuse_color)))
    _node(tree, "ShaderNodeOutputMaterial", present(shader.outputs)[0])
    return made


def _dissolving(original: Material | None, group: NodeTree) -> Material:
    material = _with_nodes(original)
    material.name, material[GROUP] = f"{original.name if original else 'Material'} Dissolve", group
    tree = present(material.node_tree)
    for output in [each for each in tree.nodes if each.type == "OUTPUT_MATERIAL"]:
        for link in list((socket := present(output.inputs)["Surface"]).links or ()):
            node = _node(tree, "ShaderNodeGroup", present(link.from_socket), node_tree=group)
            node.location, output.location.x = output.location, output.location.x + 200
            tree.links.new(present(node.outputs)[0], socket)
    return material


def apply(obj: Object, group: NodeTree) -> None:
    if has_none := not obj.material_slots:
        mesh_of(obj).materials.append(None)
    for slot in obj.material_slots:
        material = _dissolving(slot.material, group)
        material[_FORMER_LINK], material[_ADDED_SLOT] = slot.link, has_none
        slot.link = "OBJECT"
        if slot.material:
            material[_FORMER_MATERIAL] = slot.material
        slot.material = material


def group_of(obj: Object) -> NodeTree | None:
    return next((it.material[GROUP] for it in obj.material_slots if it.material and it.material.get(GROUP)), None)


def remove(obj: Object) -> None:
    """What a copy of the object still uses is left."""
    group, copies = group_of(obj), set()
    for slot in list(obj.material_slots):
        if (material := slot.material) and GROUP in material:
            copies.add(material)
            slot.material, slot.link = material.get(_FORMER_MATERIAL), material[_FORMER_LINK]
    is_added = any(each[_ADDED_SLOT] for each in copies)
    bpy.data.batch_remove([each for each in copies if not each.users])
    if group and not group.users:
        action = group.animation_data and group.animation_data.action
        bpy.data.batch_remove([group, *([action] if action and action.users == 1 else [])])
    mesh = mesh_of(obj)
    if not any(each.data == mesh and group_of(each) for each in bpy.data.objects):
        if attribute := mesh.attributes.get(ATTRIBUTE):
            mesh.attributes.remove(attribute)
        if is_added and list(mesh.materials) == [None]:
            mesh.materials.clear()
