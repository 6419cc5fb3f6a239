"""Colliders and force fields, made as an artist makes them."""

import bpy
import numpy as np
from support import api, at_seconds, make

GRAVITY = 9.81
FALLING = {"gravity": (0, 0, -GRAVITY), "use_collision": True, "restitution": 0.5, "friction": 0}


def colliding(obj, **settings):
    obj.modifiers.new("Collision", "COLLISION")
    for name, value in settings.items():
        setattr(obj.collision, name, value)
    return obj


def primitive(kind, **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
    return bpy.context.object


def plane(size=40, **options):
    return colliding(primitive("plane", size=size, **options))


def box(size=1, **options):
    return colliding(primitive("cube", size=size, **options))


def head(levels=1, **options):
    obj = primitive("monkey", **{"size": 3, "location": (0, 0, 1.5)} | options)
    obj.modifiers.new("Smooth", "SUBSURF").levels = levels
    return colliding(obj)


def field(kind, location=(0, 0, 0), rotation=(0, 0, 0), **settings):
    bpy.ops.object.effector_add(type=kind, location=location, rotation=rotation)
    obj = bpy.context.object
    for name, value in settings.items():
        setattr(obj.field, name, value)
    return obj


def dropped(location=(0, 0, 2), **settings):
    """One particle."""
    return make(location, **FALLING | settings)


def at(emitter, seconds):
    scene = bpy.context.scene
    return api.particles(emitter, at_seconds(seconds, scene.render.fps))


def place(emitter, seconds):
    (position,) = at(emitter, seconds).position
    return position.astype(np.float64)
