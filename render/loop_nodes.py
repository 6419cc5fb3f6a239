"""Loops as geometry nodes. The points that are in a loop are split off, and carry its state as named attributes."""

from collections.abc import Callable, Sequence
from typing import cast

import bpy
from bpy.types import NodeSocket, NodeTree

from ..core.expressions.expr import TRUE, Expr, Kind
from ..core.expressions.functions import Function, callee
from .builder import SOCKETS, Builder, Sockets, Value

POINTS = "Points"  # the input that gives a loop its points


def _type(kind: Kind) -> str:
    return "FLOAT_VECTOR" if kind is Kind.VECTOR else "INT" if kind is Kind.INT else "FLOAT"


def _state(b: Builder, called: Function) -> list[NodeSocket]:
    return [
        b.out("GeometryNodeInputNamedAttribute", f"{called.name} {number}", data_type=_type(each.kind))
        for number, each in enumerate(called.results)
    ]


def _with_state(b: Builder, points: Value, called: Function, values: Sequence[Value]) -> Value:
    for number, (each, value) in enumerate(zip(called.results, values, strict=True)):
        points = b.store(points, f"{called.name} {number}", value, _type(each.kind))
    return points


def round_group(called: Function, write: Callable[[Builder, dict[str, Value]], list[Value]]) -> NodeTree:
    """One round. `write` gives the results, from the points and each "Argument"."""
    count = len(called.results)
    given: Sockets = {f"Argument {each.number}": SOCKETS[each.kind] for each in called.parameters[count + 1 :]}
    b = Builder.group(called.name.title(), {POINTS: "Geometry", **given}, {POINTS: "Geometry"})
    inputs: dict[str, Value] = dict(b.inputs().items())
    inputs |= {f"Argument {number}": each for number, each in enumerate(_state(b, called))}
    fields = list(zip(write(b, inputs), (each.kind for each in called.results), strict=True))
    points, values = b.capture(inputs[POINTS], fields)
    return b.finish(_with_state(b, points, called, values))


def _unless_empty(b: Builder, points: Value, group: NodeTree, given: Sequence[Value]) -> Value:
    size = b.out("GeometryNodeAttributeDomainSize", points, component="POINTCLOUD")
    return b.out("GeometryNodeSwitch", size, points, b.call(group, points, *given)[0], input_type="GEOMETRY")


def _repeated(b: Builder, points: Value, rounds: Value, goes_on: Value, step: Callable[[Value], Value]) -> Value:
    """Points that have left wait as instances, which are not copied from round to round."""
    start, end = b.node("GeometryNodeRepeatInput"), b.node("GeometryNodeRepeatOutput")
    cast(bpy.types.GeometryNodeRepeatInput, start).pair_with_output(cast(bpy.types.NodeInternal, end))
    cast(bpy.types.GeometryNodeRepeatOutput, end).repeat_items.new("GEOMETRY", "Done")
    b.set(start.inputs["Iterations"], rounds)
    b.set(start.inputs["Geometry"], points)
    staying, leaving = b.node("GeometryNodeSeparateGeometry", step(start.outputs["Geometry"]), goes_on).outputs
    b.set(end.inputs["Geometry"], staying)
    b.set(end.inputs["Done"], b.join([start.outputs["Done"], b.out("GeometryNodeGeometryToInstance", leaving)]))
    return b.out("GeometryNodeRealizeInstances", b.join([end.outputs["Done"], end.outputs["Geometry"]]))


def looped(b: Builder, call: Expr, group: NodeTree, points: Value, args: Sequence[Value]) -> list[Value]:
    """The loop's results, as fields on the same points."""
    called = callee(call)
    count, values = len(called.results), list(args)
    computed = [
        number
        for number, each in enumerate(call.args)
        if each.args and each.kind not in (Kind.TABLE, Kind.BUFFER) and isinstance(args[number], NodeSocket)
    ]
    index = b.out("GeometryNodeInputIndex")
    points, (number, *fields) = b.capture(
        points, [(index, Kind.INT), *((args[it], call.args[it].kind) for it in computed)]
    )
    for place, field in zip(computed, fields, strict=True):
        values[place] = field
    takes_all = call.args[0] is TRUE
    inside = points if takes_all else b.out("GeometryNodeSeparateGeometry", points, values[0])
    inside = _with_state(b, inside, called, values[:count])
    state, given = _state(b, called), values[count + 1 :]
    rounds = b.node("GeometryNodeAttributeStatistic", inside, None, values[count]).outputs["Max"]
    inside = _repeated(b, inside, rounds, state[0], lambda own: _unless_empty(b, own, group, given))
    inside = b.out("GeometryNodeSortElements", inside, Sort_Weight=number)
    if takes_all:
        kinds = (_type(each.kind) for each in called.results)
        return [
            b.out("GeometryNodeSampleIndex", inside, it, index, data_type=kind)
            for it, kind in zip(state, kinds, strict=True)
        ]
    # The caller's points lack what was captured here, so it is sampled.
    rank = b.node("GeometryNodeAccumulateField", values[0], data_type="INT").outputs["Trailing"]
    points, (rank,) = b.capture(points, [(rank, Kind.INT)])
    results = []
    for each, before, after in zip(called.results, values, state, strict=False):
        after = b.out("GeometryNodeSampleIndex", inside, after, rank, data_type=_type(each.kind))
        either = b.out("GeometryNodeSwitch", values[0], before, after, input_type=SOCKETS[each.kind].upper())
        results.append(b.out("GeometryNodeSampleIndex", points, either, index, data_type=_type(each.kind)))
    return results
