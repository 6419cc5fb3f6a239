"""A curve as evenly spaced points, with axes across it that do not twist."""

import numpy as np

from ..expressions.arrays import Array
from .spawn_points import SpawnPoints, unit
from .surface import Pose

PATH_POINTS = 1024


def _walk(edges: Array) -> list[int]:
    """The vertices of the first line, from its lower end. A closed one ends where it starts."""
    neighbors: dict[int, list[int]] = {}
    for a, b in edges[:, :2].tolist():
        neighbors.setdefault(a, []).append(b)
        neighbors.setdefault(b, []).append(a)
    line = [min(neighbors)]
    while neighbors[line[-1]]:
        step = min(neighbors[line[-1]])
        neighbors[line[-1]].remove(step)
        neighbors[step].remove(line[-1])
        line.append(step)
    while neighbors[line[0]]:  # it began in the middle
        step = neighbors[line[0]].pop()
        neighbors[step].remove(line[0])
        line.insert(0, step)
    return line


def along(pose: Pose) -> SpawnPoints | None:
    if not len(pose.surface.elements):
        return None
    line = np.array(_walk(pose.surface.elements))
    gone = np.cumsum([0, *np.linalg.norm(np.diff(pose.in_world[line], axis=0), axis=1)], dtype=float)
    place = np.interp(np.linspace(0, gone[-1], PATH_POINTS), gone, np.arange(len(line)))
    first = np.minimum(place.astype(np.intp), len(line) - 2)
    weights = np.column_stack([first + 1 - place, place - first, 0 * place]).astype(np.float32)
    return SpawnPoints("CURVE", line[first[:, None] + [0, 1, 1]], weights, None, None)


def across(points: Array) -> tuple[Array, Array]:
    """Two unit vectors at each point, by parallel transport. With the way ahead they are right-handed."""
    reach = np.arange(len(points))[:, None] + [-8, 8]  # which rounds the corners between a curve's edges
    behind, ahead = points[reach.clip(0, len(points) - 1).T]
    tangent = unit(ahead - behind)
    side = unit(np.cross(tangent, np.eye(3)[np.abs(tangent).argmin(axis=1)]))
    up = np.cross(tangent, side)
    steps = np.arctan2(*(np.einsum("ij,ij->i", side[:-1], each[1:]) for each in (up, side)))
    angle = np.cumsum([0, *steps], dtype=float)[:, None]
    side = side * np.cos(angle) + up * np.sin(angle)
    return side.astype(np.float32), np.cross(tangent, side).astype(np.float32)
