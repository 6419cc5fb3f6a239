"""The small pieces of three.quarks JSON: generators, geometry and images."""

from typing import Any

import numpy as np

from . import images
from .three import plain

MAX_SIDE = 1024  # images are lists of numbers, which is the one form that loads both in a browser and in node


def between(a: float, b: float) -> dict[str, Any]:
    return (
        {"type": "ConstantValue", "value": plain(a)}
        if a == b
        else {"type": "IntervalValue", "a": plain(a), "b": plain(b)}
    )


def constant(value: float) -> dict[str, Any]:
    return between(value, value)


def lines(starts: Any, firsts: Any, lasts: Any) -> dict[str, Any]:
    """Straight pieces, each from its start to the next one's."""
    pieces = [
        {
            "function": dict(zip(("p0", "p1", "p2", "p3"), plain(np.linspace(first, last, 4)), strict=True)),
            "start": float(start),
        }
        for start, first, last in zip(starts, firsts, lasts, strict=True)
    ]
    return {"type": "PiecewiseBezier", "functions": pieces}


def curve(samples: Any) -> dict[str, Any]:
    return lines(np.linspace(0, 1, len(samples))[:-1], samples[:-1], samples[1:])


def gradient(colors: Any, alphas: Any) -> dict[str, Any]:
    def keyed(kind: str, values: list[Any]) -> dict[str, Any]:
        keys = [{"value": value, "pos": index / (len(values) - 1)} for index, value in enumerate(values)]
        return {"type": "CLinearFunction", "subType": kind, "keys": keys}

    rgb = [dict(zip("rgb", row, strict=True)) for row in plain(colors)]
    return {"type": "Gradient", "color": keyed("Color", rgb), "alpha": keyed("Number", plain(alphas))}


def euler(bounds: Any, order: str) -> dict[str, Any]:
    return {"type": "Euler", "eulerOrder": order} | {
        f"angle{axis}": between(*pair) for axis, pair in zip("XYZ", bounds.T, strict=True)
    }


def geometry(corners: Any, uvs: Any = None) -> dict[str, Any]:
    """From three corners for each triangle."""

    def attribute(rows: Any) -> dict[str, Any]:
        return {"itemSize": rows.shape[1], "type": "Float32Array", "array": rows.round(6).ravel().tolist()}

    attributes = {"position": attribute(corners)} | ({} if uvs is None else {"uv": attribute(uvs)})
    return {
        "type": "BufferGeometry",
        "data": {"attributes": attributes, "index": {"type": "Uint32Array", "array": list(range(len(corners)))}},
    }


def launch_points(starts: Any, directions: Any) -> dict[str, Any]:
    """The library has no box, and no direction apart from a shape's. But it launches from a mesh along its normals,
    so a tiny triangle for each sample gives any shape with any directions."""
    rows = np.unique(np.hstack([starts, directions]), axis=0)
    starts, normals = rows[:, :3], np.where(rows[:, 3:].any(axis=1, keepdims=True), rows[:, 3:], (0, 1, 0))
    across = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    across *= (1e-3 * max(np.abs(starts).max() / 4, 1)) / np.linalg.norm(across, axis=1, keepdims=True)
    up = np.cross(normals, across)
    return geometry(np.stack([starts + across, starts + up, starts - across - up], axis=1).reshape(-1, 3))


def image(pixels: Any) -> dict[str, Any]:
    """From straight-alpha sRGB, top row first."""
    step = -(-max(pixels.shape[:2]) // MAX_SIDE)
    pixels = images.to_bytes(pixels[::-step, ::step])
    return {
        "url": {
            "data": pixels.ravel().tolist(),
            "width": pixels.shape[1],
            "height": pixels.shape[0],
            "type": "Uint8Array",
        }
    }
