"""Gathers what plays in a scene at one frame: each effect with the batch of its emitters."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, overload

import numpy as np
from bpy.types import ID, Depsgraph, Image, Material, NodeTree, Object, Scene, ViewLayer

from ..core.evaluation.drawables import Drawable, drawables
from ..core.history.batch import EmitterBatch, Source
from ..core.history.clock import SCENE_CLOCK, EmitterClock
from ..core.history.track import FACTORS, LIVE, Track
from ..core.model.effect import Effect
from ..core.schedule.query import ScheduleQuery
from ..core.schedule.reach import Reach
from ..properties.assets import shape_objects
from ..properties.effects import read_effect
from ..properties.stubs import full_context, present
from ..properties.typed import layers_of
from .clock import Clock
from .placements import Placement, factors
from .shapes import Shape
from .tracks import Tracks, Wanted


@dataclass(frozen=True)
class Playing:
    """One effect at one time: what it draws, and the emitters that play it."""

    tree: NodeTree
    drawables: list[Drawable]
    query: ScheduleQuery
    placements: list[Placement]  # one for each emitter of the batch

    if TYPE_CHECKING:  # `typing` holds overloads for good, and with them bpy, so the 4.5 module would hang at exit

        @overload
        def datablock(self, drawable: Drawable, setting: Literal["texture"]) -> Image | None: ...
        @overload
        def datablock(self, drawable: Drawable, setting: Literal["mesh"]) -> Object | None: ...
        @overload
        def datablock(self, drawable: Drawable, setting: Literal["material"]) -> Material | None: ...

    def datablock(self, drawable: Drawable, setting: str) -> ID | None:
        """The image, object or material that one of a drawable's settings names."""
        return getattr(layers_of(self.tree)[drawable.index], setting)


def _batch(tracks: Tracks, tree: NodeTree, members: Mapping[Placement, list[Source]]) -> EmitterBatch:
    recent, sources = tracks.batches.setdefault(tree.session_uid, {}), [it for each in members.values() for it in each]
    key, signature = tuple([placement.key for placement in members]), [source.key for source in sources]
    cached = recent.pop(key, None)
    recent[key] = cached if cached and cached[0] == signature else ([*signature], EmitterBatch(sources))
    if len(recent) > 3:
        del recent[next(iter(recent))]
    return recent[key][1]


def _as_set(tracks: tuple[Track, ...], placement: Placement, time: float) -> tuple[Track, ...]:
    wanted = np.array(factors(placement.emitter)[LIVE.start - FACTORS.start :])
    if np.allclose(tracks[0].at(time)[LIVE], wanted, rtol=0.01, atol=0.005):
        return tracks
    return tuple(each.with_live_controls(wanted) for each in tracks)


class _Entry(NamedTuple):
    tree: NodeTree
    effect: Effect
    reach: Reach
    placements: list[Placement]
    shapes: dict[str, Shape]


class Moment:
    """Some emitters of a scene at one scene frame, or over the frames from there to `last_frame`."""

    def __init__(
        self,
        scene: Scene,
        placements: Sequence[Placement],
        frame: float,
        tracks: Tracks,
        last_frame: float | None = None,
        adapt: Callable[[Effect], Effect] = lambda effect: effect,
        ignores_time_scale: bool = False,
    ) -> None:
        self._ignores_time_scale = ignores_time_scale
        self._scene, self._tracks, self._clock = scene, tracks, Clock.of(scene)
        self._times = self._clock.seconds(frame), self._clock.seconds(frame if last_frame is None else last_frame)
        by_tree: dict[NodeTree, list[Placement]] = {}
        for placement in placements:
            by_tree.setdefault(placement.tree, []).append(placement)
        self._effects: list[_Entry] = []
        for tree, members in by_tree.items():
            effect = adapt(read_effect(tree, is_whole=False))
            reach = Reach.of(effect, self._clock.period(effect))
            self._effects.append(_Entry(tree, effect, reach, members, shape_objects(tree, effect, is_whole=False)))

    def _clocks(self, members: Sequence[Placement]) -> tuple[dict[Placement, EmitterClock], set[Placement]]:
        if self._ignores_time_scale:
            return dict.fromkeys(members, SCENE_CLOCK), set()
        return self._tracks.time_scales.clocks(self._scene, members, self._clock.fps, self._times[1])

    def _sample(self, entries: Sequence[_Entry], view_layer: ViewLayer | None) -> None:
        reaches = {each: entry.reach for entry in entries for each in entry.placements}
        if not self._ignores_time_scale:
            self._tracks.time_scales.update(self._scene, list(reaches), self._clock.fps, self._times[1])
        clocks, _ = self._clocks([each for each in reaches if not each.is_still])
        wanted = [Wanted(each, reaches[each], clock) for each, clock in clocks.items()]
        self._tracks.update(self._scene, wanted, self._clock.fps, self._times)
        shapes = [shape for entry in entries for shape in entry.shapes.values()]
        self._tracks.shapes.update(self._scene, view_layer or full_context().view_layer, shapes)

    def sample(self, view_layer: ViewLayer | None = None) -> "Moment":
        """Brings the tracks and shapes up to date. This writes Blender data, so it must not be called while drawing."""
        self._sample(self._effects, view_layer)
        return self

    def sample_each(self, view_layer: ViewLayer | None = None) -> dict[NodeTree, str]:
        """The same, but one effect's failure leaves the others whole. Returns the causes."""
        if len(self._effects) > 1:
            with suppress(ValueError):  # together is quicker
                self.sample(view_layer)
                return {}
        failures = {}
        for entry in self._effects:
            try:
                self._sample([entry], view_layer)
            except ValueError as error:
                failures[entry.tree] = str(error)
        return failures

    def playing(self, depsgraph: Depsgraph, edited: Object | None = None) -> tuple[list[Playing], list[Placement]]:
        """What plays, going by what is cached, and the placements whose tracks or shapes are not up to date.

        The live controls of `edited` show as they are set, even where that has not been keyed yet.
        """
        found, lacking = [], []
        fps, (now, until), shapes = self._clock.fps, self._times, self._tracks.shapes
        clocks, lack_clocks = self._clocks([each for entry in self._effects for each in entry.placements])
        for tree, effect, reach, members, used in self._effects:
            sources = {}
            lacks_shapes = bool(used and shapes.lacking(self._scene, present(depsgraph.view_layer), used.values()))
            for placement in members:
                tracks, is_current = (), False
                if clock := clocks.get(placement):
                    tracks, is_current = self._tracks.get(
                        self._scene, Wanted(placement, reach, clock), fps, self._times
                    )
                if tracks and placement.keyed and placement.emitter == edited:
                    tracks = _as_set(tracks, placement, now)
                if tracks and clock:
                    sources[placement] = placement.sources(tracks, clock, fps, until)
                if lacks_shapes or not is_current or placement in lack_clocks:
                    lacking.append(placement)
            if sources:
                batch, period = _batch(self._tracks, tree, sources), self._clock.period(effect)
                query = ScheduleQuery(batch, now, period, until - now, effect.use_restart)
                meshes = {name: shapes.get(depsgraph, shape) for name, shape in used.items()}
                owners = [placement for placement, each in sources.items() for _ in each]
                found.append(Playing(tree, drawables(effect, meshes), query, owners))
        return found, lacking
