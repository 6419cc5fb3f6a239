"""Lets a saved shot follow a linked emitter that its library has moved since, on a farm that lacks the extension.

An emitter's chain is the collection instances around it, and then itself. Where the end of that chain is linked and
does not move, its transform is taken out of the track, and the nodes read it from the objects themselves.
"""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object

from ..core.expressions.expr import Expr, Kind, absolute, select, variable, vector
from ..core.history.track import Floats, Indices
from ..properties.stubs import present
from ..timeline.instancing import instancer_of
from ..timeline.placements import Chain, Placement, compose
from ..timeline.transforms import Keyed, can_move
from . import generated
from .builder import Builder, Value, put
from .node_backend import evaluate


def _is_linked(obj: Object | None) -> bool:
    return obj is not None and bool(obj.library or obj.override_library or _is_linked(obj.parent))


def _matrix(chain: Chain) -> Floats:
    return compose(chain[:-1], [Keyed(obj).matrices([]) for obj in chain])[0] if chain else np.eye(4)


def followed(placement: Placement) -> Chain:
    """The end of its chain that the nodes read, which may be none of it."""
    chain, found = placement.chain, ()
    for start in reversed(range(len(chain))):
        if can_move(chain[start]) or instancer_of(chain[start]):
            break
        found = chain[start:] if _is_linked(chain[start]) else found
    return found if found and np.linalg.matrix_rank(_matrix(found)) == 4 else ()


def numbered(own: Sequence[Chain], chains: Sequence[Chain]) -> tuple[Indices, Floats]:
    """For each of `own`, the number of its matrix and that matrix's inverse. Number 0 is no matrix at all."""
    number = {chain: place for place, chain in enumerate(((), *chains))}
    numbers = np.array([number[chain] for chain in own])
    return numbers, np.linalg.inv([_matrix(chain) for chain in number])[numbers]


def _step() -> bpy.types.NodeTree:
    b = Builder.group("Link", {"Inner": "Matrix", "Object": "Object", "Offset": "Vector"}, {"Matrix": "Matrix"})
    inner, obj, offset, _ = b.inputs()
    inner = b.out("FunctionNodeMatrixMultiply", b.out("FunctionNodeCombineTransform", offset), inner)
    return b.finish(
        b.out("FunctionNodeMatrixMultiply", b.node("GeometryNodeObjectInfo", obj).outputs["Transform"], inner)
    )


def _rows() -> bpy.types.NodeTree:
    """Four vertices: a matrix's axes and its origin."""
    b = Builder.group("Link Rows", {"Matrix": "Matrix"}, {"Mesh": "Geometry"})
    matrix, index = b.inputs()[0], b.out("GeometryNodeInputIndex")

    def is_row(number: int) -> Expr:
        return absolute(variable("index") - number) < 0.5

    (unit,) = evaluate(b, [vector(*(select(is_row(axis), 1, 0) for axis in range(3)))], lambda _: index)
    given = {"index": index, "axis": b.out("FunctionNodeTransformDirection", unit, matrix)}
    given["origin"] = b.out("FunctionNodeTransformPoint", 0, matrix)
    row = select(is_row(3), *(variable(name, Kind.VECTOR) for name in ("origin", "axis")))
    (position,) = evaluate(b, [row], given.__getitem__)
    return b.finish(b.out("GeometryNodeSetPosition", b.out("GeometryNodeMeshLine", 4), Position=position))


def with_matrices(b: Builder, memory: Value, lengths: Sequence[int]) -> Value:
    """The memory, followed by the rows of each chain's matrix."""
    if not lengths:
        return memory
    step, rows = (generated.template(generated.digest("link", each.__name__), each) for each in (_step, _rows))
    meshes = [memory]
    for number, length in enumerate((0, *lengths)):
        matrix = None
        for place in reversed(range(length)):
            matrix = b.call(step, matrix, name=f"link {number}.{place}")[0]
        meshes.append(b.call(rows, matrix)[0])
    return b.join(meshes)


def set_objects(nodes: bpy.types.Nodes, chains: Sequence[Chain]) -> None:
    for number, chain in enumerate(chains, 1):
        for place, obj in enumerate(chain):
            inputs = nodes[f"link {number}.{place}"].inputs
            put(inputs["Object"], obj)
            if place + 1 < len(chain):
                put(inputs["Offset"], (-present(obj.instance_collection).instance_offset)[:])
