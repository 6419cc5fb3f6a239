"""The node group that picks which particles are lamps, and writes their values as vertices for drivers to read."""

from bpy.types import NodeTree

from ..core.expressions.expr import Expr, Kind, dot, floor, maximum, select, variable, vector
from . import generated, layout
from .builder import Builder, Sockets, Value
from .drawable_nodes import COLOR
from .node_backend import evaluate

ROWS = 3  # for each lamp: its location, its colour, and its watts and radius


def _build() -> NodeTree:
    sockets: Sockets = {"Instances": "Geometry", "Eye": "Vector", "Count": "Int"}
    b = Builder.group("Lamps", sockets, {"Mesh": "Geometry"})
    instances, eye, count, _ = b.inputs()
    rgba = b.out("GeometryNodeInputNamedAttribute", COLOR, data_type="FLOAT_COLOR")
    given: dict[str, Value] = {
        "rgb": rgba,
        "alpha": b.node("FunctionNodeSeparateColor", rgba).outputs["Alpha"],
        "own": b.out("GeometryNodeInputNamedAttribute", layout.attribute(0), data_type="FLOAT_VECTOR"),
        "position": b.out("GeometryNodeInputPosition"),
        "scale": b.out("GeometryNodeInputInstanceScale"),
        "index": b.out("GeometryNodeInputIndex"),
        "eye": eye,
    }
    rgb, own, position, scale = (variable(name, Kind.VECTOR) for name in ("rgb", "own", "position", "scale"))

    def value(formula: Expr) -> Value:
        return evaluate(b, [formula], given.__getitem__)[0]

    def added_up(name: str, formula: Expr, output: str) -> Expr:
        """Over the particles of one layer of one emitter."""
        holds = "FLOAT_VECTOR" if formula.kind is Kind.VECTOR else "FLOAT"
        made = b.node("GeometryNodeAccumulateField", value(formula), group, data_type=holds, domain="INSTANCE")
        given[name] = made.outputs[output]
        return variable(name, formula.kind)

    def sorted_by(geometry: Value, importance: Expr) -> Value:
        return b.out("GeometryNodeSortElements", geometry, Sort_Weight=value(0 - importance), domain="INSTANCE")

    strongest, group = maximum(maximum(rgb.x, rgb.y), maximum(rgb.z, 1e-20)), value(own.x)
    watts = strongest * variable("alpha")
    kept = select(added_up("rank", own.z + 1, "Trailing") < own.y - 0.5, watts, 0)
    total = maximum(added_up("all", watts, "Total"), 1e-20)
    raised = kept * total / maximum(added_up("kept", kept, "Total"), 1e-20)
    instances, (given["watts"],) = b.capture(sorted_by(instances, watts), [(value(raised), Kind.FLOAT)], "INSTANCE")

    # Where there are fewer lamps than particles that should be one, those that are brightest at the camera are.
    away = position - variable("eye", Kind.VECTOR)
    instances = sorted_by(instances, variable("watts") / (dot(away, away) + 1))
    number = floor((variable("index") + 0.5) / ROWS)
    row, lamp = variable("index") - number * ROWS, value(number)

    def merged(name: str, of_particle: Expr) -> Expr:
        """A single lamp has the mean of all the particles, which changes smoothly as they come and go."""
        return select(own.y < 1.5, added_up(name, of_particle * watts, "Total") / total, of_particle)

    values = merged("place", position), merged("color", rgb / strongest), merged("radius", scale.x / 2)
    for name, each in zip("abc", (*values[:2], vector(variable("watts"), values[2], 0)), strict=True):
        given[name] = b.out(
            "GeometryNodeSampleIndex", instances, value(each), lamp, data_type="FLOAT_VECTOR", domain="INSTANCE"
        )
    first, second, third = (variable(name, Kind.VECTOR) for name in "abc")
    place = value(select(row < 0.5, first, select(row < 1.5, second, third)))
    vertices = b.out("GeometryNodeMeshLine", b.out("FunctionNodeIntegerMath", count, ROWS, operation="MULTIPLY"))
    edges = b.out("GeometryNodeSetPosition", vertices, Position=place)
    return b.finish(b.out("GeometryNodeDeleteGeometry", edges, domain="EDGE", mode="EDGE_FACE"))


def group() -> NodeTree:
    return generated.template(generated.digest("lamps"), _build)
