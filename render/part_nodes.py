"""The node group that turns one part's memory into instances of its shape, at the frame it is given."""

from typing import Any

import bpy

from ..core.expr import Expr, Kind, in_order
from . import generated
from .builder import Builder
from .program import Program, given

INPUTS = {
    "Memory": "Geometry", "Frame": "Float", "Shift": "Float", "Eye": "Vector", "Back": "Vector", "Up": "Vector",
    "Perspective": "Float", "Shape": "Geometry", "Base": "Float",
}  # fmt: skip

OWN = {"surface": "ember_surface", "look": "ember_look", "grid": "ember_grid"}
# Cycles reserves the lower-case "color" and "uv", and wants "velocity" for motion blur.
COLOR, UV = "Color", "UVMap"
_PUBLIC = {"age": "Age", "progress": "Progress", "random": "Random", "velocity": "velocity"}


def _build(program: Program) -> Any:
    b = Builder.group(".Emberline Layer", INPUTS, {"Instances": "Geometry"})
    inputs = b.inputs()

    def evaluate(exprs: dict[str, Expr], **fields: Any) -> dict[str, Any]:
        values = b.evaluate(
            list(exprs.values()), lambda name: fields[name] if name in fields else inputs[name], inputs["Memory"]
        )
        return dict(zip(exprs, values, strict=True))

    def without(geometry: Any, is_kept: Any) -> Any:
        return b.out("GeometryNodeSeparateGeometry", geometry, is_kept)

    counts, index = evaluate(program.counts), b.out("GeometryNodeInputIndex")
    window = evaluate(program.window, span=index)
    fields = [(index, Kind.INT), (window["amount"], Kind.INT), (window["skip"], Kind.INT)]
    if given("pose") in in_order(program.sprite.values()):
        poses, (row,) = b.capture(b.out("GeometryNodePoints", counts["pose_count"]), [(index, Kind.INT)])
        poses = without(poses, evaluate({"now": program.pose_is_now}, pose=index)["now"])
        fields.append((b.out("GeometryNodeSampleIndex", poses, row, window["owner"], data_type="INT"), Kind.INT))
    spans, (span, amount, skip, *pose) = b.capture(b.out("GeometryNodePoints", counts["span_count"]), fields)

    points, copy = b.node("GeometryNodeDuplicateElements", spans, Amount=amount).outputs
    number = b.out("FunctionNodeIntegerMath", copy, skip)
    sprite = evaluate(program.sprite, span=span, point=index, index=number, pose=pose[0] if pose else None)
    points, captured = b.capture(points, [(sprite[name], expr.kind) for name, expr in program.sprite.items()])
    sprite = dict(zip(program.sprite, captured, strict=True))
    points = without(points, sprite["shown"])

    color = b.out("FunctionNodeCombineColor", *b.components(sprite["color"]), sprite["alpha"])
    points = b.store(points, COLOR, color, "FLOAT_COLOR")
    for name, attribute in (_PUBLIC | OWN).items():
        kind = "FLOAT_VECTOR" if program.sprite[name].kind is Kind.VECTOR else "FLOAT"
        points = b.store(points, attribute, sprite[name], kind)
    columns = [each for name in ("x", "y", "z", "centre") for each in (*b.components(sprite[name]), None)]
    instances = b.out("GeometryNodeInstanceOnPoints", points, Instance=inputs["Shape"])
    return b.finish(
        b.out("GeometryNodeSetInstanceTransform", instances, Transform=b.out("FunctionNodeCombineMatrix", *columns))
    )


def group(program: Program) -> Any:
    return generated.kept(bpy.data.node_groups, program.key, lambda: _build(program))
