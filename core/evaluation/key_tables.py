"""Fills the tables from which the law and the schedule read an effect's varying settings."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..caching import while_in_use, with_first_argument
from ..expressions.packing import Rows
from ..history import flights
from ..history.knots import Knots
from ..history.track import Floats
from ..history.variation import Stretches, Variation
from ..law.inputs import sixteenths
from ..law.key_layout import key_layout
from ..law.layer_inputs import sample_rows
from ..model import settings as kinds
from ..model.curves import CURVE_SAMPLES, Ramp
from ..model.keys import FORCES, LayerKeys, keyed_shape, numbers_of
from ..model.layer import Layer
from ..model.limits import MAX_KEY_ROWS

_MOST_KNOTS = 2**20  # that the law can search


def _check_size(layer: Layer, rows: float) -> None:
    if rows > MAX_KEY_ROWS:
        raise ValueError(f'The keys of "{layer.name}" need {rows:,.0f} rows of values; the limit is {MAX_KEY_ROWS:,}')


@with_first_argument(WeakKeyDictionary())
def _of_knots(knots: Knots) -> dict[str, Rows]:
    start, most = knots.clock.start, (knots.clock.last - knots.clock.first).max()
    if most >= _MOST_KNOTS:
        raise ValueError(f"Its keys change in {most:,} separate pieces; the limit is {_MOST_KNOTS:,}")
    rows = np.column_stack([sixteenths(start) / 16, start % (1 / 16), knots.clock.inverse_length])
    found = {"knots": rows, "most_knots": most, "knot_count": len(knots)}
    return {name: np.asarray(each, np.float32) for name, each in found.items()}


def _with_changes(values: Floats) -> Rows:
    """For each piece and each three numbers: a row of their values at its start, and one of their change."""
    start, end = values.reshape(2, -1, 3)
    return np.stack([start, end - start], axis=1).reshape(-1, 3).astype(np.float32)


def _sample_sets(
    layer: Layer, name: str, values: Floats, is_shown: NDArray[np.bool_]
) -> tuple[Floats, dict[str, Rows]]:
    """The number of the set of samples at the start and at the end of each piece, and the tables of those."""
    pairs, places = np.unique(np.hstack(list(values[:, is_shown])), axis=0, return_inverse=True)
    _check_size(layer, (2 * len(pairs) + 1) * CURVE_SAMPLES)
    numbers = np.zeros((*values.shape[:2], 1))
    numbers[:, is_shown, 0] = 2 * places.ravel(), 2 * places.ravel() + 1
    shapes = [keyed_shape(getattr(layer, name), each) for each in pairs.reshape(-1, values.shape[2]).tolist()]
    shapes.append(shapes[-1])  # the law reads the set after the last, and takes none of it
    tables = {name: np.concatenate([sample_rows(each) for each in shapes])}
    if isinstance(shapes[0], Ramp):
        tables[f"{name} alpha"] = np.concatenate([sample_rows(each, is_alpha=True) for each in shapes])
    return numbers, tables


def _of_forces(layer: Layer, means: Mapping[str, Floats], knots: Knots, longest_life: float) -> dict[str, Rows]:
    def steady(name: str, is_used: bool = True) -> Floats:
        found = means[name] if name in means else np.tile(numbers_of(getattr(layer, name)), (count, 1))
        return found * float(is_used)

    clock, count = knots.clock, len(knots)
    drag, attraction = steady("drag", layer.use_drag), steady("attraction", layer.use_attraction)
    acceleration = steady("gravity") + steady("wind") * drag
    levels = int((clock.at(clock.owner, clock.start + longest_life + 1e-3) - np.arange(count)).max()).bit_length() + 1
    _check_size(layer, levels * count * 2 * flights.MAP_ROWS)
    pieces = clock.end - clock.start, acceleration, drag[:, 0]
    found = {
        "piece_forces": np.hstack([acceleration, drag, attraction, 0 * drag]).reshape(-1, 3).astype(np.float32),
        "flights": flights.table(*pieces, attraction[:, 0], levels),
    }
    is_changed = (np.diff(acceleration[:, 2]) != 0) | (np.diff(drag[:, 0]) != 0)
    if layer.use_ground and (is_changed & (np.diff(clock.owner) == 0)).any():
        found["drops"] = flights.table(*pieces, np.zeros(count), levels) if layer.use_attraction else found["flights"]
    return found


@while_in_use
def layer_keys(
    index: int,
    layer: Layer,
    variations: tuple[Variation, ...],
    knots: Knots,
    shown_from: float,
    life_factor: float,
) -> LayerKeys:
    """No moment before the scene's time `shown_from` is drawn."""
    _check_size(layer, len(knots) * sum(len(each.numbers) for each in variations))
    stretches = Stretches(knots.times, knots.scene.owner, [each.controls for each in knots.variants])
    values = {each.name: each.over(stretches) for each in variations}
    inputs, layout = dict(_of_knots(knots)), key_layout(frozenset(values))
    columns = np.zeros((2, len(knots), layout.rows * 3))
    for name, own in values.items():
        setting = kinds.declared(Layer)[name][0]
        if isinstance(setting, kinds.Palette):
            inputs[name] = _with_changes(own)
        elif name in layout.first:
            if isinstance(setting, kinds.CurveSetting | kinds.RampSetting):
                is_shown = (knots.scene.end > shown_from) | (knots.scene.end == knots.scene.start)
                own, tables = _sample_sets(layer, name, own, is_shown)
                inputs |= tables
            columns[..., layout.first[name] :][..., : own.shape[2]] = own
    inputs["keys"] = _with_changes(columns)
    if any(each.signals(it.controls) for each in variations if each.name in FORCES for it in knots.variants):
        life = values["life"].max() if "life" in values else max(layer.life)
        means = {each.name: each.means(stretches) for each in variations if each.name in FORCES}
        inputs |= _of_forces(layer, means, knots, life * life_factor)
    return LayerKeys(index, values, inputs)
