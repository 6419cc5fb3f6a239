"""Makes the object that renders some effects: its mesh of memory, its nodes and its materials."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..core.parts import Part
from ..timeline.clock import Clock
from ..timeline.playback import Playing
from . import carrier_nodes, generated, materials, memory
from .carrier_nodes import Slot
from .materials import Look
from .program import program

_HAIR = 1.5e-5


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


def _put(socket: Any, value: Any) -> None:
    old = socket.default_value
    if (old[:] if isinstance(value, tuple) else old) != value:
        socket.default_value = value


def _set_shape(nodes: Any, number: int, obj: Any, part: Part) -> None:
    _put(nodes[f"object {number}"].inputs["Object"], obj)
    _put(nodes[f"scale {number}"].inputs["Scale"], (obj.scale / part.mesh.longest_side)[:] if part.mesh else (1, 1, 1))
    _put(nodes[f"uv {number}"].inputs["Name"], obj.data.uv_layers.active.name if obj.data.uv_layers else "UVMap")


def _look(playing: Playing, part: Part) -> Look:
    is_opaque = part.is_solid and part.hides and part.covers_wholly(playing.when.cast)
    return Look.of(part, playing.datablock(part, "texture"), is_opaque)


def build(name: str, playing: Sequence[Playing], scene: Any, scenery: Any, shutter: Shutter | None) -> Any:
    """An object in no collection. `scenery` is the collection that soft particles fade against."""
    clock = Clock.of(scene)
    members = [(each, part) for each in playing for part in each.parts]
    looks = [None if part.shading == "MATERIAL" else _look(each, part) for each, part in members]
    is_sorted = any(part.hides and part.layer.sort for _, part in members)
    together = materials.shared_out([look for look in looks if look], is_sorted and scene.render.engine != "CYCLES")

    slots, blocks = [], []
    for number, ((each, part), look) in enumerate(zip(members, looks, strict=True)):
        # EEVEE leaves blended surfaces out of its motion blur.
        sweep = shutter.frames / shutter.steps / clock.fps if shutter and look and not look.is_opaque else 0
        sprite = part.sprite(each.when.cast.animated)
        own = program(sprite, part.is_trail, part.is_strip, part.is_solid, sweep > 0)
        slots.append(Slot(own, "OBJECT" if part.mesh else "STRIP" if part.is_strip else "QUAD"))
        order = 0 if part.layer.sort else (number - len(members)) * 1e7  # unsorted parts come first, in their order
        extras = memory.Extras(
            together[look].index(look) if look else 0, order, sweep, _HAIR * (scene.render.engine == "CYCLES")
        )
        blocks.append(memory.rows(own, part, each.when, clock, extras))
    rows = np.concatenate(blocks)
    if len(rows) > memory.MAX_ROWS:
        raise ValueError(f"The emitters' animation takes {len(rows):,} rows of data; renders take {memory.MAX_ROWS:,}")

    is_soft = scenery is not None and any(part.layer.use_soft for _, part in members)
    tree = carrier_nodes.tree(name, slots, is_sorted, is_soft, shutter is not None)
    nodes, base = tree.nodes, 0
    for number, ((each, part), look, block) in enumerate(zip(members, looks, blocks, strict=True)):
        material = materials.material(together[look]) if look else each.datablock(part, "material")
        _put(nodes[f"material {number}"].inputs["Material"], material)
        _put(nodes[f"part {number}"].inputs["Base"], base)
        if part.mesh:
            _set_shape(nodes, number, each.datablock(part, "mesh"), part)
        base += len(block)
    if is_soft:
        _put(nodes["scenery"].inputs["Collection"], scenery)
    if shutter:
        timing = {"step": clock.stretch, "lead": shutter.lead, "offset": scene.frame_subframe * clock.stretch}
        for node, value in (timing | {"seconds": 1 / clock.fps / clock.stretch}).items():
            _put(nodes[node].outputs[0], value)

    mesh = generated.passing(bpy.data.meshes.new(".Emberline"))
    mesh.vertices.add(len(rows))
    mesh.attributes["position"].data.foreach_set("vector", rows.ravel())
    carrier = generated.passing(bpy.data.objects.new(".Emberline", mesh))
    carrier.modifiers.new("Emberline", "NODES").node_group = tree
    carrier.visible_shadow = any(part.hides for _, part in members)
    return carrier
