"""Gathers what plays in a scene at one frame: each effect with the batch of its emitters."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, overload

import numpy as np
from bpy.types import ID, Depsgraph, Image, Material, NodeTree, Object, Scene, ViewLayer

from .. import state
from ..core.environment.environment import Environment
from ..core.evaluation.drawables import Drawable, drawables, refusals, used_objects
from ..core.evaluation.keyed_effect import keyed_effect
from ..core.history.batch import EmitterBatch
from ..core.history.clock import SCENE_CLOCK, EmitterClock
from ..core.history.track import FACTORS, LIVE, Track
from ..core.law.styles import Picture
from ..core.model.assets import Mesh
from ..core.model.effect import Effect
from ..core.model.keys import LayerKeys
from ..core.model.limits import MAX_GENERATIONS, MAX_REPLAYED_SECONDS
from ..core.objects.tables import LayerObjects
from ..core.schedule.query import ScheduleQuery
from ..core.schedule.reach import Reach
from ..properties.assets import shape_objects
from ..properties.stubs import full_context, present
from ..properties.typed import layers_of
from . import time_scales
from .clock import Clock
from .collider_motion import BLOCK
from .layer_objects import Needs, Times, changes
from .object_needs import without
from .placements import Placement, factors, in_batches
from .shapes import Shape
from .signals import Reader
from .surveys import Wants
from .tracks import Tracks, Wanted
from .varying import PlayedEffect


@dataclass(frozen=True)
class Playing:
    """One effect at one time: what it draws, and the emitters that play it."""

    tree: NodeTree
    drawables: list[Drawable]
    query: ScheduleQuery
    placements: list[Placement]  # one for each emitter of the batch
    refusals: Sequence[str] = ()  # why some of its layers are left out

    if TYPE_CHECKING:  # `typing` holds overloads for good, and with them bpy, so the 4.5 module would hang at exit

        @overload
        def datablock(self, drawable: Drawable, setting: Literal["mesh"]) -> Object | None: ...
        @overload
        def datablock(self, drawable: Drawable, setting: Literal["material"]) -> Material | None: ...

    def datablock(self, drawable: Drawable, setting: str) -> ID | None:
        """The object or material that one of a drawable's settings names."""
        return getattr(layers_of(self.tree)[drawable.index], setting)

    def images(self, drawable: Drawable) -> dict[Picture, Image]:
        """Those that its pixels sample."""
        return {name: getattr(layers_of(self.tree)[drawable.index], name) for name in drawable.surface.pictures}


def _as_set(tracks: tuple[Track, ...], placement: Placement, time: float) -> tuple[Track, ...]:
    wanted = np.array(factors(placement.emitter)[LIVE.start - FACTORS.start :])
    if np.allclose(tracks[0].at(time)[LIVE], wanted, rtol=0.01, atol=0.005):
        return tracks
    return tuple(each.with_live_controls(wanted) for each in tracks)


@state.cached(256)
def _uses_objects(effect: Effect) -> bool:
    return any(map(used_objects, effect.layers))


def _drawn(
    effect: Effect,
    meshes: Mapping[str, Mesh],
    keys: Sequence[LayerKeys],
    environment: Environment | None,
    objects: Sequence[LayerObjects],
) -> tuple[list[Drawable], list[str]]:
    return drawables(effect, meshes, keys, environment, objects), list(refusals(effect, environment, objects).values())


class _Entry(NamedTuple):
    played: PlayedEffect
    shapes: dict[str, Shape]
    wants: Wants | None  # if the scene has any of it
    needs: Needs


class _Batch(NamedTuple):
    """One effect's emitters that have something to show."""

    effect: Effect
    keys: Sequence[LayerKeys]
    query: ScheduleQuery
    owners: list[Placement]
    clocks: list[EmitterClock]
    reach: Reach

    def _lived_through(self, fps: float, most: float) -> tuple[float, float]:
        """The first and the last frame, for lives of no more than `most` seconds."""
        query = self.query
        past = min(self.reach.life * float(query.batch.longest_life.max()), most) + self.reach.delay + 1e-3
        oldest = min(each.first_time(float(each.read(query.time)) - past) for each in set(self.clocks))
        if not self.reach.prewarmed_life:
            oldest = max(oldest, query.batch.scene_play_start.min(initial=query.time))
        return min(oldest, query.time) * fps - 0.01, query.last_time * fps

    def blocks(self, fps: float) -> range:
        """Of the frames that its replays can need."""
        first, last = self._lived_through(fps, MAX_GENERATIONS * MAX_REPLAYED_SECONDS)
        return range(math.floor(first / BLOCK), math.floor((last + 1.01) / BLOCK) + 1)

    def times(self, fps: float) -> Times:
        batch, reach = self.query.batch, self.reach
        begun = batch.scene_play_start[batch.scene_play_start <= self.query.last_time + 1e-3]
        if not len(begun):
            return Times(0, 0, 0, 0)
        ends = (
            max(each.first_time(float(each.read(begun.max())) + reach.emission + life) for each in set(self.clocks))
            for life in (0, reach.life * float(batch.longest_life.max()) + reach.delay)
        )
        return Times(*self._lived_through(fps, math.inf), *(each * fps for each in ends))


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
        ignores_keys: bool = False,
        edited: Object | None = None,
        meets: Literal["ALL", "STILL", "NOTHING"] = "ALL",
    ) -> None:
        """With `ignores_keys`, layers' settings and controls keep the values that they have now.

        `meets` says which of the scene's colliders and force fields count.

        The controls of `edited` and its effect's settings show as they are set, even where that has not been keyed yet.
        """
        self._ignores_time_scale, self._edited = ignores_time_scale, edited
        self._scene, self._tracks, self._clock = scene, tracks, Clock.of(scene)
        self._reader = Reader(tracks.signals, scene, self._clock.fps)
        self._times = self._clock.seconds(frame), self._clock.seconds(frame if last_frame is None else last_frame)
        self._effects: list[_Entry] = []
        self._sampled: dict[PlayedEffect, _Batch | None] = {}
        for members in in_batches(placements):
            tree = members[0].tree
            played = PlayedEffect(tree, members, None if ignores_keys else tracks.keyed_places(tree), adapt)
            if edited and tracks.has_edits:
                played.show_edits(edited, self._times[0] * self._clock.fps)
            wants = None if meets == "NOTHING" else Wants.of(played.effect, members[0].colliders, meets == "STILL")
            wants = wants if wants and tracks.environments.survey(scene, wants) else None
            needs = tracks.objects.needs(played.authored, members[0], self._clock.fps)
            shapes = shape_objects(tree, without(played.effect, needs), False) if _uses_objects(played.effect) else {}
            self._effects.append(_Entry(played, shapes, wants, needs))

    def _clocks(self, entries: Sequence[_Entry]) -> tuple[dict[Placement, EmitterClock], set[Placement]]:
        members = [each for entry in entries for each in entry.played.placements]
        if self._ignores_time_scale:
            return dict.fromkeys(members, SCENE_CLOCK), set()
        return time_scales.clocks(self._reader, members, self._times[1])

    def _reach(self, played: PlayedEffect) -> Reach | None:
        return played.reach(self._reader, self._times[1], self._clock.period(played.effect))

    def _sample(self, entries: Sequence[_Entry], view_layer: ViewLayer | None) -> None:
        clocks, _ = self._reader.completed(lambda: self._clocks(entries))
        reaches = self._reader.completed(lambda: {entry.played: self._reach(entry.played) for entry in entries})
        moving = ((each, reach) for played, reach in reaches.items() for each in played.placements if not each.is_still)
        wanted = [Wanted(each, present(reach), clocks[each]) for each, reach in moving]
        self._tracks.update(self._scene, wanted, self._clock.fps, self._times)
        early = [each.played for each in entries if each.played.varying or each.wants or each.needs]
        self._sampled |= self._reader.completed(lambda: {each: self._batch(each, clocks, set()) for each in early})
        shapes = [shape for entry in entries for shape in entry.shapes.values()]
        self._tracks.shapes.update(self._scene, view_layer := view_layer or full_context().view_layer, shapes)
        for entry in entries:
            if entry.wants and (batch := self._sampled[entry.played]):
                self._tracks.environments.update(self._scene, view_layer, entry.wants, batch.blocks(self._clock.fps))
            if entry.needs and (batch := self._sampled[entry.played]):
                times = batch.times(self._clock.fps)
                self._tracks.objects.update(self._scene, view_layer, batch.effect, entry.needs, times)

    @property
    def meets_changes(self) -> bool:
        """Whether any of the colliders and fields that it meets, or of its sources and targets, is animated."""
        survey = partial(self._tracks.environments.survey, self._scene)
        return any(changes(each.needs) or (each.wants and survey(each.wants).changing) for each in self._effects)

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
                failures[entry.played.tree] = str(error)
        return failures

    def _batch(
        self, played: PlayedEffect, clocks: Mapping[Placement, EmitterClock], lacking: set[Placement]
    ) -> _Batch | None:
        """Adds to `lacking` the placements whose tracks are not up to date. Raises ValueError for keys past a limit."""
        fps, (now, until), reach = self._clock.fps, self._times, self._reach(played)
        shown: dict[Placement, tuple[Track, ...]] = {}
        for placement in (each for each in played.placements if reach and each in clocks):
            wanted = Wanted(placement, present(reach), clocks[placement])
            tracks, is_current = self._tracks.get(self._scene, wanted, fps, self._times)
            if tracks:
                is_edited = placement.keyed and placement.emitter == self._edited
                shown[placement] = _as_set(tracks, placement, now) if is_edited else tracks
            if not is_current:
                lacking.add(placement)
        if not (reach and shown):
            return None
        varied, members = None, list(shown)
        if played.varying:
            life_factor = max(tracks[0].longest_life for tracks in shown.values())
            varied = played.varied(
                self._reader, {each: clocks[each] for each in shown}, reach, life_factor, self._times
            )
            if varied is None:
                return None
        sources = [
            (placement, source)
            for placement, tracks in shown.items()
            for source in placement.sources(
                tracks, clocks[placement], varied.rates[placement] if varied else (), fps, until
            )
        ]
        owners, period = [placement for placement, _ in sources], self._clock.period(played.effect)
        batch = self._tracks.recent(members, EmitterBatch, [source for _, source in sources])
        effect, layers, keys = played.effect, (), None
        if varied:
            variants = [varied.variants[each] for each in owners]
            arguments = effect, varied.variations, batch, variants, varied.window, period
            effect, layers, keys = self._tracks.recent(members, keyed_effect, *arguments)
        query = ScheduleQuery(batch, now, period, until - now, effect.use_restart, keys, fps)
        return _Batch(effect, layers, query, owners, [source.clock for _, source in sources], reach)

    def playing(self, depsgraph: Depsgraph) -> tuple[list[Playing], list[Placement]]:
        """What plays, going by what is cached, and the placements whose tracks, keys or shapes are not up to date."""
        found, shapes = [], self._tracks.shapes
        clocks, lacking = self._clocks(self._effects)
        for played, used, wants, needs in self._effects:
            misses, batch = self._reader.misses, None
            try:
                batch = self._sampled.get(played) or self._batch(played, clocks, lacking)
            except ValueError:  # sampling raises it again, and reports it
                lacking.update(played.placements)
            lacks_shapes = used and shapes.lacking(self._scene, present(depsgraph.view_layer), used.values())
            if lacks_shapes or self._reader.misses > misses:
                lacking.update(played.placements)
            environment, fps = None, self._clock.fps
            if batch and wants:
                asked = wants, batch.blocks(fps), fps, batch.clocks
                environment, is_current = self._tracks.environments.get(self._scene, depsgraph, *asked)
                lacking.update(() if is_current else played.placements)
            objects: Sequence[LayerObjects] | None = ()
            if batch and needs:
                asked = present(depsgraph.view_layer), batch.effect, needs, batch.times(fps), fps, batch.clocks
                objects, is_current = self._tracks.objects.get(self._scene, *asked)
                lacking.update(() if is_current else played.placements)
            if batch and (environment or not wants) and objects is not None:
                meshes = {name: shapes.get(depsgraph, shape) for name, shape in used.items()}
                given = batch.effect, meshes, batch.keys, environment, objects
                drawn, refused = self._tracks.recent(batch.owners, _drawn, *given)
                found.append(Playing(played.tree, drawn, batch.query, batch.owners, refused))
        return found, list(lacking)
