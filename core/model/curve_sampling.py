"""Evaluates a curve as Blender's `CurveMapping.evaluate` does.

The points get Bézier handles, the Bézier path is flattened to a polyline, and the polyline is read into an evenly
spaced table. All of it is in single precision, because rounding decides on which side of a vertical step a sample lies.
"""

from collections.abc import Sequence
from operator import itemgetter
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Handle = Literal["AUTO", "AUTO_CLAMPED", "VECTOR"]
Extend = Literal["HORIZONTAL", "EXTRAPOLATED"]
Point = tuple[float, float, Handle]  # x, y and handle type

Singles = NDArray[np.float32]

_AUTO_HANDLE_DIVISOR = 2.5614  # gives a circle from four points
_BEZIER_STEPS = 31  # straight lines between two neighbouring points
_TABLE_STEPS = 256
_TABLE_ROWS = np.arange(_TABLE_STEPS + 1, dtype=np.float32)
_VERTICAL_REACH = 10_000  # how far a curve with a vertical end is extrapolated
_SAME_X = 1e-6
_EPSILON = np.finfo(np.float32).eps


def evaluate_curve(points: Sequence[Point], extend: Extend, x_range: tuple[float, float], x: Singles) -> Singles:
    """The table covers `x_range` and all the points. Values are not clipped."""
    points = sorted(points, key=itemgetter(0))
    knots = np.array([point[:2] for point in points], np.float32)
    left, right = _handles(knots, [point[2] for point in points])
    outward = (left[0] - knots[0], right[-1] - knots[-1]) if extend == "EXTRAPOLATED" else None

    low, high = np.float32(min(x_range[0], points[0][0])), np.float32(max(x_range[1], points[-1][0]))
    spacing = (high - low) / np.float32(_TABLE_STEPS)
    table_x = low + spacing * _TABLE_ROWS
    table_y = _read_polyline(_flatten(knots, left, right), outward, table_x)
    if np.array_equal(table_x, x):
        return table_y
    return _read_table(table_x, table_y, spacing, outward, x)


def _length(vectors: Singles) -> Singles:
    squares = vectors * vectors
    return np.sqrt(squares[..., :1] + squares[..., 1:])


def _handles(knots: Singles, types: Sequence[Handle]) -> tuple[Singles, Singles]:
    """Where each point's left and right handles are."""
    # Each end gets a missing neighbour, opposite the one that it has.
    padded = np.concatenate([2 * knots[:1] - knots[1:2], knots, 2 * knots[-1:] - knots[-2:-1]])
    chords = padded[1:] - padded[:-1]
    lengths = _length(chords)
    lengths[lengths == 0] = 1
    directions = chords / lengths
    tangents = directions[1:] + directions[:-1]
    divisor = _length(tangents) * _AUTO_HANDLE_DIVISOR
    has_no_tangent = divisor[:, 0] == 0
    divisor[has_no_tangent] = 1
    left, right = knots - tangents * (lengths[:-1] / divisor), knots + tangents * (lengths[1:] / divisor)

    for index, kind in enumerate(types):
        if kind == "VECTOR":
            left[index] = knots[index] - chords[index] * (1 / 3)
            right[index] = knots[index] + chords[index + 1] * (1 / 3)
        elif has_no_tangent[index]:
            left[index] = right[index] = 0  # Blender leaves such handles at the origin
        elif kind == "AUTO_CLAMPED" and 0 < index < len(types) - 1:
            before, own, after = knots[index - 1 : index + 2, 1].tolist()
            left[index, 1], right[index, 1] = _clamp(before, float(left[index, 1]), own, float(right[index, 1]), after)

    if len(types) > 2 and types[0] == "AUTO":
        _aim_end(knots[0], right[0], left[0], np.array([max(left[1, 0], knots[0, 0]), left[1, 1]]))
    if len(types) > 2 and types[-1] == "AUTO":
        _aim_end(knots[-1], left[-1], right[-1], np.array([min(right[-2, 0], knots[-1, 0]), right[-2, 1]]))
    return left, right


def _clamp(before: float, left: float, own: float, right: float, after: float) -> tuple[float, float]:
    """The heights of a clamped point's handles: level at a peak or a trough, and else never past its neighbours."""
    if before < own < after:
        return max(left, before), min(right, after)
    if before > own > after:
        return min(left, before), max(right, after)
    return own, own


def _aim_end(knot: Singles, inner: Singles, outer: Singles, target: Singles) -> None:
    """Turns an end point's handles in place, so that the inner one points at the target."""
    toward = target - knot
    distance = _length(toward)
    if distance[0] > _EPSILON:
        toward *= _length(inner - knot) / distance
        inner[:], outer[:] = knot + toward, knot - toward


def _flatten(knots: Singles, left: Singles, right: Singles) -> Singles:
    """The vertices of a polyline along the Bézier path."""
    p0, p1, p2, p3 = knots[:-1], right[:-1], left[1:], knots[1:]
    # Handles that overlap in x are shortened, so that the path does not turn back.
    reach, width = np.abs(p1 - p0)[:, :1] + np.abs(p2 - p3)[:, :1], (p3 - p0)[:, :1]
    if (overlaps := reach > width).any():
        factor = width / np.where(overlaps, reach, np.float32(1))
        p1 = np.where(overlaps, p0 + factor * (p1 - p0), p1)
        p2 = np.where(overlaps, p3 + factor * (p2 - p3), p2)

    # Forward differencing: a cubic's third difference is constant, and three running sums give its values.
    linear = 3 * (p1 - p0) / _BEZIER_STEPS
    square = 3 * (p0 - 2 * p1 + p2) / _BEZIER_STEPS**2
    cube = (p3 - p0 + 3 * (p1 - p2)) / _BEZIER_STEPS**3
    rows = np.empty((_BEZIER_STEPS + 1, *p0.shape), np.float32)
    rows[0], rows[1], rows[2], rows[3:] = p0, linear + square + cube, 2 * square + 6 * cube, 6 * cube
    for order in (2, 1, 0):
        np.add.accumulate(rows[order:], out=rows[order:])
    return rows.swapaxes(0, 1).reshape(-1, 2)


def _read_polyline(vertices: Singles, outward: tuple[Singles, Singles] | None, x: Singles) -> Singles:
    xs, ys = vertices.T
    following = np.maximum.accumulate(xs).searchsorted(x, "right")  # the first vertex to the right of each x
    after = np.minimum(following, len(xs) - 1)
    before = after - 1
    end = xs[after]
    width = end - xs[before]
    weight = np.divide(end - x, width, out=np.zeros_like(x), where=width > _EPSILON)
    y = weight * ys[before] + (1 - weight) * ys[after]

    outside = np.flatnonzero((following == 0) | (following == len(xs)))
    x, nearest = x[outside], after[outside]
    beyond = _extend(vertices[0], vertices[-1], outward, x)
    y[outside] = np.where(np.abs(x - xs[nearest]) <= _SAME_X, ys[nearest], beyond)
    return y


def _read_table(
    xs: Singles, ys: Singles, spacing: np.float32, outward: tuple[Singles, Singles] | None, x: Singles
) -> Singles:
    beyond = _extend(np.array([xs[0], ys[0]]), np.array([xs[-1], ys[-1]]), outward, x)
    if spacing < np.finfo(np.float32).tiny:
        return np.where(x == xs[0], ys[0], beyond)
    place = (x - xs[0]) * (np.float32(1) / spacing)
    within = place.clip(0, _TABLE_STEPS)
    row = np.minimum(np.floor(within), _TABLE_STEPS - 1)
    weight, index = within - row, row.astype(np.intp)
    return np.where(place == within, (1 - weight) * ys[index] + weight * ys[index + 1], beyond)


def _extend(first: Singles, last: Singles, outward: tuple[Singles, Singles] | None, x: Singles) -> Singles:
    """The values beyond the ends: level, or along each end's outer handle."""
    if outward is None:
        return np.where(x <= first[0], first[1], last[1])
    return np.where(x <= first[0], _along(first, outward[0], x), _along(last, outward[1], x))


def _along(end: Singles, handle: Singles, x: Singles) -> Singles:
    length = _length(handle)
    if length[0] == 0:  # Blender gives NaN
        return np.full_like(x, end[1])
    run, rise = handle / length
    if run == 0:
        return np.full_like(x, end[1] + rise * np.float32(_VERTICAL_REACH))
    return end[1] + rise * (x - end[0]) / run
