"""Turns a layer's rates, bursts and triggers into spans of serial numbers and birth times."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..history.track import Floats
from ..model.layer import strip_segments
from ..model.lineage import Lineage, longest_life
from .query import ScheduleQuery
from .runs import Pulse, pulses, runs
from .spans import Spans, second_begun
from .ticks import BirthTimes, as_spans


def _children_per_parent(lineage: Lineage, generation: int, life_factor: float) -> int:
    layers = lineage.layers
    child, parent = layers[generation], layers[generation + 1]
    if child.emission != "PATH":
        can_hit = parent.use_ground or lineage.meets[generation + 1].colliders
        return child.count if child.emission != "BOUNCE" or can_hit else 0
    lives, delays = longest_life(layers[: generation + 1])
    return math.ceil(child.rate * min(lives * life_factor + delays, max(parent.life) * life_factor)) + (child.rate > 0)


def _thinned_children(lineage: Lineage, life_factor: float, stride: int) -> tuple[tuple[int, ...], int]:
    """Each generation's children per parent, and the stride that is left for the oldest: children are thinned first."""
    counts = []
    for generation, layer in enumerate(lineage.layers[:-1]):
        count = _children_per_parent(lineage, generation, life_factor)
        share = 1 if layer.emission == "PATH" else min(stride, max(count, 1))
        counts.append(-(-count // share))
        stride = -(-stride // share)
    return tuple(counts), stride


def _pulses(lineage: Lineage, query: ScheduleQuery) -> list[Pulse]:
    own, *bursts = pulses(lineage.root, query.period)
    if lineage.keys and (keyed := query.known_keys.totals.get(lineage.keys[-1].index)):
        own = replace(own, per_unit=keyed[0], total=keyed[1])
    return [own, *bursts]


def _keyed_counts(lineage: Lineage, pulse: Pulse) -> Callable[[Spans], Floats] | None:
    """For a burst whose count varies: that count at the first tick of each span."""
    name, number = ("bursts", pulse.salt - 1) if pulse.salt else ("count", 0)
    if pulse.count is None or name not in lineage.varying(-1):
        return None
    return lambda found: np.floor(lineage.keys[-1].at(name, *found.first_knot)[:, number] + 0.5)


def spans(
    lineage: Lineage, query: ScheduleQuery, is_trail: bool = False, stride: int = 1, is_cut: bool = True
) -> Spans:
    """A sub-emitter's spans are those of its oldest ancestor. A `stride` above 1 picks an even subset.

    A ribbon's spans are always cut.
    """
    root, batch, is_ribbon = lineage.root, query.batch, lineage.layer.is_ribbon and not is_trail
    children, root_stride = _thinned_children(lineage, float(batch.longest_life.max()), stride)
    lives, delays = longest_life(lineage.layers)
    oldest = query.now - (lives * batch.longest_life[query.owners] + delays)
    is_exact = lineage.replayed or lineage.is_timed  # rounding must not change a bounce, or the frame of a birth
    if root.is_ordered and not (root.loop or is_exact):  # nor its spawn point, so its span keeps its first tick
        oldest = oldest - root.duration
    times = BirthTimes(second_begun(oldest) if is_exact else oldest, query.until - delays)
    of_pulses = []
    for pulse in _pulses(lineage, query):
        own = runs(lineage, pulse, query, times.oldest, times.newest)
        counts = _keyed_counts(lineage, pulse)
        of_pulses.append(as_spans(pulse, own, query, times, root_stride, is_cut or is_ribbon, counts))
    found = of_pulses[0].followed_by(of_pulses[1:]) if of_pulses[1:] else of_pulses[0]
    if is_exact:
        found = found.by_seconds(times.oldest if is_ribbon else oldest)
    segments = strip_segments(lineage.layer, is_trail)
    found = replace(found, children_per_parent=children, trail_segments=segments, stride=stride)
    return found.chained(root.emission == "DISTANCE", root.rides_emitter) if is_ribbon else found


def stride_for(total: float, budget: float) -> int:
    """A power of two, so that the subset stays the same from one frame to the next."""
    return 1 if total <= budget else 1 << math.ceil(math.log2(total / budget))
