"""Finds where a scene plays effects: its emitters, and each emitter in each collection instance."""

import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, cast

import bpy
import numpy as np
from bpy.types import Collection, NodeTree, Object, Scene, SpaceView3D, ViewLayer
from numpy.typing import NDArray

from .. import state
from ..core.expressions.hashing import combine
from ..core.history.batch import Source
from ..core.history.clock import EmitterClock
from ..core.history.refine import states
from ..core.history.signal import Signal
from ..core.history.track import AT_REST, FACTORS, Floats, Track
from ..core.model.controls import Control
from ..core.model.limits import MAX_SEED
from ..properties import colors, controls
from ..properties.channels import CONTROLS, OWN_PREFIX, TIME_SCALE, Animated, animated, animated_paths
from ..properties.groups import is_effect, is_emitter
from ..properties.stubs import mesh_of, present
from ..properties.typed import ControlValueProps, effect_of, emitter_props, layers_of
from ..state import Until
from . import instancing, triggers
from .transforms import Keyed, can_move, follows_keys

Key = tuple[int, ...]
Chain = tuple[Object, ...]  # the collection instances that an emitter is within, outermost first, and then the emitter
Hiding = Literal["hide_viewport", "hide_render"]
Seeds = NDArray[np.uint32]

CONVERTED = "emberline_converted"  # on an object made by Convert to Object: its emitter's identity

_HORIZON = 1024  # frames of endlessly repeating triggers that are listed at a time


def _hue(recolor: Sequence[float]) -> list[float]:
    """See `LiveControls.recolor`. Black has no hue, so it does as white does."""
    if not recolor[3]:
        return [0, 0, 0]
    rgb = [max(each, 0) for each in colors.to_rec709(tuple(recolor[:3]))]
    return [recolor[3] * (each / max(rgb) if any(rgb) else 1) for each in rgb]


def factors(emitter: Object) -> tuple[float, ...]:
    """The FACTORS columns of an emitter's state."""
    own = emitter_props(emitter)
    at_birth = (*own.tint, own.size, own.speed, own.life, own.rate if own.emitting else 0.0)
    return (*at_birth, own.opacity, own.brightness, *_hue(own.recolor))


def is_plain(emitter: Object) -> bool:
    """Whether it plays its effect once, just as the effect is."""
    is_keyed = any(path.startswith(OWN_PREFIX) for path in animated_paths(emitter))
    is_at_rest = list(factors(emitter)) == AT_REST[FACTORS].tolist() and emitter_props(emitter).time_scale == 1
    return is_at_rest and not is_keyed


def instancer_seed(obj: Object) -> int:
    if obj.is_property_set("emberline") and emitter_props(obj).identity:
        return emitter_props(obj).seed
    return zlib.crc32(obj.name.encode()) & MAX_SEED


def compose(instancers: Sequence[Object], matrices: Sequence[Floats]) -> Floats:
    """An object's world matrices, from (n, 4, 4) world matrices for each collection instance around it and for it."""
    world = matrices[-1]
    for instancer, outer in reversed(list(zip(instancers, matrices[:-1], strict=True))):
        shifted = world.astype(np.float64)
        shifted[:, :3, 3] -= present(instancer.instance_collection).instance_offset[:]
        world = outer @ shifted
    return world


def with_sets(scene: Scene | None) -> list[Scene]:
    """A scene, its background set, and that one's."""
    return [scene, *with_sets(scene.background_set)] if scene else []


def set_layer(scene: Scene) -> ViewLayer:
    """The view layer through which a scene is seen as a background set."""
    return next((each for each in scene.view_layers if each.use), scene.view_layers[0])


class Placement:
    """One emitter as it is placed in a scene. What it caches holds until the next edit.

    Vertex or face instancing makes it play many times over. It then has a track and a source for each instance.
    """

    def __init__(self, chain: Chain, background: Scene | None = None) -> None:
        self._background = background  # the background scene that it comes from, if any
        self.chain = chain
        self.emitter = chain[-1]
        self.tree = effect_of(self.emitter)
        self._instancers = [instancing.instancer_of(obj) for obj in chain]
        self.instancers = tuple(filter(None, self._instancers))  # the meshes that instance any of the chain
        self.objects = chain + self.instancers
        self.key: Key = tuple([obj.session_uid for obj in self.objects])
        self._shots_until = -np.inf
        self._plays: tuple[float, Floats, list[float], Seeds] | None = None
        self._sources: tuple[Sequence[Track], object, list[Source]] | None = None
        self._controls: tuple[tuple[Control, ...], tuple[Animated | float, ...]] = (), ()

    def is_visible(self, view_layer: ViewLayer, viewport: SpaceView3D | None = None) -> bool:
        view_layer = set_layer(self._background) if self._background else view_layer
        instancer = self._instancers[0]
        if instancer and not instancer.visible_get(view_layer=view_layer, viewport=viewport):
            return False
        return self.chain[0].visible_get(view_layer=view_layer, viewport=viewport)

    @cached_property
    def _animated_paths(self) -> set[str]:
        return animated_paths(self.emitter)

    @cached_property
    def keyed(self) -> frozenset[str]:
        """The emitter's properties that change over time, of those that its track holds."""
        paths = self._animated_paths - {triggers.PATH, TIME_SCALE}
        own = (path for path in paths if path.startswith(OWN_PREFIX) and not path.startswith(CONTROLS))
        return frozenset(path.removeprefix(OWN_PREFIX) for path in own)

    @cached_property
    def time_scale(self) -> Animated | float:
        found = list(animated(self.emitter, TIME_SCALE.__eq__)) if TIME_SCALE in self._animated_paths else []
        return found[0][2] if found else emitter_props(self.emitter).time_scale

    def controls(self, declared: tuple[Control, ...]) -> tuple[Animated | float, ...]:
        """Its value for each of its effect's."""
        if self._controls[0] is not declared:
            values: tuple[Animated | float, ...] = controls.values(self.emitter, declared)
            if any(path.startswith(CONTROLS) for path in self._animated_paths):
                found = animated(self.emitter, lambda path: path.startswith(CONTROLS))
                keyed = {cast(ControlValueProps, item).name: number for item, _, number in found}
                values = tuple(keyed.get(each.name, value) for each, value in zip(declared, values, strict=True))
            self._controls = declared, values
        return self._controls[1]

    @cached_property
    def is_driven(self) -> bool:
        data = self.emitter.animation_data
        return data is not None and any(curve.data_path.startswith(OWN_PREFIX) for curve in data.drivers)

    @cached_property
    def is_still(self) -> bool:
        if self.keyed or any(map(can_move, self.chain)):
            return False
        is_plain = not any(each.modifiers or mesh_of(each).shape_keys for each in self.instancers)
        return is_plain and self.instance_count(self.objects) <= instancing.MAX_INSTANCES  # sampling refuses more

    @cached_property
    def follows_keys(self) -> bool:
        """Whether it can be sampled without a depsgraph."""
        return not self.keyed and not self.instancers and all(map(follows_keys, self.chain))

    @cached_property
    def colliders(self) -> Collection | None:
        return emitter_props(self.emitter).colliders

    @cached_property
    def target(self) -> Object | None:
        return emitter_props(self.emitter).target

    def around(self, objects: Sequence[Object]) -> Chain:
        """Those of its collection instances that these are in too, and that so place them as they do the emitter."""
        for depth in range(len(self.chain) - 1, 0, -1):
            if not set(objects).isdisjoint(present(self.chain[depth - 1].instance_collection).all_objects):
                return self.chain[:depth]
        return ()

    @cached_property
    def batch_key(self) -> tuple[object, ...]:
        """Equal for those that can be scheduled together."""
        if len(self.chain) == 1:
            return self.tree, self.colliders, self.target, ()
        placed = [self.target] if self.target else []
        for layer in (each for each in layers_of(self.tree) if each.use_in_place):
            placed += (
                layer.shape_collection.all_objects if layer.shape_collection else filter(None, [layer.shape_object])
            )
        return self.tree, self.colliders, self.target, self.around(placed) if placed else ()

    @cached_property
    def life_factor(self) -> float:
        return emitter_props(self.emitter).life

    @cached_property
    def still_tracks(self) -> tuple[Track, ...]:
        matrices = [Keyed(obj).matrices([])[0] for obj in self.objects]
        return tuple(map(Track.still, self.instance_states(self.objects, matrices)))

    def instance_count(self, objects: Sequence[Object]) -> int:
        """`objects` are this placement's, or evaluated copies of them."""
        return math.prod(map(instancing.count, objects[len(self.chain) :]))

    def instance_states(self, objects: Sequence[Object], matrices: Sequence[Floats]) -> Floats:
        """A row for each instance, from the same and their world matrices."""
        meshes = zip(objects[len(self.chain) :], matrices[len(self.chain) :], strict=True)
        placed = [
            instancing.matrices(*next(meshes), obj, world) if instancer else world[None]
            for instancer, obj, world in zip(self._instancers, objects, matrices, strict=False)
        ]
        if self.instancers:
            picks = np.indices([len(each) for each in placed]).reshape(len(placed), -1)
            placed = [each[pick] for each, pick in zip(placed, picks, strict=True)]
        return states(compose(self.chain[:-1], placed), np.array([factors(objects[len(self.chain) - 1])]))

    def plays(self, fps: float, now: float) -> tuple[Floats, list[float], Seeds]:
        """When plays start, in frames and in seconds, and their seeds. Complete at least up to `now`."""
        if self._plays is None or self._plays[0] != fps or now * fps + 1 > self._shots_until:
            until = now * fps + _HORIZON
            shots = triggers.shots(self.emitter, until)
            self._shots_until = until if shots and shots.endless else np.inf
            own = emitter_props(self.emitter)
            seeds = combine(own.seed, *map(instancer_seed, self.chain[:-1]))
            frames = np.array([float(own.start_frame)]) if shots is None else shots.frames
            if shots is not None:
                # A shot's pattern comes from its own key alone, so editing one key leaves the other shots as they are.
                seeds = combine(seeds, np.rint(frames * 100), np.rint(shots.values))
            self._plays, self._sources = (fps, frames, (frames / fps).tolist(), seeds), None
        return self._plays[1:]

    def sources(
        self, tracks: Sequence[Track], clock: EmitterClock, rates: tuple[Signal, ...], fps: float, now: float
    ) -> list[Source]:
        frames, _, seeds = self.plays(fps, now)
        if self._sources is None or self._sources[0] is not tracks or self._sources[1] != (clock, rates):
            own = [combine(seeds, number) for number in range(len(tracks))] if self.instancers else [seeds]
            made = [Source(track, frames / fps, each, clock, rates) for track, each in zip(tracks, own, strict=True)]
            self._sources = tracks, (clock, rates), made
        return self._sources[2]


def _members(collection: Collection, hidden: Hiding) -> Iterator[Object]:
    if not getattr(collection, hidden):
        # Keyed render visibility is followed frame by frame, by whoever renders.
        keyed = {obj for obj in collection.objects if hidden == "hide_render" and hidden in animated_paths(obj)}
        yield from (obj for obj in collection.objects if obj in keyed or not getattr(obj, hidden))
        for child in collection.children:
            yield from _members(child, hidden)


def _is_converted(emitter: Object, identities: set[str], hidden: Hiding) -> bool:
    """Converting hides an emitter, but keys undo that, and so does reloading its library."""
    return emitter_props(emitter).identity in identities and bool(emitter.library or hidden in animated_paths(emitter))


def _chains(objects: Iterable[Object], hidden: Hiding, inside: dict[Collection, list[Chain]]) -> Iterator[Chain]:
    """`inside` caches each instanced collection's chains."""
    converted = {obj[CONVERTED] for obj in objects if obj.type == "MESH" and CONVERTED in obj}
    for obj in objects:
        if is_emitter(obj) and not (converted and _is_converted(obj, converted, hidden)):
            yield (obj,)
        if obj.instance_type == "COLLECTION" and (collection := obj.instance_collection):
            if collection not in inside:
                inside[collection] = []  # ends a collection that instances itself
                inside[collection] = list(_chains(dict.fromkeys(_members(collection, hidden)), hidden, inside))
            yield from ((obj, *chain) for chain in inside[collection])


def has_effects() -> bool:
    return any(map(is_effect, bpy.data.node_groups))


def chains(objects: Iterable[Object], hidden: Hiding = "hide_viewport") -> list[Chain]:
    """`hidden` is the property that leaves something out of an instanced collection."""
    return list(_chains(objects, hidden, {})) if has_effects() else []


def chains_with_sets(scene: Scene, hidden: Hiding = "hide_viewport") -> dict[Chain, Scene | None]:
    """Each with the background set that it comes from, or None."""
    found: dict[Chain, Scene | None] = {}
    for each in with_sets(scene):
        found |= {
            chain: each if each != scene else None for chain in chains(each.objects, hidden) if chain not in found
        }
    return found


# With how many objects the file had: Blender reports none that a frame handler adds or deletes.
_found: dict[int, tuple[list[Placement], int]] = state.container(Until.EDIT, {})


def in_scene(scene: Scene) -> list[Placement]:
    count = len(bpy.data.objects)
    if scene.session_uid not in _found or _found[scene.session_uid][1] != count:
        _found[scene.session_uid] = [Placement(*each) for each in chains_with_sets(scene).items()], count
    return _found[scene.session_uid][0]


def by_effect(found: Iterable[Placement]) -> dict[NodeTree, list[Placement]]:
    groups: dict[NodeTree, list[Placement]] = {}
    for placement in found:
        groups.setdefault(placement.tree, []).append(placement)
    return groups


def in_batches(found: Iterable[Placement]) -> list[list[Placement]]:
    """Those that can be scheduled together."""
    groups: dict[tuple[object, ...], list[Placement]] = {}
    for placement in found:
        groups.setdefault(placement.batch_key, []).append(placement)
    return list(groups.values())


def known(scene: Scene) -> list[Placement]:
    """Those that have been found since the last edit."""
    return _found.get(scene.session_uid, ([],))[0]


def any_known() -> bool:
    return bool(_found)


def visible(scene: Scene, view_layer: ViewLayer, viewport: SpaceView3D | None = None) -> list[Placement]:
    return [each for each in in_scene(scene) if each.is_visible(view_layer, viewport)]
