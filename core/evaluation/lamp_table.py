"""Lamps as rows of floats, and the choice of those that matter most to some particles."""

import math
from dataclasses import fields

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..expressions.expr import Input, Kind
from ..expressions.interval import Interval
from ..expressions.packing import Layout
from ..history.track import Floats
from ..law import styles
from ..law.lighting import LAMP_KINDS, Lamp, LampKind

_INPUTS = {
    each.name: Input(f"lamp {each.name}", Kind.FLOAT if each.type is styles.Float else Kind.VECTOR)
    for each in fields(Lamp)
}
ANY_LAMP = Lamp(**{name: each.expr for name, each in _INPUTS.items()})
LAMP = Layout(_INPUTS.values())


def _columns(given: Input) -> int | slice:
    row, column = LAMP.places(given)[0]
    start = row * LAMP.width + column
    return start if given.kind is Kind.FLOAT else slice(start, start + 3)


COLUMN = Lamp(**{name: _columns(each) for name, each in _INPUTS.items()})

_MOST_BOXES = 64


def rows(count: int, kind: LampKind, **values: ArrayLike) -> Floats:
    """`values` are fields of `Lamp`, for each lamp or for all. The others are zero."""
    table = np.zeros((count, LAMP.rows * LAMP.width))
    table[:, COLUMN.kind] = LAMP_KINDS.index(kind)
    for name, value in values.items():
        table[:, getattr(COLUMN, name)] = value
    return table


def _mean_strengths(table: Floats, boxes: Interval) -> Floats:
    """A rough mean of each lamp's irradiance over each box, for each unit of its power. Its shape is (boxes, lamps)."""
    is_sun, is_point, is_spot, is_area = (table[:, COLUMN.kind] == number for number in range(len(LAMP_KINDS)))
    offsets = boxes.middle[:, None] - table[:, COLUMN.position]
    distance = np.maximum(np.linalg.norm(offsets, axis=2), 1e-6)
    reach = np.linalg.norm(boxes.half, axis=1)[:, None] + table[:, COLUMN.radius] + 1e-6
    reach += is_area * np.linalg.norm(table[:, COLUMN.x_axis] + table[:, COLUMN.y_axis], axis=1)

    directions = table[:, COLUMN.direction]
    cosine = (offsets * directions).sum(axis=2) / (distance * np.maximum(np.linalg.norm(directions, axis=1), 1e-30))
    spanned = np.where(reach < distance, np.arcsin(np.minimum(reach / distance, 1)), math.pi)
    cone = np.where(is_point, math.pi, np.maximum(table[:, COLUMN.cone], 1e-3))
    overlap = np.clip((cone + spanned - np.arccos(cosine.clip(-1, 1))) / (2 * np.minimum(cone, spanned)), 0, 1)
    in_cone = np.where(is_point, 1, overlap * np.minimum((1 - np.cos(cone)) / (1 - np.cos(spanned) + 1e-30), 1))
    # A spot's cone masks its light, and an area lamp's gathers it.
    solid_angle = np.where(is_point | is_spot, 4 * math.pi, math.tau * (1 - np.cos(cone)))
    return np.where(is_sun, 1, in_cone / (solid_angle * (distance**2 + reach**2 / 9)))


def strongest(table: Floats, boxes: Interval, most: int) -> tuple[NDArray[np.intp], Floats]:
    """The rows of the lamps that matter most in the boxes, and the radiance of a world that stands in for the rest."""
    strengths, power = _mean_strengths(table, boxes[:: -(-len(boxes.low) // _MOST_BOXES)]), table[:, COLUMN.power]
    brightness = strengths * np.abs(power).sum(axis=1)
    # Shares, so that particles beside a dim lamp keep it when others stand in a glare.
    shares = brightness / np.maximum(brightness.sum(axis=1, keepdims=True), 1e-30)
    order = np.argsort(-shares.mean(axis=0), kind="stable")
    kept, rest = order[:most], order[most:]
    # Over all the ways that it can face, a surface takes a quarter of the irradiance.
    return kept[brightness[:, kept].any(axis=0)], np.median(strengths[:, rest] @ power[rest], axis=0) / (4 * math.pi)
