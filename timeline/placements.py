"""Finds where a scene plays effects: its emitters, and each emitter in each collection instance."""

import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ..core.cast import Source
from ..core.hashing import combine
from ..core.limits import MAX_SEED
from ..core.refine import states
from ..core.track import Floats, Track
from ..properties.groups import is_effect, is_emitter
from . import triggers
from .channels import OWN_PREFIX, animated_paths
from .transforms import Keyed, can_move, follows_keys

Key = tuple[int, ...]

_HORIZON = 1024  # frames of endlessly repeating triggers that are listed at a time


def factors(emitter: Any) -> tuple[float, ...]:
    """The FACTORS columns of an emitter's state."""
    own = emitter.emberline
    return (*own.tint, own.size, own.speed, own.life, own.rate * own.emitting)


def is_plain(emitter: Any) -> bool:
    """Whether it plays its effect once, just as the effect is."""
    return set(factors(emitter)) == {1} and not any(path.startswith(OWN_PREFIX) for path in animated_paths(emitter))


def instancer_seed(obj: Any) -> int:
    if obj.is_property_set("emberline") and obj.emberline.identity:
        return obj.emberline.seed
    return zlib.crc32(obj.name.encode()) & MAX_SEED


class Placement:
    """One emitter as it is placed in a scene. What it remembers holds until the next edit."""

    def __init__(self, chain: tuple[Any, ...], background: Any = None) -> None:
        self._background = background  # the background scene that it comes from, if any
        self.chain = chain  # the instancers that it is within, outermost first, and then the emitter
        self.emitter = chain[-1]
        self.tree = self.emitter.emberline.effect
        self.key: Key = tuple(obj.session_uid for obj in chain)
        self._shots_until = -np.inf
        self._plays: tuple[float, Floats, list[float], Any] | None = None
        self._source: Source | None = None

    def is_visible(self, view_layer: Any, viewport: Any = None) -> bool:
        if self._background:
            view_layer = next(
                (each for each in self._background.view_layers if each.use), self._background.view_layers[0]
            )
        return self.chain[0].visible_get(view_layer=view_layer, viewport=viewport)

    @cached_property
    def keyed(self) -> frozenset[str]:
        """The emitter's properties that change over time, the trigger apart."""
        paths = animated_paths(self.emitter) - {triggers.PATH}
        return frozenset(path.removeprefix(OWN_PREFIX) for path in paths if path.startswith(OWN_PREFIX))

    @cached_property
    def is_driven(self) -> bool:
        data = self.emitter.animation_data
        return bool(data) and any(curve.data_path.startswith(OWN_PREFIX) for curve in data.drivers)

    @cached_property
    def is_still(self) -> bool:
        return not self.keyed and not any(map(can_move, self.chain))

    @cached_property
    def follows_keys(self) -> bool:
        """Whether it can be sampled without a depsgraph."""
        return not self.keyed and all(map(follows_keys, self.chain))

    @cached_property
    def life_factor(self) -> float:
        return self.emitter.emberline.life

    @cached_property
    def still_track(self) -> Track:
        matrices = [Keyed(obj).matrices([]) for obj in self.chain]
        return Track.still(states(self.compose(matrices), np.array([factors(self.emitter)])))

    def compose(self, matrices: list[Floats]) -> Floats:
        """The emitter's world matrices, from (n, 4, 4) world matrices for each object of the chain."""
        world = matrices[-1]
        for instancer, outer in reversed(list(zip(self.chain[:-1], matrices[:-1], strict=True))):
            shifted = world.astype(np.float64)
            shifted[:, :3, 3] -= instancer.instance_collection.instance_offset
            world = outer @ shifted
        return world

    def plays(self, fps: float, now: float) -> tuple[Floats, list[float], Any]:
        """When plays start, in frames and in seconds, and their seeds. Complete at least up to `now`."""
        if self._plays is None or self._plays[0] != fps or now * fps + 1 > self._shots_until:
            until = now * fps + _HORIZON
            shots = triggers.shots(self.emitter, until)
            self._shots_until = until if shots and shots.endless else np.inf
            own = self.emitter.emberline
            seeds = combine(own.seed, *map(instancer_seed, self.chain[:-1]))
            frames = np.array([float(own.start_frame)]) if shots is None else shots.frames
            if shots is not None:
                # A shot's pattern comes from its own key alone, so editing one key leaves the other shots as they are.
                seeds = combine(seeds, np.rint(frames * 100), np.rint(shots.values))
            self._plays, self._source = (fps, frames, (frames / fps).tolist(), seeds), None
        return self._plays[1:]

    def source(self, track: Track, fps: float, now: float) -> Source:
        frames, _, seeds = self.plays(fps, now)
        if self._source is None or self._source.track is not track:
            self._source = Source(track, frames / fps, seeds)
        return self._source


def _members(collection: Any, hidden: str) -> Iterator[Any]:
    if not getattr(collection, hidden):
        # Keyed render visibility is followed frame by frame, by whoever renders.
        keyed = {obj for obj in collection.objects if hidden == "hide_render" and hidden in animated_paths(obj)}
        yield from (obj for obj in collection.objects if obj in keyed or not getattr(obj, hidden))
        for child in collection.children:
            yield from _members(child, hidden)


def _chains(objects: Any, hidden: str, inside: dict[Any, list[tuple[Any, ...]]]) -> Iterator[tuple[Any, ...]]:
    """`inside` remembers each instanced collection's chains."""
    for obj in objects:
        if is_emitter(obj):
            yield (obj,)
        if obj.instance_type == "COLLECTION" and (collection := obj.instance_collection):
            if collection not in inside:
                inside[collection] = []  # ends a collection that instances itself
                inside[collection] = list(_chains(dict.fromkeys(_members(collection, hidden)), hidden, inside))
            yield from ((obj, *chain) for chain in inside[collection])


def has_effects() -> bool:
    return any(map(is_effect, bpy.data.node_groups))


def chains(objects: Any, hidden: str = "hide_viewport") -> list[tuple[Any, ...]]:
    """`hidden` is the property that leaves something out of an instanced collection."""
    return list(_chains(objects, hidden, {})) if has_effects() else []


_found: dict[int, list[Placement]] = {}


def in_scene(scene: Any) -> list[Placement]:
    if scene.session_uid not in _found:
        found, other = dict.fromkeys(chains(scene.objects)), scene
        while other := other.background_set:
            found |= {chain: other for chain in chains(other.objects) if chain not in found}
        _found[scene.session_uid] = [Placement(*each) for each in found.items()]
    return _found[scene.session_uid]


def any_known() -> bool:
    return bool(_found)


def visible(scene: Any, view_layer: Any, viewport: Any = None) -> list[Placement]:
    return [each for each in in_scene(scene) if each.is_visible(view_layer, viewport)]


def forget() -> None:
    _found.clear()
