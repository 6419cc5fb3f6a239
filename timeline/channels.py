"""Finds the F-curves that animate an object, in its action and in its NLA strips."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bpy.types import Camera, FCurve, NlaStrip, Object, Scene

from ..properties.versions import FCurves, fcurves

OWN_PREFIX = "emberline."  # of the data paths of an emitter's properties, and a scene's
TIME_SCALE = f"{OWN_PREFIX}time_scale"


@dataclass(frozen=True)
class Channels:
    curves: FCurves
    strip: NlaStrip | None  # None for the object's own action
    muted: bool


def _in_strips(strips: Iterable[NlaStrip], muted: bool) -> Iterator[Channels]:
    for strip in strips:
        if strip.type == "META":
            yield from _in_strips(strip.strips, muted or strip.mute)
        else:
            yield Channels(fcurves(strip.action, strip), strip, muted or strip.mute)


def channels(owner: Object | Scene | Camera) -> Iterator[Channels]:
    data = owner.animation_data
    if data is None:
        return
    soloing = data.use_nla and any(track.is_solo for track in data.nla_tracks)
    if not data.use_tweak_mode:  # in which the action is a strip's, and is found there
        yield Channels(fcurves(data.action, data), None, soloing)
    for track in data.nla_tracks:
        yield from _in_strips(track.strips, not data.use_nla or (not track.is_solo if soloing else track.mute))


def curves(owner: Object | Scene | Camera) -> list[FCurve]:
    """All that animate it, drivers too."""
    data = owner.animation_data
    return [*(curve for each in channels(owner) for curve in each.curves), *data.drivers] if data else []


def is_played(curve: FCurve) -> bool:
    return curve.is_valid and not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))


def animated_paths(obj: Object) -> set[str]:
    """The data paths of an object that have keys or a driver."""
    return {curve.data_path for curve in curves(obj)}
