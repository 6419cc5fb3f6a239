"""A mesh that burns away into particles: sets it up, and keys its surface's front to the emitter's births."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import NodeTree, Object, Scene

from ..core.expressions.arrays import Array
from ..core.history.clock import EmitterClock
from ..core.model.curves import Ramp
from ..core.model.effect import Effect
from ..core.model.layer import Layer
from ..core.objects.spawn_points import Scatter, scattered
from ..properties import dissolve, effects, surfaces
from ..properties.assets import read_array
from ..properties.groups import is_editable, is_emitter
from ..properties.stubs import mesh_of, present
from ..properties.typed import effect_of, emitter_props, layers_of
from ..properties.versions import fcurves
from . import time_scales
from .clock import Clock
from .placements import Placement
from .scratch import scratch_scene
from .signals import Reader, Signals
from .unreported import unobserved

_QUANTILES = "emberline_quantiles"  # on the node group: where the front is after even parts of the births
_PATH = f'nodes["{dissolve.FRONT}"].outputs[0].default_value'
_KEYS = 65


def _effect(obj: Object, count: int, seconds: float) -> Effect:
    """Scaled to the object."""
    size = max(max(obj.dimensions[:]), 1e-3) / 1.8
    flake = size * 1.1 / math.sqrt(count)
    shared = Layer(
        emission="COUNT", loop=False, duration=seconds, shape="MESH", shape_object=obj.name_full, use_in_place=True,
        birth_order="ATTRIBUTE", order_attribute=dissolve.ATTRIBUTE, order_width=0.01, direction_mode="NORMAL",
        spread=0.9, speed=(0.02 * size, 0.45 * size), inherit_velocity=0.25, use_drag=True, drag=1.6,
        gravity=(0, 0, 0.55 * size), wind=(0.25 * size, 0, 0), use_turbulence=True, turbulence=0.24 * size,
        turbulence_size=0.7 * size, turbulence_onset=0.9, use_force_fields=True, use_color_ramp=True,
        use_size_fade=True, size_fade=(0.0, 0.45),
    )  # fmt: skip
    cooling = Ramp(
        ((0.0, 7.0, 3.2, 1.4, 1.0), (0.12, 2.6, 2.0, 1.6, 1.0), (0.4, 1.2, 1.2, 1.2, 1.0), (1.0, 0.3, 0.3, 0.3, 1.0))
    )
    embers = replace(
        shared, name="Embers", count=count, life=(0.6, 2.6), size=(0.7 * flake, 1.6 * flake), appearance="DISC",
        blend="NORMAL", use_surface_color=True, color_ramp=cooling,
    )  # fmt: skip
    fire = Ramp(((0.0, 1.0, 0.55, 0.18, 1.0), (0.3, 1.0, 0.22, 0.03, 1.0), (1.0, 0.5, 0.03, 0.0, 0.0)))
    sparks = replace(
        shared, name="Sparks", seed=1, count=count // 4 + 1, life=(0.2, 1.6), size=(flake, 2.5 * flake), intensity=6.0,
        speed=(0.05 * size, 0.9 * size), color_ramp=fire, use_twinkle=True,
    )  # fmt: skip
    light = replace(
        sparks, name="Light", seed=2, count=math.ceil(100 * seconds), life=(0.3, 0.3), size=(0.3 * size,) * 2,
        orientation="LIGHT", max_lights=1, light_power=2 * size**2, intensity=1.0, use_twinkle=False,
        use_light_shadow=False, use_force_fields=False,
    )  # fmt: skip
    return Effect(f"{obj.name} Disintegration", (embers, sparks, light))


def _quantiles(scene: Scene, obj: Object) -> Array | None:
    """Births take the surface in equal areas for equal times."""
    with unobserved(scene), scratch_scene(scene, [obj], [obj]) as scratch:
        scratch.set_frame(scene.frame_start)
        reads = surfaces.Reads("FACES", "OWN", order=dissolve.ATTRIBUTE)
        pose = surfaces.PoseReader().read(scratch.objects, reads, lambda _: np.zeros(0))
    points = scattered(pose, Scatter("FACES", 2**16), surfaces.exits)
    return np.quantile(present(points.order), np.linspace(0, 1, _KEYS)) if points else None


def set_up(scene: Scene, obj: Object, direction: Sequence[float], roughness: float) -> NodeTree:
    """Makes the surface dissolve, and returns its node group. Raises ValueError, having changed nothing."""
    if obj.type != "MESH" or not (is_editable(obj) and is_editable(present(obj.data))):
        raise ValueError(f'"{obj.name}" is not a mesh of this file. Convert it, or make it local')
    if obj.mode == "EDIT" or not len(mesh_of(obj).vertices):
        raise ValueError(f'"{obj.name}" is in Edit mode, or has no vertices')
    if dissolve.group_of(obj) or dissolve.ATTRIBUTE in mesh_of(obj).attributes:
        raise ValueError(f'The mesh of "{obj.name}" disintegrates already. Remove that first, or make it single-user')
    dissolve.write_order(obj, direction, roughness)
    try:
        if (quantiles := _quantiles(scene, obj)) is None:
            raise ValueError(f'"{obj.name}" has no faces on the first frame')
    except ValueError:
        dissolve.remove(obj)
        raise
    group = dissolve.new_group(obj.name)
    group[_QUANTILES] = [0.0, *quantiles[1:-1].tolist(), 1.001]
    dissolve.apply(obj, group)
    return group


def new_effect(obj: Object, count: int, seconds: float) -> NodeTree:
    return effects.new_effect(_effect(obj, count, seconds), lambda _: {"shape_object": obj})


def emitters_of(obj: Object) -> list[Object]:
    group = dissolve.group_of(obj)
    return [each for each in bpy.data.objects if group and each.get(dissolve.GROUP) == group]


def _frames(scene: Scene, emitter: Object, can_sample: bool) -> list[float] | None:
    """Of even parts of the first play's births, in the first layer that has the surface's order."""
    layer = next((each for each in layers_of(effect_of(emitter)) if each.order_attribute == dissolve.ATTRIBUTE), None)
    fps, placement = Clock.of(scene).fps, Placement((emitter,))
    until = Clock.of(scene).seconds(scene.frame_end)
    if layer is None or not (plays := placement.plays(fps, until)[1]):
        return None
    reader = Reader(Signals(), scene, fps)

    def find() -> tuple[dict[Placement, EmitterClock], set[Placement]]:
        return time_scales.clocks(reader, [placement], max(until, plays[0]))

    if (clock := (reader.completed(find) if can_sample else find())[0].get(placement)) is None:
        return None
    readings = clock.read(plays[0]) + layer.delay + np.linspace(0, layer.duration, _KEYS)
    return [min(clock.first_time(each) * fps, 1e6 + number) for number, each in enumerate(readings.tolist())]


def _key(group: NodeTree, frames: Sequence[float]) -> None:
    points = np.column_stack([frames, group[_QUANTILES]]).astype(np.float32).ravel()
    data = group.animation_data
    curve = next((each for each in fcurves(data.action, data) if each.data_path == _PATH), None) if data else None
    if curve is None:
        group.keyframe_insert(_PATH)
        _key(group, frames)
        return
    keys = curve.keyframe_points
    if not np.array_equal(read_array(keys, "co", 2, np.float32).ravel(), points):
        keys.clear()
        keys.add(len(frames))
        keys.foreach_set("co", points)
        keys.foreach_set("interpolation", [1] * len(frames))  # linear
        curve.update()
        present(present(data).action).update_tag()


def keep_in_step(scene: Scene, can_sample: bool = True) -> None:
    """The front has plain keys, so that it plays on a farm. They follow each emitter's start, timing and time scale."""
    if not any(_QUANTILES in each for each in bpy.data.node_groups):
        return
    leading = {obj.get(dissolve.GROUP): obj for obj in reversed(scene.objects.values()) if is_emitter(obj)}
    for group, emitter in leading.items():
        if group and is_editable(group) and dissolve.FRONT in group.nodes:
            with suppress(ValueError):  # the emitter's own sampling reports it
                if frames := _frames(scene, emitter, can_sample):
                    _key(group, frames)


def remove(obj: Object) -> None:
    trees = set()
    for emitter in filter(is_editable, emitters_of(obj)):
        tree = emitter_props(emitter).effect
        if tree is None or any(layer.shape_object == obj for layer in layers_of(tree)):
            trees |= {tree} if tree else set()
            bpy.data.objects.remove(emitter)
    bpy.data.batch_remove([each for each in trees if not each.users])
    dissolve.remove(obj)
