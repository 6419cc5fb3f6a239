"""The node group that turns one part's memory into instances of its shape, at the frame it is given."""

from functools import partial
from typing import Any

from ..core.expressions.expr import Kind, lookup, variable, vector
from . import generated
from .builder import SOCKETS, Builder, formula_key
from .layout import HEADER_ROWS
from .program import Program, scheduling

_SCHEDULE = {"Memory": "Geometry", "Frame": "Float", "Base": "Int"}
_SHAPE = {"Material": "Material", "Object": "Object", "Scale": "Vector", "UV Map": "String"}
_VIEW = {"Eye": "Vector", "Back": "Vector", "Up": "Vector", "Perspective": "Float"}
_INPUTS = {"Memory": "Geometry", "Frame": "Float", "Shift": "Float", "Camera": "Object", "Base": "Int"}

OWN = {"surface": "ember_surface", "look": "ember_look", "grid": "ember_grid"}
# Cycles reserves the lower-case "color" and "uv", and wants "velocity" for motion blur.
COLOR, UV = "Color", "UVMap"
_PUBLIC = {"age": "Age", "progress": "Progress", "random": "Random", "velocity": "velocity"}


def view_group() -> Any:
    def build() -> Any:
        b = Builder.group("View", {"Camera": "Object"}, _VIEW)
        camera = b.inputs()[0]
        placed = b.node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE").outputs
        back, up = (b.out("FunctionNodeRotateVector", axis, placed["Rotation"]) for axis in ((0, 0, 1), (0, 1, 0)))
        is_flat = b.node("GeometryNodeCameraInfo", camera).outputs["Is Orthographic"]
        return b.finish(placed["Location"], back, up, b.out("ShaderNodeMath", 1, is_flat, operation="SUBTRACT"))

    return generated.template(generated.digest("view"), build)


def _shape_inputs(kind: str) -> dict[str, str]:
    return _SHAPE if kind == "OBJECT" else {"Material": "Material"}


def _shape(kind: str) -> Any:
    b = Builder.group("Shape", _shape_inputs(kind), {"Mesh": "Geometry"})
    inputs = b.inputs()
    if kind == "OBJECT":
        mesh = b.node("GeometryNodeObjectInfo", inputs["Object"]).outputs["Geometry"]
        mesh = b.out("GeometryNodeTransform", mesh, Scale=inputs["Scale"])
        uv = b.out("GeometryNodeInputNamedAttribute", inputs["UV Map"], data_type="FLOAT_VECTOR")
    else:
        mesh, uv = b.node("GeometryNodeMeshGrid", 1, 1, 2, 2).outputs
    if kind == "STRIP":
        corner = variable("node", "corner", Kind.VECTOR)
        (twist,) = b.evaluate([vector(0, 0, corner.x * corner.y)], lambda _: b.out("GeometryNodeInputPosition"))
        mesh = b.out("GeometryNodeSetPosition", mesh, Offset=twist)
    mesh = b.store(mesh, UV, uv, "FLOAT2", "CORNER")
    return b.finish(b.out("GeometryNodeSetMaterial", mesh, Material=inputs["Material"]))


def _points(has_poses: bool) -> Any:
    """A point for each particle that can be alive, with its span, its number in that span, and its emitter's pose.

    The part's header is cut out too, so that the groups which read it need not be told where it starts.
    """
    outputs = {"Points": "Geometry", "Header": "Geometry", "span": "Int", "index": "Int", "pose": "Int"}
    b = Builder.group("Points", _SCHEDULE, outputs)
    inputs, index = dict(b.inputs().items()), b.out("GeometryNodeInputIndex")
    row = lookup("Memory", variable("node", "Base", Kind.INT) + variable("node", "row", Kind.INT))
    inputs["Header"] = b.out(
        "GeometryNodePoints", HEADER_ROWS, *b.evaluate([row], lambda name: inputs.get(name, index))
    )

    def evaluate(*names: str) -> list[Any]:
        return b.evaluate([scheduling()[name] for name in names], lambda name: inputs.get(name, index))

    span_count, pose_count, amount, skip, owner = evaluate("span_count", "pose_count", "amount", "skip", "owner")
    fields = [(index, Kind.INT), (amount, Kind.INT), (skip, Kind.INT)]
    if has_poses:
        poses, (row,) = b.capture(b.out("GeometryNodePoints", pose_count), [(index, Kind.INT)])
        poses = b.out("GeometryNodeSeparateGeometry", poses, *evaluate("is_now"))
        fields.append((b.out("GeometryNodeSampleIndex", poses, row, owner, data_type="INT"), Kind.INT))
    spans, (span, amount, skip, *pose) = b.capture(b.out("GeometryNodePoints", span_count), fields)
    points, copy = b.node("GeometryNodeDuplicateElements", spans, Amount=amount).outputs
    return b.finish(points, inputs["Header"], span, b.out("FunctionNodeIntegerMath", copy, skip), *pose)


def _instances(kinds: dict[str, Kind]) -> Any:
    sockets = {"Points": "Geometry", "Shape": "Geometry"} | {name: SOCKETS[kind] for name, kind in kinds.items()}
    b = Builder.group("Instances", sockets, {"Instances": "Geometry"})
    inputs = b.inputs()
    points, captured = b.capture(inputs["Points"], [(inputs[name], kind) for name, kind in kinds.items()])
    sprite = dict(zip(kinds, captured, strict=True))
    points = b.out("GeometryNodeSeparateGeometry", points, sprite["shown"])

    color = b.out("FunctionNodeCombineColor", *b.components(sprite["color"]), sprite["alpha"])
    points = b.store(points, COLOR, color, "FLOAT_COLOR")
    for name, attribute in (_PUBLIC | OWN).items():
        points = b.store(points, attribute, sprite[name], "FLOAT_VECTOR" if kinds[name] is Kind.VECTOR else "FLOAT")
    columns = [each for name in ("x", "y", "z", "centre") for each in (*b.components(sprite[name]), None)]
    instances = b.out("GeometryNodeInstanceOnPoints", points, Instance=inputs["Shape"])
    return b.finish(
        b.out("GeometryNodeSetInstanceTransform", instances, Transform=b.out("FunctionNodeCombineMatrix", *columns))
    )


def _build(program: Program, shape: str) -> Any:
    b = Builder.group("Layer", _INPUTS | _shape_inputs(shape), {"Instances": "Geometry"})
    inputs = dict(b.inputs().items())

    def shared(build: partial[Any], *arguments: Any) -> Any:
        key = generated.digest(build.func.__name__, build.args, HEADER_ROWS, formula_key(list(scheduling().values())))
        return b.call(generated.template(key, build), *arguments)

    points = shared(partial(_points, program.has_poses), *(inputs[name] for name in _SCHEDULE))
    mesh = shared(partial(_shape, shape), *(inputs[name] for name in _shape_inputs(shape)))[0]
    inputs |= [*points.items(), *b.call(view_group(), inputs["Camera"]).items()]
    inputs["point"] = b.out("GeometryNodeInputIndex")
    sprite = b.evaluate(list(program.sprite.values()), inputs.__getitem__)
    kinds = {name: each.kind for name, each in program.sprite.items()}
    return b.finish(shared(partial(_instances, kinds), points[0], mesh, *sprite)[0])


def group(program: Program, shape: str) -> Any:
    """`shape` is QUAD, STRIP or OBJECT."""
    return generated.template(program.key + shape, lambda: _build(program, shape))
