"""Decides what lights a view's Lit layers: the scene's lamps and world, the effects' own lamps, or a studio light."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Scene, SpaceView3D
from numpy.typing import NDArray

from .. import state
from ..core.evaluation import lamp_table, particles
from ..core.evaluation.drawables import Drawable
from ..core.history.track import Floats
from ..core.schedule.query import ScheduleQuery
from ..core.schedule.spans import ScheduleError
from ..timeline.playback import Playing
from . import scene_lamps, world_light
from .items import Item
from .scene_lamps import Receivers, SceneLamp
from .schedules import Schedule, ahead
from .view import View

_ANY_VIEW = View(np.eye(4), np.eye(4))
MAX_LAMPS = 16  # on one layer
_DARK = 0.06  # a world up to this is no light to work by. Blender's default one has 0.051


class Stage(NamedTuple):
    """Where effects are seen. With no viewport, it is as in Solid shading."""

    scene: Scene
    depsgraph: Depsgraph
    space: SpaceView3D | None


class _Switches(NamedTuple):
    lamps: bool = True
    world: bool = True
    studio: float = 0  # the strength of what stands in for the world
    is_solid: bool = False
    is_cycles: bool = False


def _switches(stage: Stage) -> _Switches:
    engine = str(stage.scene.render.engine)
    shading, is_cycles = stage.space.shading if stage.space else None, engine == "CYCLES"
    if shading and shading.type == "MATERIAL":
        return _Switches(shading.use_scene_lights, shading.use_scene_world, shading.studiolight_intensity)
    if shading and shading.type == "RENDERED" and engine != "BLENDER_WORKBENCH":
        lamps, world = shading.use_scene_lights_render, shading.use_scene_world_render
        return _Switches(lamps, world, shading.studiolight_intensity, is_cycles=is_cycles)
    return _Switches(is_solid=True, is_cycles=is_cycles)


class _LayerLamps:
    """A Light layer's table at each of a query's times. The `view` matters only to Camera Fade."""

    def __init__(self, drawable: Drawable, query: ScheduleQuery, view: View | None) -> None:
        totals = Schedule.of(drawable, query, 1).totals
        if query.later and max(totals) > particles.RANKED:
            raise ScheduleError("too many lamps for several frames")
        (position, power, radius), rows = particles.brightest_lamps(drawable, query, (view or _ANY_VIEW).inputs)
        table = lamp_table.rows(len(radius), "POINT", position=position, power=power, radius=radius, soft_falloff=1)
        self.tables = np.split(table, np.searchsorted(rows, np.arange(1, len(totals)) * query.emitters))
        self.rows = max(totals)


def _effect_lamps(playing: Sequence[Playing], view: View) -> Iterator[Floats]:
    """A table for each Light layer, which is empty while it has no particles."""
    for each in playing:
        for drawable in (drawable for drawable in each.drawables if drawable.is_light):
            try:
                lamps, moment = ahead(_LayerLamps, each, drawable, view if drawable.layer.use_camera_fade else None)
            except ScheduleError as error:
                state.drawing_failures[each.tree.session_uid] = str(error)
            else:
                yield lamps.tables[moment]


@dataclass(frozen=True)
class Lights:
    studio: float
    world: Floats  # its mean radiance
    table: Floats  # see `lamp_table`
    linked: dict[Receivers, list[int]]  # the rows of the lamps that light only some objects

    @classmethod
    def of_studio(cls, strength: float) -> "Lights":
        return cls(strength, np.zeros(3), lamp_table.rows(0, "POINT"), {})

    @classmethod
    def of(cls, stage: Stage | None, playing: Sequence[Playing], view: View) -> "Lights":
        studio = cls.of_studio(1)
        if stage is None:
            return studio
        switches, world = _switches(stage), world_light.NONE
        lamps: list[SceneLamp] = []
        tables: list[Floats] = []
        if switches.world:
            world = world_light.of_world(stage.scene, stage.depsgraph, switches.is_cycles)
        if switches.lamps:
            lamps = scene_lamps.visible(stage.scene, stage.depsgraph, stage.space, switches.is_cycles)
            tables = [*(each.row for each in lamps), *_effect_lamps(playing, view)]
        tables += world.suns
        # A lamp that is dark for the moment still counts, or the studio light would flash between its flashes.
        if switches.is_solid and not (tables or world.is_animated) and world.radiance.max() <= _DARK:
            return studio
        linked: dict[Receivers, list[int]] = {}
        for row, lamp in enumerate(lamps):
            if lamp.receivers:
                linked.setdefault(lamp.receivers, []).append(row)
        table = np.concatenate([studio.table, *tables])
        return cls(0 if switches.world else switches.studio, world.radiance, table, linked)

    @cached_property
    def _shines(self) -> NDArray[np.bool_]:
        return self.table[:, lamp_table.COLUMN.power].any(axis=1) & np.isfinite(self.table).all(axis=1)

    def on(self, item: Item, most: int) -> tuple[NDArray[np.intp], Floats]:
        """The rows of the lamps that light an item, and the radiance around it, with that of any lamps past `most`."""
        shines = self._shines.copy()
        for receivers, rows in self.linked.items():
            shines[rows] &= any(receivers.has(each.chain) for each in item.playing.placements)
        candidates = np.flatnonzero(shines)
        if len(candidates) <= most:
            return candidates, self.world
        kept, rest = lamp_table.strongest(self.table[candidates], item.boxes, most)
        return candidates[kept], self.world + rest
