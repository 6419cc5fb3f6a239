"""The small pieces of three.quarks JSON: generators, geometry and images."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .. import images
from ..datatypes import FloatArray, Json, JsonObject
from ..threejs.conversions import decimal, decimals

MAX_SIDE = 1024  # images are lists of numbers, which is the one form that loads both in a browser and in node


class Line(NamedTuple):
    """A straight piece of a function, which lasts until the next piece starts."""

    start: float
    first: float
    last: float


def between(a: float, b: float) -> JsonObject:
    if a == b:
        return {"type": "ConstantValue", "value": decimal(a)}
    return {"type": "IntervalValue", "a": decimal(a), "b": decimal(b)}


def constant(value: float) -> JsonObject:
    return between(value, value)


def piecewise(lines: Iterable[Line]) -> JsonObject:
    functions: list[Json] = []
    for start, first, last in lines:
        p0, p1, p2, p3 = decimals(np.linspace(first, last, 4))
        functions.append({"function": {"p0": p0, "p1": p1, "p2": p2, "p3": p3}, "start": float(start)})
    return {"type": "PiecewiseBezier", "functions": functions}


def curve(samples: FloatArray) -> JsonObject:
    return piecewise(map(Line, np.linspace(0, 1, len(samples))[:-1], samples[:-1], samples[1:]))


def gradient(colors: FloatArray, alphas: FloatArray) -> JsonObject:
    def keyed(kind: str, values: Sequence[Json]) -> JsonObject:
        keys = [{"value": value, "pos": index / (len(values) - 1)} for index, value in enumerate(values)]
        return {"type": "CLinearFunction", "subType": kind, "keys": keys}

    rgb = [dict(zip("rgb", decimals(row), strict=True)) for row in colors]
    return {"type": "Gradient", "color": keyed("Color", rgb), "alpha": keyed("Number", decimals(alphas))}


def euler(bounds: FloatArray, order: str) -> JsonObject:
    angles = {f"angle{axis}": between(*pair) for axis, pair in zip("XYZ", bounds.T, strict=True)}
    return {"type": "Euler", "eulerOrder": order, **angles}


def geometry(corners: FloatArray, uvs: FloatArray | None = None) -> JsonObject:
    """From three corners for each triangle."""

    def attribute(rows: FloatArray) -> JsonObject:
        return {"itemSize": rows.shape[1], "type": "Float32Array", "array": rows.round(6).ravel().tolist()}

    attributes = {"position": attribute(corners)}
    if uvs is not None:
        attributes["uv"] = attribute(uvs)
    return {
        "type": "BufferGeometry",
        "data": {"attributes": attributes, "index": {"type": "Uint32Array", "array": list(range(len(corners)))}},
    }


def launch_points(starts: FloatArray, directions: FloatArray) -> JsonObject:
    """The library has no box, and no direction apart from a shape's. But it launches from a mesh along its normals,
    so a tiny triangle for each sample gives any shape with any directions."""
    rows = np.unique(np.hstack([starts, directions]), axis=0)
    starts, normals = rows[:, :3], np.where(rows[:, 3:].any(axis=1, keepdims=True), rows[:, 3:], (0, 1, 0))
    across = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    across *= (1e-3 * max(np.abs(starts).max() / 4, 1)) / np.linalg.norm(across, axis=1, keepdims=True)
    up = np.cross(normals, across)
    return geometry(np.stack([starts + across, starts + up, starts - across - up], axis=1).reshape(-1, 3))


def image(pixels: FloatArray) -> JsonObject:
    """From straight-alpha sRGB, top row first."""
    step = math.ceil(max(pixels.shape[:2]) / MAX_SIDE)
    data = images.to_bytes(pixels[::-step, ::step])
    height, width, _ = data.shape
    return {"url": {"data": data.ravel().tolist(), "width": width, "height": height, "type": "Uint8Array"}}
