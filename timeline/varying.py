"""An effect as some emitters play it, with the settings that its keys and their controls make vary."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from bpy.types import NodeTree, Object

from .. import state
from ..core.evaluation.keyed_effect import Window
from ..core.history.clock import SCENE_CLOCK, EmitterClock
from ..core.history.knots import Controls, Variant
from ..core.history.signal import Signal, Varying, weighted_sum
from ..core.history.variation import (
    RATES,
    Keys,
    Setting,
    Variation,
    controlled_by,
    under_controls,
    variation,
    with_values,
)
from ..core.model.effect import Effect
from ..core.model.keys import Place
from ..core.model.working_space import WorkingSpace
from ..core.schedule.reach import Reach
from ..properties import controls
from ..properties.channels import Animated
from ..properties.reading import played_effect
from ..properties.typed import effect_of
from .layer_keys import KeyedPlaces, color_of
from .placements import Placement
from .signals import Reader, Request

_WINDOW = 32  # frames: tables are made for whole multiples, so that playback seldom makes new ones


def current_effect(emitter: Object) -> Effect:
    """With the values that its settings have at the current frame."""
    effect = played_effect(effect_of(emitter))
    return under_controls(effect, controls.values(emitter, effect.controls))


def unkeyed_edits(numbers: Collection[Animated | float], frame: float) -> dict[Animated, float]:
    """Those that have been set to other values than their keys give."""
    curves = ((each, each.curve()) for each in numbers if isinstance(each, Animated) and not each.needs_sampling)
    keyed = {each: min(max(curve.evaluate(frame), each.low), each.high) for each, curve in curves if curve}
    return {
        each: each.value() for each in keyed if not math.isclose(each.value(), keyed[each], rel_tol=1e-4, abs_tol=1e-5)
    }


@state.cached(256)
def _in_rec709(color: tuple[Varying, ...], space: WorkingSpace) -> list[Varying]:
    return [weighted_sum(color, row) for row in space.to_rec709]


@state.cached(64)
def _variations(effect: Effect, keys: Keys, settings: frozenset[Setting]) -> dict[Setting, Variation]:
    return {each: variation(effect, keys, each) for each in sorted(settings)}


_controlled_by = state.cached(256)(controlled_by)
_greatest = state.cached(256)(Variation.greatest)


@state.cached(256)
def _longest_lived(effect: Effect, lives: tuple[tuple[int, Variation], ...], variants: tuple[Controls, ...]) -> Effect:
    return with_values(effect, {(layer, "life"): [_greatest(each, variants)] * 2 for layer, each in lives})


class Resolved(NamedTuple):
    """Signals in place of animated numbers."""

    variations: dict[Setting, Variation]
    controls: dict[Placement, Controls]


class Varied(NamedTuple):
    """All that `keyed_effect` needs but the batch."""

    variations: dict[Setting, Variation]
    variants: dict[Placement, Variant]
    rates: dict[Placement, tuple[Signal, ...]]
    window: Window


class PlayedEffect:
    """For one stretch of time. Without `places`, keys are left aside and every value is as it is now."""

    def __init__(
        self,
        tree: NodeTree,
        placements: Sequence[Placement],
        places: KeyedPlaces | None,
        adapt: Callable[[Effect], Effect] = lambda effect: effect,
    ) -> None:
        self.tree, self.placements, self._places = tree, placements, places or {}
        self.authored = effect = adapt(played_effect(tree, self._places))
        self._controls = {
            each: controls.values(each.emitter, effect.controls) if places is None else each.controls(effect.controls)
            for each in placements
        }
        columns = [set(column) for column in zip(*set(self._controls.values()), strict=True)]
        steady = [
            value if isinstance(value := next(iter(each)), float) and len(each) == 1 else None for each in columns
        ]
        differing = [number for number, value in enumerate(steady) if value is None]
        self.varying = frozenset(
            {(each.layer, each.setting) for each in self._places} | _controlled_by(effect, tuple(differing))
        )
        self.effect = under_controls(effect, tuple(each or 0.0 for each in steady), self.varying) if steady else effect
        self._edits: Mapping[Animated, float] = {}

    def numbers(self) -> list[Animated]:
        """Those of its layers and of its emitters' controls."""
        every = (*self._places.values(), *(it for each in set(self._controls.values()) for it in each))
        return [each for each in every if isinstance(each, Animated)]

    def show_edits(self, emitter: Object, frame: float) -> None:
        """What has been changed on an emitter or its effect then shows, though it has not been keyed yet."""
        if self.varying and any(each.emitter == emitter for each in self.placements):
            self._edits = unkeyed_edits([each for each in self.numbers() if each.owner in (emitter, self.tree)], frame)

    def _of_history(self, *names: str) -> frozenset[Setting]:
        """Those that a particle's serial number, or its being alive, can depend on from long ago."""
        layers = self.effect.layers
        return frozenset(
            (layer, name) for layer, name in self.varying if name in (*names, RATES.get(layers[layer].emission))
        )

    def _resolved(self, reader: Reader, requests: Mapping[Setting, Request]) -> Resolved | None:
        """Of these settings alone."""

        def get(number: Animated | float, request: Request | None) -> Varying | None:
            if not isinstance(number, Animated):
                return number
            return self._edits[number] if number in self._edits else reader.get(number, request) if request else 0.0

        asked = [
            min((requests[at] for link in each.links if (at := (link.layer, link.setting)) in requests), default=None)
            for each in self.effect.controls
        ]
        own = {each: tuple(map(get, each, asked)) for each in set(self._controls.values())}
        keys = {place: get(each, requests[at]) for place, each in self._places.items() if (at := place[:2]) in requests}
        if None in keys.values() or any(None in each for each in own.values()):
            return None
        known, of_emitters = cast("dict[Place, Varying]", keys), cast("dict[object, Controls]", own)
        if space := self.effect.working_space:
            for color in {tuple(color_of(place)) for place in known} - {()}:
                known |= zip(color, _in_rec709(tuple(known[each] for each in color), space), strict=True)
        variations = _variations(self.effect, tuple(known.items()), frozenset(requests))
        return Resolved(variations, {each: of_emitters[values] for each, values in self._controls.items()})

    def _history(self, fps: float, until: float, before: float) -> Request:
        """From some seconds before the first play."""
        last = _WINDOW * (math.floor(until * fps + 1e-3) // _WINDOW + 1)
        first = min((plays[0] for each in self.placements if (plays := each.plays(fps, until)[1])), default=math.inf)
        return Request(math.floor(min((first - before) * fps, last - 1)), last, True, self.placements[0].emitter)

    def _reach(self, found: Resolved, period: float | None) -> Reach:
        variants = tuple(set(found.controls.values()))
        lives = tuple((layer, each) for (layer, name), each in found.variations.items() if name == "life")
        changing = (name for (_, name), each in found.variations.items() if any(map(each.signals, variants)))
        keyed = frozenset("life" if name == "life" else "rate" for name in changing)
        return replace(Reach.of(_longest_lived(self.effect, lives, variants), period), keyed=keyed)

    def reach(self, reader: Reader, until: float, period: float | None) -> Reach | None:
        """None while something has yet to be sampled."""
        if not (settings := self._of_history("life")):
            return Reach.of(self.effect, period)
        found = self._resolved(reader, dict.fromkeys(settings, self._history(reader.fps, until, 0)))
        return found and self._reach(found, period)

    def varied(
        self,
        reader: Reader,
        clocks: Mapping[Placement, EmitterClock],
        reach: Reach,
        life_factor: float,
        times: tuple[float, float],
    ) -> Varied | None:
        """For the placements that have these clocks. None while something has yet to be sampled."""
        fps, (now, until), of_history = reader.fps, times, self._of_history("life")
        warm_up = reach.prewarmed_life * life_factor + reach.prewarmed_loop
        cycles = max((self.effect.layers[at].duration for at, name in self.varying if name == "rate_curve"), default=0)
        history = self._history(fps, until, warm_up + cycles)
        if warm_up and "life" in reach.keyed:  # a life from before the first play may be the longest
            found = self._resolved(reader, dict.fromkeys(of_history, history))
            reach = self._reach(found, None) if found else reach
        past = reach.life * life_factor + reach.delay + cycles + 1e-3
        oldest = min(min(each.first_time(float(each.read(now)) - past) for each in set(clocks.values())), now)
        first, shown = (_WINDOW * math.floor(each / _WINDOW) for each in (max(oldest * fps, history.first), now * fps))
        recent = history._replace(first=first, is_history=False)
        found = self._resolved(reader, {each: history if each in of_history else recent for each in self.varying})
        if found is None:
            return None
        distinct = set(found.controls.values())
        is_timed = any(each.signals(it) for each in found.variations.values() for it in distinct)
        variants = {each: Variant(clocks[each] if is_timed else SCENE_CLOCK, found.controls[each]) for each in clocks}
        integrated = [found.variations[each] for each in sorted(self._of_history())]
        rates = {own: tuple(it for each in integrated for it in each.signals(own)) for own in distinct}
        window = Window(first / fps, shown / fps, history.last / fps) if is_timed else Window(0, 0, 0)
        return Varied(found.variations, variants, {each: rates[found.controls[each]] for each in clocks}, window)
