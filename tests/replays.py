"""Shots with colliders and force fields, on which the back ends are compared."""

import math

import bpy
import numpy as np
from random_effects import random_emitter
from scenery import box, dropped, field, head, plane, primitive
from support import STREAM, add_layer, configure, key, key_layer, layer_of, layers_of

FRAME = 57.3
HAIL = {**STREAM, "rate": 400, "life": 2, "volume": (3, 3, 0), "size": 0.03, "friction": 0.2, "restitution": (0.3, 0.6)}


def _hail(**settings):
    plane()
    head()
    return dropped((0, 0, 3.5), **HAIL | settings)


def _head():
    return bpy.data.objects["Suzanne"]


def still():
    return _hail()


def moving():
    emitter = _hail(use_sprite_radius=True, size=0.1)
    key(_head(), "location", {1: (0, 0, 1.5), 70: (1, 0, 2)}, "BEZIER")
    key(_head(), "rotation_euler", {1: (0, 0, 0), 70: (0, 0.3, 1)})
    key(emitter, "location", {1: (-1, 0, 3.5), 70: (1, 0, 4)}, "BEZIER")
    return emitter


def deforming():
    emitter = _hail(rate=200)
    wave = _head().modifiers.new("Wave", "WAVE")
    wave.height, wave.speed = 0.15, 0.04
    return emitter


def stuck_in_slow_motion():
    emitter = moving()
    layer_of(emitter).on_ground = "STICK"
    key(emitter, "emberline.time_scale", {1: 1.3, 20: 0, 26: 0.6}, "CONSTANT")
    return emitter


def fields():
    emitter = _hail(use_force_fields=True, use_drag=True, use_turbulence=True, turbulence_mode="FLOW")
    for number, kind in enumerate(("FORCE", "VORTEX", "TURBULENCE", "DRAG", "HARMONIC")):
        field(kind, (number / 3, 0, 1), (0.2, number / 4, 0), strength=0.6, falloff_power=number % 2)
    wind = field("WIND", rotation=(0, math.pi / 2, 0), falloff_type="CONE", radial_falloff=0.1)
    key(wind, "field.strength", {20: 0, 40: 5}, "BEZIER")
    key_layer(layer_of(emitter), "gravity", {1: (0, 0, -12), 60: (1, 0, -6)})
    return emitter


def volumes():
    emitter = _hail(volume=(3, 3, 3))
    box(location=(1, 1, 3)).emberline.collider_kind = "KILL"
    box(location=(-1, -1, 3), scale=(1, 1, 1.5)).emberline.collider_kind = "SOLID"
    return emitter


def family():
    """Trails, and three generations that all collide."""
    emitter = _hail(rate=90, use_trail=True, trail_segments=3)
    own = {"use_collision": True, "gravity": (0, 0, -9), "life": 0.6, "size": 0.05}
    add_layer(emitter, emission="PATH", parent=layer_of(emitter), rate=3.3, speed=1, on_ground="DIE", **own)
    add_layer(emitter, emission="BOUNCE", parent=layer_of(emitter, 1), count=2, speed=2, orientation="GROUND", **own)
    add_layer(emitter, emission="DEATH", parent=layer_of(emitter), count=2, inherit_velocity=0.5, **own)
    return emitter


def marks():
    emitter = moving()
    for orientation in ("GROUND", "BILLBOARD"):
        add_layer(emitter, emission="BOUNCE", parent=layer_of(emitter), orientation=orientation, life=0.4, size=0.1)
    return emitter


def many_bodies():
    emitter = dropped((0, 0, 3.5), **HAIL)
    for number, (start, way) in enumerate(np.random.default_rng(1).uniform(-1.5, 1.5, (20, 2, 3))):
        key(crate := box(0.6), "location", {1: start, 70: start + way})
        crate.emberline.collider_kind = "SOLID" if number % 5 == 0 else "SURFACE"
    return emitter


def ribbon():
    return _hail(rate=60, volume=(0, 0, 0), offset=(0.3, 0.2, 0), orientation="RIBBON", restitution=0.5)


def instances_and_a_ground():
    emitter = dropped((0, 0, 2), **HAIL, use_ground=True)
    rock = box(0.4, location=(50, 0, 0))
    rock.parent = grid = primitive("grid", size=3, x_subdivisions=4, y_subdivisions=4, rotation=(0.2, 0, 0))
    rock.location, rock.scale, grid.instance_type = (0, 0, 0.5), (-1, 1, 0.5), "VERTS"
    return emitter


def everything():
    emitter = random_emitter(7, layers=2, space="WORLD", use_ground=False, emission="RATE", loop=True, rate=80)
    for layer in layers_of(emitter):
        configure(layer, use_collision=True, use_force_fields=True, on_ground="BOUNCE")
    box(3, location=emitter.location, rotation=(0.3, 0.2, 0))
    field("WIND")
    return emitter


SHOTS = {
    each.__name__: each
    for each in (
        still, moving, deforming, stuck_in_slow_motion, fields, volumes, family, ribbon, instances_and_a_ground,
        marks, many_bodies, everything,
    )
}  # fmt: skip


def shot(name):
    emitter = SHOTS[name]()
    for layer in layers_of(emitter):
        layer.sort = False
    return emitter


def assert_agree(actual, expected):
    """To 1 mm for 99% of the particles."""
    assert actual.shape == expected.shape and len(expected) > 50, (actual.shape, expected.shape)
    is_off = ~(np.linalg.norm(actual - expected, axis=-1) < 1e-3)
    assert is_off.mean() <= 0.01, f"{is_off.sum()} of {is_off.size} differ"
