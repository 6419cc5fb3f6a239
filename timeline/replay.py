"""Shows a one-shot effect in the viewport at another time than the playhead's, so that it is seen as it is edited."""

import math
import time
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene

from .. import state
from ..core.history.refine import states
from ..core.history.track import Floats, Track
from ..core.schedule.reach import Reach
from ..properties.groups import is_emitter
from ..properties.reading import is_playing
from ..properties.stubs import full_context
from ..properties.typed import emitter_props
from ..state import Until
from . import tracks, watch
from .clock import Clock, current_frame
from .placements import Placement, Seeds, factors
from .playback import Moment, Playing
from .varying import current_effect

_PAUSE_SECONDS = 0.3  # between repeats


@dataclass
class _Replay:
    repeating_since: float | None = None
    emitter: int = 0  # the `session_uid` of one that is held
    frame: float = 0  # for as long as the playhead stays here
    seconds: float = 0  # into its play


_replay = state.record(Until.LOAD, _Replay)


class _Replayed(Placement):
    """It stands where the emitter is now, and plays once from time zero."""

    @cached_property
    def is_still(self) -> bool:
        return True

    @cached_property
    def still_tracks(self) -> tuple[Track, ...]:
        return (Track.still(states(np.array([self.emitter.matrix_world]), np.array([factors(self.emitter)]))),)

    def plays(self, fps: float, now: float) -> tuple[Floats, list[float], Seeds]:
        seeds = super().plays(fps, now)[2][:1]
        return np.zeros(len(seeds)), [0.0] * len(seeds), seeds


def length(emitter: Object) -> float:
    """Of one play, in seconds. Infinity for an endless effect."""
    effect = current_effect(emitter)
    reach = Reach.of(effect, 1 if effect.use_loop else None)
    return reach.emission + reach.delay + reach.life * emitter_props(emitter).life


def hold(emitter: Object, scene: Scene, seconds: float) -> None:
    _replay.emitter, _replay.frame, _replay.seconds = emitter.session_uid, current_frame(scene), seconds


def is_repeating() -> bool:
    return _replay.repeating_since is not None


def current(scene: Scene, active: Object | None) -> tuple[Object, float] | None:
    """The emitter that is replayed, which is only ever the active one, and the seconds into its play."""
    if not (_replay.emitter or is_repeating()):
        return None
    if not (is_emitter(active) and active.session_uid == _replay.emitter and current_frame(scene) == _replay.frame):
        _replay.emitter = 0
    if not is_emitter(active) or is_playing() or math.isinf(seconds := length(active)):
        return None
    if _replay.repeating_since is not None:
        return active, (time.monotonic() - _replay.repeating_since) % (seconds + _PAUSE_SECONDS)
    return (active, _replay.seconds) if _replay.emitter else None


def playing(scene: Scene, shown: list[Placement], active: Object | None, depsgraph: Depsgraph) -> list[Playing]:
    """What a viewport shows of some placements. Drawing code may call it."""
    moments = []
    if replayed := current(scene, active):
        emitter, seconds = replayed
        others = [each for each in shown if each.objects != (emitter,)]
        if len(others) < len(shown):
            frame = seconds / Clock.of(scene).seconds(1)
            own = [_Replayed((emitter,))]
            moments.append(
                Moment(scene, own, frame, tracks.shown, ignores_time_scale=True, ignores_keys=True, meets="STILL")
            )
        shown = others
    found: list[Playing] = []
    for moment in (Moment(scene, shown, current_frame(scene), tracks.shown, edited=active), *moments):
        known, lacking = moment.playing(depsgraph)
        watch.sample_soon(scene, lacking)
        found += known
    return found


def _advance() -> float | None:
    windows = full_context().window_manager.windows
    is_shown = any(current(each.scene, each.view_layer.objects.active) for each in windows)
    if is_shown or not is_repeating():
        watch.redraw_viewports()
    return None if not is_repeating() else Clock.of(windows[0].scene).seconds(1) if is_shown else 0.2


def set_repeating(value: bool) -> None:
    _replay.repeating_since, _replay.emitter = time.monotonic() if value else None, 0
    if not bpy.app.background and not bpy.app.timers.is_registered(_advance):
        bpy.app.timers.register(_advance)


def unregister() -> None:
    if bpy.app.timers.is_registered(_advance):
        bpy.app.timers.unregister(_advance)
