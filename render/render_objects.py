"""Fills the object that renders some effects: its mesh of memory, its nodes and its materials."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import bpy
import numpy as np

from ..core.evaluation.drawables import Drawable
from ..core.expressions.packing import Rows
from ..core.history.track import Indices, Track
from ..core.schedule.spans import Spans
from ..properties.stubs import mesh_of, present
from ..timeline.clock import Clock
from ..timeline.playback import Playing
from . import generated, linked, materials, memory, object_nodes
from .builder import put
from .layout import Contents
from .materials import Look
from .object_nodes import Slot, Structure
from .program import Options, program
from .shutter import Shutter
from .strips import Cuts

_DEPTH_JITTER = 1.5e-5


@dataclass(frozen=True, eq=False)
class Scheduled:
    """One drawable over the frames that are wanted."""

    playing: Playing
    drawable: Drawable
    spans: Spans

    @classmethod
    def all_of(cls, playing: Sequence[Playing]) -> list["Scheduled"]:
        """Raises ValueError for what is past a limit."""
        return [
            cls(each, drawable, memory.scheduled(drawable, each.query))
            for each in playing
            for drawable in each.drawables
            if not drawable.is_light
        ]

    @cached_property
    def look(self) -> Look | None:
        """None if it has the artist's own material."""
        drawable = self.drawable
        is_opaque = drawable.is_solid and drawable.is_alpha_blended and drawable.covers_wholly(self.playing.query.batch)
        return (
            None
            if drawable.shading == "MATERIAL"
            else Look.of(drawable, self.playing.datablock(drawable, "texture"), is_opaque)
        )


@dataclass(frozen=True)
class Surroundings:
    """What a render object takes from around it."""

    scene: bpy.types.Scene
    scenery: bpy.types.Collection | None  # the collection that soft particles fade against
    cuts: Cuts | None = None
    follows_links: bool = False


def _set_shape(inputs: bpy.types.NodeInputs, each: Scheduled) -> None:
    if mesh := each.drawable.mesh:
        obj = present(each.playing.datablock(each.drawable, "mesh"))
        layers = getattr(obj.data, "uv_layers", None)
        put(inputs["Object"], obj)
        put(inputs["Scale"], (obj.scale / mesh.longest_side)[:])
        put(inputs["UV Map"], layers.active.name if layers else "UVMap")


class _Links:
    """The linked objects that the nodes read, and each effect's tracks without what those add."""

    def __init__(self, members: Sequence[Scheduled], is_followed: bool) -> None:
        effects = {id(each.playing): each.playing for each in members}
        self._followed = {
            key: [linked.followed(it) if is_followed else () for it in each.placements] for key, each in effects.items()
        }
        self.chains = [chain for chain in dict.fromkeys(it for each in self._followed.values() for it in each) if chain]
        self._tracks = {key: self._track(each) for key, each in effects.items()}

    def has_any(self, playing: Playing) -> bool:
        return any(self._followed[id(playing)])

    def _track(self, playing: Playing) -> tuple[Track, Indices]:
        batch = playing.query.batch
        if not self.has_any(playing):
            return batch.track, np.zeros(1, np.intp)
        numbers, inverses = linked.numbered(self._followed[id(playing)], self.chains)
        return memory.unlinked(batch, inverses), numbers[batch.pieces.owner]

    def track(self, playing: Playing) -> tuple[Track, Indices]:
        """With the number of each piece's matrix."""
        return self._tracks[id(playing)]


def _is_cycles(scene: bpy.types.Scene) -> bool:
    return str(scene.render.engine) == "CYCLES"


def _sweep(each: Scheduled, scene: bpy.types.Scene) -> float:
    """EEVEE leaves blended surfaces out of its motion blur, so those are drawn out over the shutter."""
    shutter, look = Shutter.of(scene), each.look
    return shutter.frames / shutter.steps / Clock.of(scene).fps if shutter and look and not look.is_opaque else 0


def _slot(each: Scheduled, scene: bpy.types.Scene, links: _Links) -> Slot:
    drawable, is_animated = each.drawable, each.playing.query.batch.animated
    options = Options(
        is_trail=drawable.is_trail,
        is_flat=not (drawable.is_solid or drawable.is_strip),
        is_animated=is_animated,
        is_linked=links.has_any(each.playing),
        is_swept=_sweep(each, scene) > 0,
    )
    shape = "OBJECT" if drawable.mesh else "STRIP" if drawable.is_strip else "QUAD"
    return Slot(program(drawable.compiled(is_animated, has_calls=True), options), shape)


def _contents(
    members: Sequence[Scheduled], together: Mapping[Look, list[Look]], scene: bpy.types.Scene, links: _Links
) -> Iterator[Contents]:
    for place, each in enumerate(members):
        yield Contents(
            each.drawable,
            each.spans,
            Clock.of(scene),
            *links.track(each.playing),
            style_number=together[each.look].index(each.look) if each.look else 0,
            order=0 if each.drawable.layer.sort else (place - len(members)) * 1e7,  # the unsorted come first
            sweep=_sweep(each, scene),
            depth_jitter=_DEPTH_JITTER if _is_cycles(scene) else 0,
        )


def _set_datablocks(
    tree: bpy.types.NodeTree, members: Sequence[Scheduled], made: Mapping[Look, bpy.types.Material]
) -> None:
    for number, each in enumerate(members):
        inputs = tree.nodes[f"drawable {number}"].inputs
        put(inputs["Material"], made[each.look] if each.look else each.playing.datablock(each.drawable, "material"))
        _set_shape(inputs, each)


def _write(mesh: bpy.types.Mesh, rows: Rows) -> None:
    mesh.vertices.add(len(rows))
    cast(bpy.types.FloatVectorAttribute, mesh.attributes["position"]).data.foreach_set("vector", rows.ravel())
    mesh.update()


def fill(obj: bpy.types.Object, members: Sequence[Scheduled], around: Surroundings, copies: generated.Copies) -> None:
    """`obj` has an empty mesh, and a nodes modifier."""
    scene, shutter, links = around.scene, Shutter.of(around.scene), _Links(members, around.follows_links)
    structure = Structure(
        slots=tuple(_slot(each, scene, links) for each in members),
        is_sorted=any(each.drawable.is_alpha_blended and each.drawable.layer.sort for each in members),
        is_soft=any(each.drawable.layer.use_soft for each in members),
        snaps=shutter is not None,
        cameras=len(around.cuts.cameras) if around.cuts else 0,
        links=tuple(map(len, links.chains)),
    )
    looks = [each.look for each in members if each.look]
    together = materials.shared_out(looks, structure.is_sorted and not _is_cycles(scene))
    programs = [slot.program for slot in structure.slots]
    rows = memory.laid_out(list(zip(programs, _contents(members, together, scene, links), strict=True)))

    cast(bpy.types.NodesModifier, obj.modifiers[0]).node_group = tree = object_nodes.tree(copies, structure)
    _set_datablocks(tree, members, {look: materials.material(copies, together[look]) for look in together})
    put(tree.nodes["mesh"].inputs["Scenery"], around.scenery if structure.is_soft else None)
    linked.set_objects(tree.nodes, links.chains)
    if shutter:
        shutter.set_timing(tree.nodes, scene)
    if around.cuts and structure.cameras:
        around.cuts.apply(tree)
    _write(mesh_of(obj), rows)
    obj.visible_shadow = any(each.drawable.is_alpha_blended for each in members)
