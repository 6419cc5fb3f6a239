"""What a material's base colour comes from, as far as can be told without rendering it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import bpy
from bpy.types import Image, Material, Node, NodeSocket, ShaderNodeOutputMaterial
from mathutils import Euler, Matrix

from . import colors
from .stubs import as_floats, present

_SHADERS = {"BSDF_PRINCIPLED", "BSDF_DIFFUSE", "EMISSION", "BSDF_GLOSSY", "BSDF_TOON", "SUBSURFACE_SCATTERING"}


class BaseColor(NamedTuple):
    color: Sequence[float]  # in Rec.709. It serves unless there is an image or an attribute
    attribute: str | None = None  # empty for the active one
    image: Image | None = None
    uv_map: str = ""
    uv_matrix: Matrix | None = None


def output_of(material: Material) -> ShaderNodeOutputMaterial | None:
    tree = cast("bpy.types.ShaderNodeTree | None", material.node_tree)
    if tree is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        return None
    return cast(ShaderNodeOutputMaterial, tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES"))


def _upstream(socket: NodeSocket) -> Iterator[Node]:
    """Nearest first. What gives only a factor is left out."""
    sockets, seen = [socket], set()
    for each in sockets:
        for link in each.links or ():
            if (node := link.from_node) and node not in seen and link.is_valid and not link.is_muted:
                seen.add(node)
                sockets += [it for it in present(node.inputs) if it.enabled and it.type != "VALUE"]
                yield from () if node.mute else (node,)


def _value(socket: NodeSocket) -> tuple[float, ...]:
    return tuple(as_floats(cast(bpy.types.NodeSocketColor, socket).default_value))[:3]


def _textured(node: bpy.types.ShaderNodeTexImage) -> BaseColor:
    uv_map, matrix = "", Matrix()
    for each in _upstream(present(node.inputs)["Vector"]):
        if isinstance(each, bpy.types.ShaderNodeUVMap):
            uv_map = each.uv_map
        elif isinstance(each, bpy.types.ShaderNodeMapping) and each.vector_type in ("POINT", "TEXTURE"):
            location, rotation, scale = (_value(it) for it in list(present(each.inputs))[1:])
            own = Matrix.LocRotScale(location, Euler(rotation), scale)
            matrix = matrix @ (own if each.vector_type == "POINT" else own.inverted_safe())
    return BaseColor((1, 1, 1), None, node.image, uv_map, matrix)


def base_color(material: Material | None) -> BaseColor:
    """The nearest image or attribute that feeds it. Failing that, a procedural one gives its viewport colour."""
    if material is None:
        return BaseColor((0.8, 0.8, 0.8))
    output = output_of(material)
    shaders = (
        (each for each in _upstream(present(output.inputs)["Surface"]) if each.type in _SHADERS) if output else iter(())
    )
    if shader := next(shaders, None):
        if not present(shader.inputs)[0].is_linked:
            return BaseColor(colors.to_rec709(_value(present(shader.inputs)[0])))
        for node in _upstream(present(shader.inputs)[0]):
            if isinstance(node, bpy.types.ShaderNodeTexImage) and node.image:
                return _textured(node)
            if isinstance(node, bpy.types.ShaderNodeVertexColor):
                return BaseColor((0, 0, 0), node.layer_name)
            if isinstance(node, bpy.types.ShaderNodeAttribute) and node.attribute_type == "GEOMETRY":
                return BaseColor((0, 0, 0), node.attribute_name)
            if node.type == "RGB":
                return BaseColor(colors.to_rec709(_value(present(node.outputs)[0])))
    return BaseColor(colors.to_rec709(tuple(as_floats(material.diffuse_color))[:3]))
