"""Fills the object that renders some effects: its mesh of memory, its nodes and its materials."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from ..core.evaluation.drawables import Drawable
from ..core.schedule.spans import Spans
from ..timeline.clock import Clock
from ..timeline.playback import Playing
from . import generated, linked, materials, memory, object_nodes
from .builder import put
from .materials import Look
from .object_nodes import Slot, Structure
from .program import program
from .strips import Cuts

_DEPTH_JITTER = 1.5e-5


@dataclass(frozen=True)
class Shutter:
    """What EEVEE's motion blur needs. Cycles blurs from the `velocity` attribute, and needs none of it."""

    frames: float
    lead: float  # added to a time within the shutter, it gives one just past the frame being rendered
    steps: int

    @classmethod
    def of(cls, scene: Any) -> "Shutter | None":
        render = scene.render
        if not render.use_motion_blur or "EEVEE" not in render.engine:
            return None
        frames = render.motion_blur_shutter
        lead = 0.5 + {"START": -0.5, "CENTER": 0, "END": 0.5}[render.motion_blur_position] * min(frames, 0.999)
        return cls(frames, lead, scene.eevee.motion_blur_steps)


@dataclass(frozen=True, eq=False)
class Scheduled:
    """One part over the frames that are wanted."""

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
        ]

    @property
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
    """What a carrier takes from around it."""

    scene: Any
    scenery: Any  # the collection that soft particles fade against
    cuts: Cuts | None = None
    follows_links: bool = False


def _set_shape(inputs: Any, each: Scheduled) -> None:
    if mesh := each.drawable.mesh:
        obj = each.playing.datablock(each.drawable, "mesh")
        layers = getattr(obj.data, "uv_layers", None)
        put(inputs["Object"], obj)
        put(inputs["Scale"], (obj.scale / mesh.longest_side)[:])
        put(inputs["UV Map"], layers.active.name if layers else "UVMap")


def _set_timing(nodes: bpy.types.Nodes, shutter: Shutter, scene: bpy.types.Scene) -> None:
    clock = Clock.of(scene)
    timing = {"step": clock.stretch, "lead": shutter.lead, "offset": scene.frame_subframe * clock.stretch}
    for node, value in (timing | {"seconds": 1 / clock.fps / clock.stretch}).items():
        put(nodes[node].outputs[0], value)


def _memory(
    members: Sequence[Scheduled], numbers: Sequence[int], around: Surroundings
) -> tuple[memory.Rows, list[Slot], list[linked.Chain]]:
    """With each part's nodes, and the linked objects that they read. `numbers` are the looks' in their materials."""
    scene = around.scene
    clock, shutter = Clock.of(scene), Shutter.of(scene)
    effects = {id(each.playing): each.playing for each in members}
    followed = {
        key: [linked.followed(it) if around.follows_links else () for it in each.placements]
        for key, each in effects.items()
    }
    chains = [chain for chain in dict.fromkeys(it for each in followed.values() for it in each) if chain]
    slots, blocks = [], []
    for place, (each, number) in enumerate(zip(members, numbers, strict=True)):
        drawable, query, look = each.drawable, each.playing.query, each.look
        # EEVEE leaves blended surfaces out of its motion blur.
        sweep = shutter.frames / shutter.steps / clock.fps if shutter and look and not look.is_opaque else 0
        is_flat, is_linked = not (drawable.is_solid or drawable.is_strip), any(followed[id(each.playing)])
        own = program(drawable.lineage.features, drawable.is_trail, is_flat, query.batch.animated, is_linked, sweep > 0)
        slots.append(Slot(own, "OBJECT" if drawable.mesh else "STRIP" if drawable.is_strip else "QUAD"))
        order = 0 if drawable.layer.sort else (place - len(members)) * 1e7  # unsorted parts come first, in their order
        values = {
            "look": number,
            "order": order,
            "sweep": sweep,
            "hair": _DEPTH_JITTER * (scene.render.engine == "CYCLES"),
        }
        blocks.append(memory.block(own, drawable, query, each.spans, clock, values))
    for key, playing in effects.items():
        places = [place for place, each in enumerate(members) if each.playing is playing]
        links = linked.numbered(followed[key], chains) if any(followed[key]) else None
        track = memory.track(playing.query.batch, clock, links, [slots[place].program for place in places])
        for place in places:
            blocks[place].columns.update(track)
    return memory.laid_out(blocks), slots, chains


def fill(render_object: Any, members: Sequence[Scheduled], around: Surroundings, copies: generated.Copies) -> None:
    """`carrier` has an empty mesh, and a nodes modifier."""
    scene, looks = around.scene, [each.look for each in members]
    is_sorted = any(each.drawable.is_alpha_blended and each.drawable.layer.sort for each in members)
    together = materials.shared_out([look for look in looks if look], is_sorted and scene.render.engine != "CYCLES")
    rows, slots, chains = _memory(members, [together[look].index(look) if look else 0 for look in looks], around)

    is_soft, shutter = any(each.drawable.layer.use_soft for each in members), Shutter.of(scene)
    cameras = len(around.cuts.cameras) if around.cuts else 0
    structure = Structure(tuple(slots), is_sorted, is_soft, shutter is not None, cameras, tuple(map(len, chains)))
    render_object.modifiers[0].node_group = tree = object_nodes.tree(copies, structure)
    made = {look: materials.material(copies, together[look]) for look in together}
    for number, (each, look) in enumerate(zip(members, looks, strict=True)):
        inputs = tree.nodes[f"part {number}"].inputs
        put(inputs["Material"], made[look] if look else each.playing.datablock(each.drawable, "material"))
        _set_shape(inputs, each)
    put(tree.nodes["mesh"].inputs["Scenery"], around.scenery if is_soft else None)
    linked.set_objects(tree.nodes, chains)
    if shutter:
        _set_timing(tree.nodes, shutter, scene)
    if around.cuts and cameras:
        around.cuts.apply(tree)

    render_object.data.vertices.add(len(rows))
    render_object.data.attributes["position"].data.foreach_set("vector", rows.ravel())
    render_object.data.update()
    render_object.visible_shadow = any(each.drawable.is_alpha_blended for each in members)
