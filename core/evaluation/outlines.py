"""Wire drawings of a layer's shape and direction, as pairs of points about the shape's middle."""

import math

import numpy as np

from ..history.track import Floats
from ..model.assets import Mesh
from ..model.layer import Layer

_MOST_EDGES = 20_000


def _path(points: Floats) -> Floats:
    return np.stack([points[:-1], points[1:]], axis=1)


def _arc(radius: float, angle: float = math.tau, z: float = 0) -> Floats:
    angles = np.linspace(0, angle, 49)
    return _path(np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.full(49, z)]))


def _cone(radius: float, height: float) -> Floats:
    rim = _arc(radius, z=height)
    return np.concatenate([rim, rim[::12] * [[0], [1]]])


def _box(low: Floats, high: Floats) -> Floats:
    corners = np.where([[n & 1, n & 2, n & 4] for n in range(8)], high, low)
    return corners[[(n, n | bit) for n in range(8) for bit in (1, 2, 4) if not n & bit]]


def shape(layer: Layer, mesh: Mesh | None) -> Floats:
    """(n, 2, 3)."""
    radius = layer.radius
    match layer.shape:
        case "BOX":
            return _box(np.array(layer.volume) / -2, np.array(layer.volume) / 2)
        case "SPHERE" | "HEMISPHERE":
            upright = _arc(radius, math.tau if layer.shape == "SPHERE" else math.pi)
            return np.concatenate([_arc(radius), upright[..., [0, 2, 1]], upright[..., [2, 0, 1]]])
        case "CONE":
            return _cone(radius, layer.length)
        case "DISC" | "RING":
            outer = _arc(radius, layer.arc)
            inner = _arc(max(radius - layer.ring_width, 0) if layer.shape == "RING" else 0, layer.arc)
            ends = np.array([(outer[0, 0], inner[0, 0]), (outer[-1, 1], inner[-1, 1])])
            return np.concatenate([outer, inner, ends] if layer.arc < 6.28 else [outer, inner])
        case "LINE":
            return np.array([[(-layer.length / 2, 0, 0), (layer.length / 2, 0, 0)]])
        case "CURVE" | "MESH" if mesh:
            edges = mesh.edges if layer.shape == "CURVE" else mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
            return mesh.vertices[edges[:: len(edges) // _MOST_EDGES + 1]].astype(float)
    return np.empty((0, 2, 3))


def direction(layer: Layer, length: float) -> Floats:
    """The limits of a range or of a cone. The other modes follow the shape, and have no drawing of their own."""
    if layer.direction_mode == "CONE":
        return _cone(length * math.sin(layer.spread), length * math.cos(layer.spread))
    if layer.direction_mode != "RANGE":
        return np.empty((0, 2, 3))
    edges = _box(np.array(layer.direction_min), np.array(layer.direction_max))
    points = edges[:, :1] + np.linspace(0, 1, 9)[:, None] * (edges[:, 1:] - edges[:, :1])
    points *= length / np.maximum(np.linalg.norm(points, axis=2, keepdims=True), 1e-9)
    return np.concatenate([*map(_path, points), points[:, [0, 0]] * [[0], [1]], points[:, [0, -1]] * [[0], [1]]])


def arrows(starts: Floats, ends: Floats) -> Floats:
    side = np.cross(ends - starts, (0.13, 0.21, 0.97)) * 0.1
    neck = ends + (starts - ends) * 0.25
    return np.concatenate([np.stack([start, ends], axis=1) for start in (starts, neck + side, neck - side)])
