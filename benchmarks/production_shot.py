"""A shot of 2,000 frames with 30 different effects, made from the example scenes. The extension must be enabled.

A skinned figure walks to and fro through the welding scene, in a gusty wind, past a car that is a moving collider.
"""

import math
import random
from typing import Any

import bpy
from bl_ext.user_default.emberline import api
from character import character, walk
from examples import curves_of, welding

LAST_FRAME = 2000
RATE = 0.1  # of each preset's own, since a software GPU is slow to draw particles

STILL = (
    "Campfire", "Smoke", "Steam", "Fountain", "Snow", "Falling Leaves", "Dust Motes", "Fireflies", "Low Fog", "Portal",
    "Bubbles", "Toon Fire",
)  # fmt: skip
TRIGGERED = ("Explosion", "Fireworks", "Confetti", "Hit", "Metal Impact", "Dust Puff", "Splash", "Shockwave")
KEYED = ("Jet", "Magic Spell", "Flamethrower")
ON_BONES = {"Torch": "Hand.R", "Aura": "Chest", "Muzzle Flash": "Hand.L", "Footstep": "Foot.L"}
BLOWN = ("Smoke", "Steam", "Snow", "Falling Leaves", "Sparks")
ONE_SHOTS = (*TRIGGERED, "Muzzle Flash", "Footstep")


def _key(owner: Any, name: str, keys: dict[int, Any]) -> None:
    for frame, value in keys.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def _to_and_fro(obj: Any, frames: int, first: tuple[float, ...], second: tuple[float, ...]) -> None:
    turns = enumerate(range(1, LAST_FRAME + frames, frames))
    _key(obj, "location", {frame: second if turn % 2 else first for turn, frame in turns})


def _direct(emitter: Any, dice: random.Random) -> None:
    """Gives it a place, or a path, and its triggers."""
    name = emitter.emberline.effect.name
    emitter.animation_data_clear()
    place = dice.uniform(-4, 4), dice.uniform(0, 6), 0.1
    if name in (*STILL, *TRIGGERED):
        emitter.location = place
    elif name in KEYED:
        _to_and_fro(emitter, dice.randrange(150, 250), place, (-place[0], place[1], 2))
    for frame in range(dice.randrange(1, 100), LAST_FRAME, 100) if name in ONE_SHOTS else ():
        api.trigger(emitter, frame)


def _embers(body: Any) -> None:
    emitter = api.add_emitter()
    emitter.name = emitter.emberline.effect.name = "Embers"
    layer = emitter.emberline.effect.emberline.layers[0]
    layer.shape, layer.shape_object, layer.use_in_place, layer.rate, layer.size = "MESH", body, True, 2000, (0.02, 0.02)


def emitters() -> list[Any]:
    return [obj for obj in bpy.context.scene.objects if obj.emberline.effect]


def build() -> None:
    """Fills an empty scene."""
    welding()
    scene, dice = bpy.context.scene, random.Random(1)
    scene.frame_end = LAST_FRAME
    curves_of(scene.objects["Car"])[0].modifiers.new("CYCLES")
    body, rig = character(0.016)
    walk(rig, speed=0)
    scene.collection.objects.link(path := bpy.data.objects.new("Path", None))
    rig.parent = path
    _to_and_fro(path, 200, (-4, -2, 0), (4, -2, 0))
    bpy.ops.object.effector_add(type="WIND", rotation=(0, math.pi / 2, 0))
    _key(bpy.context.object.field, "strength", {frame: dice.uniform(0, 3) for frame in range(1, LAST_FRAME, 50)})

    _embers(body)
    for name in (*STILL, *TRIGGERED, *KEYED, *ON_BONES):
        emitter = api.add_emitter(name)
        if name in ON_BONES:
            emitter.parent, emitter.parent_type, emitter.parent_bone = rig, "BONE", ON_BONES[name]
        _direct(emitter, dice)
    for emitter in emitters():
        emitter.emberline.rate = RATE
        for layer in emitter.emberline.effect.emberline.layers if emitter.emberline.effect.name in BLOWN else ():
            layer.use_force_fields = True
    smoke = bpy.data.node_groups["Campfire"].emberline.layers[0]
    _key(smoke, "intensity", {1: smoke.intensity, LAST_FRAME: 2 * smoke.intensity})

    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 160, 90
    scene.cycles.samples, scene.cycles.use_denoising = 1, False


def multiply(factor: int) -> None:
    """Gives each effect so many times its emitters."""
    dice = random.Random(2)
    for original in emitters() * (factor - 1):
        bpy.context.scene.collection.objects.link(copy := original.copy())
        _direct(copy, dice)
