"""Trigger keys: the shots that they fire, and editing them."""

import math
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import FCurve, Keyframe, NlaStrip, Object

from ..core.history.track import Floats
from ..properties.channels import Channels, channels
from ..properties.typed import emitter_props
from ..properties.versions import fcurves

PATH = "emberline.trigger"
SAME_FRAME = 0.01  # keys closer than this are one key to Blender
MAX_SHOTS = 1_000_000


@dataclass(frozen=True)
class Shots:
    frames: Floats  # rising animation frames
    values: Floats
    endless: bool  # whether more follow, past the frame that was asked for


def _curve(each: Channels) -> FCurve | None:
    curve = each.curves.find(PATH) if each.curves else None
    return curve if curve and len(curve.keyframe_points) else None


def _keys(curve: FCurve) -> Floats:
    """Rows of frame and value."""
    keys = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get("co", keys)
    return keys.reshape(-1, 2).astype(np.float64)


def _cycles(curve: FCurve) -> bpy.types.FModifierCycles | None:
    modifier = curve.modifiers[0] if curve.modifiers else None  # Blender keeps Cycles first
    return modifier if isinstance(modifier, bpy.types.FModifierCycles) and not modifier.mute else None


def _cycled(curve: FCurve, begin: float, end: float) -> Floats:
    """The keys, and their repeats under a Cycles modifier from `begin` to `end`."""
    keys, modifier = _keys(curve), _cycles(curve)
    first, last = keys[:, 0].min(), keys[:, 0].max()
    period = last - first
    if modifier is None or period < SAME_FRAME:
        return keys
    if modifier.use_restricted_range:
        begin, end = max(begin, modifier.frame_start), min(end, modifier.frame_end)
    parts = [keys]
    for side, mode, limit, room in (
        (1, modifier.mode_after, modifier.cycles_after, end - last),
        (-1, modifier.mode_before, modifier.cycles_before, first - begin),
    ):
        count = 0 if mode == "NONE" else min(math.ceil(room / period), limit or math.inf, MAX_SHOTS // len(keys))
        cycle = np.arange(1, count + 1)[:, None]
        mirrored = (cycle % 2 == 1) & (mode == "MIRROR")
        frames = np.where(mirrored, first + last - keys[:, 0], keys[:, 0]) + side * cycle * period
        repeats = np.column_stack([frames.ravel(), np.tile(keys[:, 1], len(cycle))])
        parts.append(repeats[(begin <= repeats[:, 0]) & (repeats[:, 0] <= end)])
    return np.concatenate(parts)


def _in_scene_time(keys: Floats, strip: NlaStrip) -> Floats:
    """Where a strip plays keys of its action."""
    first, last = strip.action_frame_start, strip.action_frame_end
    keys = keys[(first - 1e-4 <= keys[:, 0]) & (keys[:, 0] <= last + 1e-4)]
    if strip.use_animated_time and (warp := strip.fcurves.find("strip_time")):
        return _crossings(keys, warp, strip)
    length = last - first or 1
    into = last - keys[:, 0] if strip.use_reverse else keys[:, 0] - first
    repeat = np.arange(min(math.ceil(strip.repeat - 1e-6), MAX_SHOTS // max(len(keys), 1)))[:, None]
    frames = (strip.frame_start + (repeat * length + into) * strip.scale).ravel()
    return np.column_stack([frames, np.tile(keys[:, 1], len(repeat))])[frames <= strip.frame_end + 1e-3]


def _crossings(keys: Floats, warp: FCurve, strip: NlaStrip) -> Floats:
    """Where a strip's animated time passes each key."""
    frames = np.linspace(strip.frame_start, strip.frame_end, 8 * math.ceil(strip.frame_end - strip.frame_start) + 1)
    times = np.array([warp.evaluate(frame) for frame in frames])
    shots = [np.empty((0, 2))]
    for time, value in keys:
        gap = times - time
        step = np.flatnonzero((gap[:-1] != 0) & (gap[:-1] * gap[1:] <= 0))
        hits = frames[step] + np.diff(frames)[step] * gap[step] / (gap[step] - gap[step + 1])
        hits = np.append(hits, frames[:1][gap[:1] == 0])
        shots.append(np.column_stack([hits, np.full(len(hits), value)]))
    return np.concatenate(shots)


def shots(emitter: Object, until: float) -> Shots | None:
    """The emitter's shots, complete at least up to a frame. None if it has no trigger keys; muted keys fire nothing."""
    parts, keyed, endless = [np.empty((0, 2))], False, False
    for each in channels(emitter):
        if (curve := _curve(each)) is None:
            continue
        keyed = True
        if each.muted or curve.mute or (curve.group and curve.group.mute):
            continue
        if each.strip:
            keys = _cycled(curve, each.strip.action_frame_start, each.strip.action_frame_end)
            parts.append(_in_scene_time(keys, each.strip))
        else:
            parts.append(_cycled(curve, emitter_props(emitter).start_frame, until))
            endless |= _cycles(curve) is not None
    if not keyed:
        return None
    keys = np.concatenate(parts)
    keys = keys[np.argsort(keys[:, 0], kind="stable")]
    keys = keys[np.diff(keys[:, 0], prepend=-np.inf) > SAME_FRAME / 2]  # a cycle ends on the next one's first key
    return Shots(keys[:, 0], keys[:, 1], endless)


def _own_curve(emitter: Object) -> FCurve | None:
    """The trigger channel of the action that new keys go to."""
    data = emitter.animation_data
    return _curve(Channels(fcurves(data.action, data), None, False)) if data else None


def _in_action_time(emitter: Object, frame: float) -> float:
    data = emitter.animation_data
    return data.nla_tweak_strip_time_to_scene(frame, invert=True) if data else frame


def find_key(emitter: Object, frame: float) -> Keyframe | None:
    """The key on an animation frame, in the action that is being edited, or None."""
    curve = _own_curve(emitter)
    if curve is None:
        return None
    gaps = np.abs(_keys(curve)[:, 0] - _in_action_time(emitter, frame))
    return curve.keyframe_points[int(gaps.argmin())] if gaps.min() < SAME_FRAME else None


def add(emitter: Object, frame: float) -> None:
    if find_key(emitter, frame):
        return
    if emitter.library or not emitter.keyframe_insert(PATH, frame=frame, group="Emberline"):
        raise ValueError(f'A trigger cannot be keyed on "{emitter.name}": it is linked, or its channel is locked')
    if key := find_key(emitter, frame):
        key.co_ui.y, key.interpolation = 0, "CONSTANT"


def remove(emitter: Object, frame: float) -> None:
    if find_key(emitter, frame):
        emitter.keyframe_delete(PATH, frame=frame)
        emitter.update_tag()


def latest_key(emitter: Object, frame: float) -> Keyframe | None:
    """The key that fired the last shot at or before an animation frame, if it is in the action being edited."""
    fired = shots(emitter, frame)
    earlier = fired.frames[fired.frames < frame + SAME_FRAME] if fired else np.empty(0)
    return find_key(emitter, earlier[-1]) if len(earlier) else None


def reseed(key: Keyframe) -> None:
    key.co_ui.y = round(key.co.y) + 1
