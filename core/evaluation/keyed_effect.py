"""An effect whose settings vary, made ready for one batch of emitters over a window of time."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..caching import while_in_use, with_first_argument
from ..history.batch import EmitterBatch, RunningTotal
from ..history.knots import Controls, Knots, Variant
from ..history.variation import RATES, Setting, Stretches, Variation, with_values
from ..model.effect import Effect
from ..model.keys import LayerKeys
from ..model.layer import Layer
from ..schedule.query import BatchKeys
from ..schedule.runs import per_unit
from .key_tables import layer_keys

_knots = while_in_use(Knots)


class Window(NamedTuple):
    """In the scene's seconds."""

    first_birth: float
    first_shown: float
    last_shown: float


class KeyedEffect(NamedTuple):
    effect: Effect  # in which each number that varies is the one furthest from zero
    layers: tuple[LayerKeys, ...]
    batch_keys: BatchKeys


@with_first_argument(WeakKeyDictionary())
def _total(
    batch: EmitterBatch, layer: Layer, rate: Variation, controls: Sequence[Controls], period: float | None
) -> tuple[float, RunningTotal]:
    """Over the batch's whole history, since a serial number counts every birth before it."""
    start = batch.scene_track.start
    means = rate.means(Stretches(np.array([start, start + batch.scene_lengths]), batch.pieces.owner, controls))
    measure, ticks = per_unit(layer, means[:, 0], period)
    most = float(ticks.max()) or 1
    return most, batch.weighted_total(measure, ticks / most)


def keyed_effect(
    effect: Effect,
    variations: dict[Setting, Variation],
    batch: EmitterBatch,
    variants: Sequence[Variant],
    window: Window,
    period: float | None,
) -> KeyedEffect:
    """`variants` has one for each emitter. Raises ValueError for what is past a limit."""
    numbers = {each: number for number, each in enumerate(dict.fromkeys(variants))}
    signals = tuple(dict.fromkeys(it for each in variations.values() for it in each.keys))
    knots = _knots(tuple(numbers), signals, (window.first_birth, window.last_shown))
    life_factor, layers, totals, furthest = float(batch.longest_life.max()), [], {}, {}
    for index, layer in enumerate(effect.layers):
        own = tuple(each for (at, _), each in variations.items() if at == index)
        layers.append(keys := layer_keys(index, layer, own, knots, window.first_shown, life_factor))
        if rate := variations.get((index, RATES.get(layer.emission, ""))):
            timing = Layer(emission=layer.emission, duration=layer.duration, loop=layer.loop)
            totals[index] = _total(batch, timing, rate, tuple(each.controls for each in variants), period)
        for name, values in keys.values.items():
            rows = values.reshape(-1, values.shape[2])
            furthest[index, name] = np.take_along_axis(rows, np.abs(rows).argmax(axis=0)[None], 0)[0]
    batch_keys = BatchKeys(knots, np.array([numbers[each] for each in variants]), totals)
    return KeyedEffect(with_values(effect, furthest), tuple(layers), batch_keys)
