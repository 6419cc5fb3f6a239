"""Ways to animate an emitter. Each function takes a still emitter and sets it moving over frames 1 to 40."""

import math

import bpy
from support import activate, curves_of, empty, key


def keys(emitter):
    key(emitter, "location", {1: (0, 0, 0), 12: (4, 1, 0), 13: (4, 3, 1), 40: (0, 5, 2)}, "BEZIER")
    key(emitter, "rotation_euler", {1: (0, 0, 0), 40: (1, 2, 9)}, "BEZIER")


def parent(emitter):
    emitter.parent = empty()
    emitter.location = (2, 0, 0)
    key(emitter.parent, "rotation_euler", {1: (0, 0, 0), 41: (0, 0, 40 * math.pi / 2)})


def hidden_parent(emitter):
    parent(emitter)
    emitter.parent.hide_viewport = True


def armature():
    """One bone, "Bone", from the origin to (0, 0, 1)."""
    bpy.ops.object.armature_add()
    return bpy.context.object


def bone(emitter):
    rig = armature()
    rig.pose.bones[0].rotation_mode = "XYZ"
    key(rig, 'pose.bones["Bone"].rotation_euler', {1: (0, 0, 0), 40: (5, 1, 0)}, "BEZIER")
    emitter.parent, emitter.parent_type, emitter.parent_bone = rig, "BONE", "Bone"


def follow_path(emitter):
    bpy.ops.curve.primitive_bezier_circle_add(radius=3)
    constraint = emitter.constraints.new("FOLLOW_PATH")
    constraint.target, constraint.use_fixed_location, constraint.use_curve_follow = bpy.context.object, True, True
    key(emitter, f'constraints["{constraint.name}"].offset_factor', {1: 0, 40: 1})


def child_of(emitter):
    emitter.constraints.new("CHILD_OF").target = holder = empty()
    keys(holder)


def track_to(emitter):
    emitter.constraints.new("TRACK_TO").target = target = empty()
    key(target, "location", {1: (5, 1, 1), 40: (-5, 2, 1)})


def drive(obj, path, expression, index=-1, source=None, source_path=""):
    driver = obj.driver_add(path, index).driver
    driver.expression = expression
    if source:
        target = driver.variables.new().targets[0]
        target.id_type, target.id, target.data_path = source.id_type, source, source_path
    return driver


def driver(emitter):
    drive(emitter, "location", "3 * sin(frame / 2)", 0)


def scene_frame_driver(emitter):
    drive(emitter, "location", "var / 4", 1, bpy.context.scene, "frame_current")


def push_down(obj, start, **settings):
    data = obj.animation_data
    strip = data.nla_tracks.new().strips.new("Strip", start, data.action)
    data.action = None
    for name, value in settings.items():
        setattr(strip, name, value)
    return strip


def nla(emitter):
    key(emitter, "location", {1: (0, 0, 0), 5: (2, 0, 1), 9: (0, 0, 0)}, "BEZIER")
    push_down(emitter, 3, scale=1.5, repeat=3)


def modifiers(emitter):
    key(emitter, "location", {1: (0, 0, 0), 5: (2, 0, 1), 9: (0, 0, 0)}, "BEZIER")
    x, y, _ = curves_of(emitter)
    x.modifiers.new("CYCLES")
    y.modifiers.new("NOISE").scale = 3


def rigid_body(emitter):
    bpy.ops.mesh.primitive_plane_add(size=20)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 4), rotation=(0.3, 0.4, 0))
    bpy.ops.rigidbody.object_add()
    emitter.parent, emitter.location = bpy.context.object, (1, 0, 0)


def cloth(emitter):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2)
    activate(bpy.context.object).modifiers.new("Cloth", "CLOTH")
    emitter.parent, emitter.parent_type = bpy.context.object, "VERTEX"


RIGS = (
    keys,
    parent,
    hidden_parent,
    bone,
    follow_path,
    child_of,
    track_to,
    driver,
    scene_frame_driver,
    nla,
    modifiers,
    rigid_body,
    cloth,
)
