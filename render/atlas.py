"""Colliders' triangles as the faces of a render object's mesh, which one Raycast node then serves.

Each group of meshes is scaled into a cell of its own, and a ray is cut off at the walls of its group's cell.
"""

import itertools
import math
from collections.abc import Iterable

import numpy as np

from ..core.environment.groups import MISS, Groups
from ..core.expressions.expr import Expr, absolute, floor, length, lift, maximum, minimum, raycast, select
from ..core.expressions.packing import Rows

LABEL = "ember_label"  # the faces' attribute
CELL_ROWS = 3  # a group's middle, its cell's middle, and its scale

_HALF = 1024.0  # of the room for a group


class Atlas:
    def __init__(self, every: Iterable[Groups]) -> None:
        every = list(dict.fromkeys(every))
        count = sum(len(each.members) for each in every)
        side = range(-(reach := math.ceil(count ** (1 / 3)) // 2), reach + 1)
        cells = iter(np.array(sorted(itertools.product(side, repeat=3), key=lambda it: max(map(abs, it)))) * 4 * _HALF)
        self.tables: dict[Groups, Rows] = {}
        vertices, triangles, labels = [np.empty((0, 3))], [np.empty((0, 3), np.int32)], [np.empty(0, np.float32)]
        first = 0
        for groups in every:
            rows = []
            for group, cell in zip(groups.members, cells, strict=False):
                own, faces, label = group.flattened()
                low, high = own.T.copy().min(axis=1), own.T.copy().max(axis=1)
                middle = ((low + high) / 2).astype(np.float32)
                scale = 2.0 ** math.floor(math.log2(_HALF / max(np.abs([low - middle, high - middle]).max(), 1e-6)))
                rows += [middle, cell, (scale, 0, 0)]
                vertices.append((own - middle) * scale + cell)
                triangles.append(faces + np.int32(first))
                labels.append(label)
                first += len(own)
            self.tables[groups] = np.array(rows, np.float32)
        self.vertices = np.concatenate(vertices, dtype=np.float32)
        self.triangles, self.labels = np.concatenate(triangles), np.concatenate(labels)


def cast(mesh: Expr, cell: tuple[Expr, Expr, Expr], origin: Expr, way: Expr) -> tuple[Expr, Expr, Expr]:
    """As `raycast`, for the group with these rows."""
    middle, place, scale = cell
    origin, way = (origin - middle) * scale.x, way * scale.x
    first, last = lift(0), lift(1)
    for start, step in ((origin.x, way.x), (origin.y, way.y), (origin.z, way.z)):
        step = select(absolute(step) < 1e-20, 1e-20, step)
        ends = (-1.5 * _HALF - start) / step, (1.5 * _HALF - start) / step
        first, last = maximum(first, minimum(*ends)), minimum(last, maximum(*ends))
    share = select((first < last) & (length(way) > 0), last - first, 0)
    start = select(share > 0, origin + way * first + place, place * 0 + 1e12)
    normal, fraction, label = raycast(mesh, lift(0), start, way * share)
    return normal, select(fraction > 1.5, MISS, first + fraction * share), floor(label + 0.5)
