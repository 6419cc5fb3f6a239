"""Finds the F-curves that animate a datablock, in its action and in its NLA strips."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from bpy.types import ID, Camera, FCurve, NlaStrip, NodeTree, Object, Scene, bpy_struct

from .stubs import resolved
from .versions import FCurves, fcurves

OWN_PREFIX = "emberline."  # of the data paths of an emitter's properties, and a scene's
TIME_SCALE = f"{OWN_PREFIX}time_scale"
CONTROLS = f"{OWN_PREFIX}controls"
FIELD_PREFIX = "field."  # of a force field's settings

Owner = Object | Scene | Camera | NodeTree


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


def channels(owner: Owner) -> Iterator[Channels]:
    data = owner.animation_data
    if data is None:
        return
    soloing = data.use_nla and any(track.is_solo for track in data.nla_tracks)
    if not data.use_tweak_mode:  # in which the action is a strip's, and is found there
        yield Channels(fcurves(data.action, data), None, soloing)
    for track in data.nla_tracks:
        yield from _in_strips(track.strips, not data.use_nla or (not track.is_solo if soloing else track.mute))


def curves(owner: Owner) -> list[FCurve]:
    """All that animate it, drivers too."""
    data = owner.animation_data
    return [*(curve for each in channels(owner) for curve in each.curves), *data.drivers] if data else []


def is_played(curve: FCurve) -> bool:
    return curve.is_valid and not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))


def animated_paths(obj: Object) -> set[str]:
    """The data paths of an object that have keys or a driver."""
    return {curve.data_path for curve in curves(obj)}


@dataclass(frozen=True)
class Animated:
    """One number that has keys or a driver. It holds no F-curve, which a script could free."""

    key: tuple[int, str, int]  # its owner's `session_uid`, its data path and its index
    owner: Owner = field(compare=False)
    label: str = field(compare=False)
    low: float = field(compare=False)
    high: float = field(compare=False)
    needs_sampling: bool = field(compare=False)  # a driver or the NLA has a part in it

    def curve(self) -> FCurve | None:
        data = self.owner.animation_data
        own = fcurves(data.action, data) if data else ()
        return None if isinstance(own, tuple) else own.find(self.key[1], index=self.key[2])

    def value(self, owner: ID | None = None) -> float:
        """As it is set now, on its owner or on an evaluated copy."""
        found = resolved(owner or self.owner, self.key[1])
        return found if isinstance(found, int | float) else cast("Sequence[float]", found)[self.key[2]]


def animated(owner: Owner, is_wanted: Callable[[str], bool]) -> Iterator[tuple[bpy_struct, str, Animated]]:
    """The numbers whose data paths are wanted, each with what holds it and its property's name."""
    played = [each for each in curves(owner) if is_wanted(each.data_path) and (each.driver or is_played(each))]
    if not played:
        return
    data = owner.animation_data
    sampled = [*(data.drivers if data else ()), *(it for each in channels(owner) if each.strip for it in each.curves)]
    sampled_places = {(curve.data_path, curve.array_index) for curve in sampled}
    is_blended = bool(data and (data.action_influence != 1 or data.action_blend_type != "REPLACE" or data.nla_tracks))
    for path, index in dict.fromkeys((each.data_path, each.array_index) for each in played):
        holder, _, name = path.rpartition(".")
        try:
            struct = cast(bpy_struct, resolved(owner, holder))
        except ValueError:  # a curve whose property is gone
            continue
        own = struct.bl_rna.properties.get(name)
        if own and own.is_animatable and own.type in ("FLOAT", "INT") and index < max(own.array_length, 1):
            needs_sampling = is_blended or (path, index) in sampled_places
            yield (
                struct,
                name,
                Animated((owner.session_uid, path, index), owner, own.name, own.hard_min, own.hard_max, needs_sampling),
            )
