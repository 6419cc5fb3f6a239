"""Shots with sources, targets, beams and blades, on which the back ends are compared."""

import bpy
from deformers import armature, shape_key
from scenery import plane, primitive
from support import STREAM, add_layer, collection, configure, empty, image, key, key_layer, layer_of, layers_of, make

FRAME = 41.3
DUST = {**STREAM, "rate": 170, "life": (1, 1.5), "size": 0.05}


def from_object(obj, **settings):
    return make(**{"shape": "MESH", "shape_object": obj, "use_in_place": True} | settings)


def aimed(target, **settings):
    emitter = make(**{"use_target": True} | settings)
    emitter.emberline.target = target
    return emitter


def moving_empty():
    key(target := empty(), "location", {1: (4, 0, 1), 30: (2, 3, 2), 70: (-3, 1, 0)}, "BEZIER")
    return target


def text(body="EMBER", **attributes):
    bpy.ops.object.text_add(**attributes)
    bpy.context.object.data.body = body
    return bpy.context.object


def _slowed(emitter):
    key(emitter, "emberline.time_scale", {1: 1.3, 20: 0, 26: 0.6, 39: 0}, "CONSTANT")
    return emitter


def skin():
    obj = armature()
    obj.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT").data[40].color = 0, 0.5, 0, 1
    launch = {"direction_mode": "NORMAL", "speed": 0.5, "inherit_velocity": 0.5, "use_trail": True, "trail_segments": 2}
    return from_object(
        obj, **DUST, **launch, use_surface_color=True, surface_color="ATTRIBUTE", color_attribute="Paint"
    )


def stuck_through_a_freeze():
    return _slowed(from_object(armature(), **DUST, use_stick=True))


def at_a_moving_emitter():
    emitter = from_object(armature(), **DUST, use_in_place=False, emit_from="EDGES", direction_mode="NORMAL", speed=1)
    key(emitter, "location", {1: (0, 0, 0), 50: (1, 2, 0)}, "BEZIER")
    add_layer(emitter, **DUST, shape="MESH", shape_object=layer_of(emitter).shape_object, use_stick=True)
    return emitter


def swept_in_order():
    own = {"birth_order": "AXIS", "duration": 0.7, "weighting": "IMAGE", "weight_image": image([[[1] * 4, [0.2] * 4]])}
    return from_object(armature(), **DUST, **own, emit_from="VOLUME")


def bouncing_from_a_collection():
    members = collection("Both", shape_key(), primitive("cube", location=(3, 0, 2)))
    plane(location=(0, 0, -1))
    return from_object(None, **DUST, shape_collection=members, use_collision=True, gravity=(0, 0, -9))


def missiles():
    own = {
        "speed": 4,
        "direction_mode": "CONE",
        "spread": 1,
        "target_radius": 0.2,
        "use_trail": True,
        "life": (0.5, 0.8),
    }
    emitter = aimed(moving_empty(), **DUST | own, trail_segments=3, use_trail_texture=True, uv_mode="TILE")
    add_layer(emitter, emission="DEATH", parent=layer_of(emitter), count=2, speed=1, life=0.4, inherit_velocity=0.1)
    return _slowed(emitter)


def logo():
    key(target := text(), "rotation_euler", {1: (0, 0, 0), 60: (1, 0, 1)})
    own = {"arrival": (0.2, 0.9), "hold": 0.3, "volume": (3, 3, 3), "use_turbulence": True, "gravity": (1, 0, 0)}
    return aimed(target, count=200, life=3, size=0.05, target_mode="SETTLE", **own)


def path():
    bpy.ops.curve.primitive_bezier_circle_add(radius=2, rotation=(0.4, 0, 0))
    own = {"target_radius": 0.4, "target_twist": 7, "orientation": "VELOCITY", "easing": "IN_OUT_SINE"}
    return aimed(bpy.context.object, **DUST, target_mode="FOLLOW", **own)


def lightning():
    own = {"beam_noise": 0.3, "beam_sag": 0.2, "branches": 3, "beam_segments": 20, "use_beam_ramp": True}
    emitter = aimed(moving_empty(), orientation="BEAM", count=2, size=0.1, use_beam_curve=True, uv_mode="TILE", **own)
    key(emitter, "location", {1: (0, 0, 0), 50: (0, -2, 1)})
    key_layer(layer_of(emitter), "beam_noise", {1: 0, 60: 0.5})
    return emitter


def sword():
    own = {"orientation": "BLADE", "life": 0.5, "blade_start": (0, 0, 0.2), "uv_mode": "TILE", "use_size_fade": True}
    emitter = make(**STREAM | {"rate": 310}, **own)
    key(emitter, "rotation_euler", {25: (0, 0, 0), 50: (0.3, 9, 0)}, "BEZIER")
    return emitter


SHOTS = {
    each.__name__: each
    for each in (
        skin, stuck_through_a_freeze, at_a_moving_emitter, swept_in_order, bouncing_from_a_collection, missiles, logo,
        path, lightning, sword,
    )
}  # fmt: skip


def shot(name):
    emitter = SHOTS[name]()
    for layer in layers_of(emitter):
        configure(layer, sort=False)
    return emitter
