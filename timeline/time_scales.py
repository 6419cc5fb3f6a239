"""Makes each emitter's clock from its time scale and the scene's."""

import math
from collections.abc import Sequence

from bpy.types import Scene

from .. import state
from ..core.history.clock import SCENE_CLOCK, EmitterClock, Steps
from ..core.history.signal import Signal
from ..properties.channels import TIME_SCALE, Animated, animated
from ..properties.groups import read_scene
from .placements import Placement
from .signals import Reader, Request

_clock = state.cached(8192)(EmitterClock.of)


@state.cached(1024)
def _steps(scale: Signal | float) -> Steps:
    return Steps(scale.start, scale.mean).merged() if isinstance(scale, Signal) else Steps.steady(scale)


def of_scene(scene: Scene) -> Animated | float:
    found = (number for *_, number in animated(scene, TIME_SCALE.__eq__))
    return next(found, read_scene(scene).time_scale)


def clocks(
    reader: Reader, placements: Sequence[Placement], until: float
) -> tuple[dict[Placement, EmitterClock], set[Placement]]:
    """Those that are known, good up to a time in seconds, and the placements for which they are not up to date."""
    found, lacking, fps = dict.fromkeys(placements, SCENE_CLOCK), set(), reader.fps
    scenes, last = of_scene(reader.scene), math.floor(until * fps + 1e-3) + 1
    for placement in placements:
        if placement.time_scale == scenes == 1 or not (plays := placement.plays(fps, until)[1]):
            continue
        request, misses = Request(min(math.floor(plays[0] * fps), last - 1), last, is_history=True), reader.misses
        own, shared = (
            reader.get(each, request) if isinstance(each, Animated) else each for each in (placement.time_scale, scenes)
        )
        if own is None or shared is None:
            del found[placement]
        else:
            found[placement] = _clock(_steps(own), _steps(shared), plays[0])
        if reader.misses > misses:
            lacking.add(placement)
    return found, lacking
