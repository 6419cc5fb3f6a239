"""The node tree of a carrier: the object whose one mesh holds the particles of many parts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy

from ..core.expr import Expr, Kind, dot, floor, length, mix, select, variable, vector
from . import generated, part_nodes
from .builder import Builder
from .materials import PLANE, PLANE_OFFSET
from .part_nodes import OWN, UV
from .program import Program


class Slot(NamedTuple):
    program: Program
    shape: str  # QUAD, STRIP or OBJECT


def _v(name: str) -> Expr:
    return variable("node", name, Kind.VECTOR)


def _f(name: str) -> Expr:
    return variable("node", name)


def _formula(b: Builder, *exprs: Expr, **inputs: Any) -> list[Any]:
    return b.evaluate(exprs, inputs.__getitem__)


def _attribute(b: Builder, name: str) -> Any:
    return b.out("GeometryNodeInputNamedAttribute", name, data_type="FLOAT_VECTOR")


def _time(b: Builder, snaps: bool) -> tuple[Any, Any]:
    """The frame whose particles are shown, and the seconds from it to the time being evaluated.

    EEVEE blurs by comparing the mesh at the shutter's two ends, so both must hold the same particles: those of the
    frame being rendered, moved along their velocities.
    """
    now = b.node("GeometryNodeInputSceneTime").outputs["Frame"]
    if not snaps:
        return now, 0.0
    step, lead, offset, seconds = (
        b.out("ShaderNodeValue", name=name) for name in ("step", "lead", "offset", "seconds")
    )
    frame = floor((_f("now") - _f("offset")) / _f("step") + _f("lead")) * _f("step") + _f("offset")
    frame, shift = _formula(
        b, frame, (_f("now") - frame) * _f("seconds"), now=now, step=step, lead=lead, offset=offset, seconds=seconds
    )
    return frame, shift


def _view(b: Builder) -> list[Any]:
    """Eye, back, up and perspective."""
    camera = b.out("GeometryNodeInputActiveCamera")
    placed = b.node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE").outputs
    back, up = (b.out("FunctionNodeRotateVector", axis, placed["Rotation"]) for axis in ((0, 0, 1), (0, 1, 0)))
    is_flat = b.node("GeometryNodeCameraInfo", camera).outputs["Is Orthographic"]
    return [placed["Location"], back, up, *_formula(b, 1 - _f("is_flat"), is_flat=is_flat)]


def _shape(b: Builder, number: int, kind: str) -> Any:
    if kind == "OBJECT":
        mesh = b.node("GeometryNodeObjectInfo", name=f"object {number}").outputs["Geometry"]
        mesh = b.out("GeometryNodeTransform", mesh, name=f"scale {number}")
        uv = b.out("GeometryNodeInputNamedAttribute", data_type="FLOAT_VECTOR", name=f"uv {number}")
    else:
        mesh, uv = b.node("GeometryNodeMeshGrid", 1, 1, 2, 2).outputs
    if kind == "STRIP":
        (twist,) = _formula(b, vector(0, 0, _v("p").x * _v("p").y), p=b.out("GeometryNodeInputPosition"))
        mesh = b.out("GeometryNodeSetPosition", mesh, Offset=twist)
    return b.out("GeometryNodeSetMaterial", b.store(mesh, UV, uv, "FLOAT2", "CORNER"), name=f"material {number}")


def _with_planes(b: Builder, instances: Any) -> Any:
    """Gives each particle the plane of the nearest surface, which a material can fade against with no depth buffer."""
    position, scale = b.out("GeometryNodeInputPosition"), b.out("GeometryNodeInputInstanceScale")
    radius = length(_v("scale")) * 0.6 + _v("look").y
    here = {"p": position, "scale": scale, "look": _attribute(b, OWN["look"])}
    is_soft, lowest, highest = _formula(b, _v("look").y > 0, _v("p") - radius, _v("p") + radius, **here)
    low, high = (
        b.node(
            "GeometryNodeAttributeStatistic", instances, is_soft, corner, data_type="FLOAT_VECTOR", domain="INSTANCE"
        ).outputs[end]
        for corner, end in ((lowest, "Min"), (highest, "Max"))
    )

    scenery = b.out("GeometryNodeCollectionInfo", Separate_Children=True, transform_space="RELATIVE", name="scenery")
    least, most = b.node("GeometryNodeInputInstanceBounds").outputs
    reach = length(_v("least") * _v("scale")) + length(_v("most") * _v("scale")) + length(_v("high") - _v("low")) / 2
    (is_far,) = _formula(
        b, length(_v("p") - (_v("low") + _v("high")) / 2) > reach, least=least, most=most, low=low, high=high, **here
    )
    scenery = b.out(
        "GeometryNodeRealizeInstances", b.out("GeometryNodeDeleteGeometry", scenery, is_far, domain="INSTANCE")
    )

    face_normal = b.out(
        "GeometryNodeFieldOnDomain", b.out("GeometryNodeInputNormal"), data_type="FLOAT_VECTOR", domain="FACE"
    )
    point, normal = (
        b.out("GeometryNodeSampleNearestSurface", scenery, value, data_type="FLOAT_VECTOR")
        for value in (position, face_normal)
    )
    plane = _v("normal") * select(length(_v("point") - _v("p")) < radius, 1, 0)
    plane, offset = _formula(b, plane, dot(plane, _v("point")), point=point, normal=normal, **here)
    instances, (plane, offset) = b.capture(instances, [(plane, Kind.VECTOR), (offset, Kind.FLOAT)], "INSTANCE")
    return b.store(
        b.store(instances, PLANE, plane, "FLOAT_VECTOR", "INSTANCE"), PLANE_OFFSET, offset, "FLOAT", "INSTANCE"
    )


def _build(slots: Sequence[Slot], is_sorted: bool, is_soft: bool, snaps: bool) -> Any:
    groups = [part_nodes.group(slot.program) for slot in slots]
    b = Builder.group(".Emberline Particles", {"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    memory, (frame, shift), view = b.inputs()[0], _time(b, snaps), _view(b)
    joined = b.node("GeometryNodeJoinGeometry")
    for number, (slot, group) in reversed(
        list(enumerate(zip(slots, groups, strict=True)))
    ):  # the last link comes first
        instances = b.call(group, memory, frame, shift, *view, _shape(b, number, slot.shape), name=f"part {number}")[0]
        b.set(joined.inputs[0], instances)
    instances, position = joined.outputs[0], b.out("GeometryNodeInputPosition")
    if is_sorted:
        order = _v("look").z
        (weight,) = _formula(
            b,
            select(order < 0, order, dot(_v("p"), _v("back"))),
            p=position,
            back=view[1],
            look=_attribute(b, OWN["look"]),
        )
        instances = b.out("GeometryNodeSortElements", instances, Sort_Weight=weight, domain="INSTANCE")
    mesh = b.out("GeometryNodeRealizeInstances", _with_planes(b, instances) if is_soft else instances)
    if any(slot.shape == "STRIP" for slot in slots):
        uv, surface = _v("uv"), _v("surface")
        (uv,) = _formula(
            b,
            vector(uv.x, mix(surface.y, surface.z, uv.y), 0),
            uv=_attribute(b, UV),
            surface=_attribute(b, OWN["surface"]),
        )
        mesh = b.store(mesh, UV, uv, "FLOAT2", "CORNER")
    if snaps:
        # A shutter of a frame or more sees two frames' particles. With unequal meshes EEVEE does not try to match them.
        (spare,) = _formula(b, _f("frame") - floor(_f("frame") / 7) * 7, frame=frame)
        joined = b.node("GeometryNodeJoinGeometry", b.out("GeometryNodeMeshLine", spare, Offset=0))
        b.set(joined.inputs[0], mesh)
        mesh = joined.outputs[0]
    return b.finish(mesh)


def tree(name: str, slots: Sequence[Slot], is_sorted: bool, is_soft: bool, snaps: bool) -> Any:
    """Each carrier has its own, with named nodes to set its values on."""
    key = generated.digest(name, [(slot.program.key, slot.shape) for slot in slots], is_sorted, is_soft, snaps)
    return generated.kept(bpy.data.node_groups, key, lambda: _build(slots, is_sorted, is_soft, snaps))
