"""The example scenes of docs/guides.md, built by the guides' own steps, and the demo scene.

Each function fills an empty scene and returns the frame that shows it best. The extension must be enabled.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import bpy
from bl_ext.user_default.emberline import api
from bl_ext.user_default.emberline.properties.versions import fcurves
from mathutils import Vector

ops = bpy.ops.emberline


def plain_material(color: Sequence[float], roughness: float = 0.7) -> Any:
    material = bpy.data.materials.new("Surface")
    material.use_nodes, material.diffuse_color = True, (*color, 1)
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Roughness"].default_value = (*color, 1), roughness
    return material


def new_set(
    eye: Sequence[float], target: Sequence[float], last_frame: int, sky: Sequence[float] = (0.012, 0.014, 0.022)
) -> Any:
    """A floor, a moon and a camera."""
    scene = bpy.context.scene
    bpy.ops.mesh.primitive_plane_add(size=2000, location=(0, 0, -0.001))
    bpy.context.object.name = "Floor"
    bpy.context.object.data.materials.append(plain_material((0.07, 0.07, 0.075), 0.45))
    bpy.ops.object.light_add(type="SUN", location=(0, 0, 30), rotation=(0.8, 0.3, -0.4))
    bpy.context.object.data.energy = 0.6
    bpy.ops.object.camera_add(location=eye, rotation=(Vector(eye) - Vector(target)).to_track_quat("Z", "Y").to_euler())
    scene.camera, scene.frame_end = bpy.context.object, last_frame
    scene.camera.data.lens, scene.camera.data.clip_end = 40, 3000
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (*sky, 1)
    return scene


def add_preset(preset: str, location: Sequence[float] = (0, 0, 0)) -> Any:
    bpy.context.scene.cursor.location = location
    ops.add_emitter(preset=preset)
    return bpy.context.view_layer.objects.active


def cylinder(radius: float, depth: float, color: Sequence[float], **placement: Any) -> Any:
    bpy.ops.mesh.primitive_cylinder_add(radius=radius, depth=depth, **placement)
    bpy.ops.object.shade_smooth_by_angle()
    bpy.context.object.data.materials.append(plain_material(color, 0.4))
    return bpy.context.object


def curves_of(obj: Any) -> Any:
    return fcurves(obj.animation_data.action, obj.animation_data)


def muzzle_flash() -> int:
    scene = new_set((0.75, -1.9, 1.25), (0.35, 0, 1.05), 48)
    barrel = cylinder(0.025, 0.6, (0.25, 0.25, 0.28), location=(-0.3, 0, 1), rotation=(0, math.pi / 2, 0))
    bpy.ops.object.armature_add(radius=0.6, location=(-0.6, 0, 1), rotation=(0, math.pi / 2, 0))
    rig = bpy.context.object
    bpy.context.view_layer.update()
    placed = barrel.matrix_world.copy()
    barrel.parent, barrel.parent_type, barrel.parent_bone = rig, "BONE", "Bone"
    barrel.matrix_world = placed
    bone = rig.pose.bones[0]
    bone.rotation_mode = "XYZ"
    for frame, bone.rotation_euler.z in ((12, 0), (24, 0.2), (44, 0)):
        bone.keyframe_insert("rotation_euler", frame=frame)

    bpy.ops.object.mode_set(mode="POSE")
    rig.data.bones.active = rig.data.bones[0]
    flash = add_preset("Muzzle Flash")
    ops.trigger_at_interval(start=10, end=19, interval=3)
    for point in curves_of(flash)[0].keyframe_points:  # G in the Dope Sheet
        point.co_ui.x += 2
    scene.frame_set(18)
    ops.reseed_shot()
    return 18


def fireworks() -> int:
    scene = new_set((0, -52, 3), (0, 0, 11.5), 168)
    launchers = [add_preset("Fireworks", (-9, 0, 0))]
    for x in (9, 9):
        bpy.ops.object.duplicate()
        launchers.append(bpy.context.view_layer.objects.active)
        launchers[-1].location.x += x
    for frame in (38, 47, 56, 74, 83, 92, 110, 114, 118):
        scene.timeline_markers.new("Beat", frame=frame).select = True
    for launcher in launchers:
        launcher.select_set(True)
    ops.trigger_on_markers(take_turns=True, lead=34)
    return 70


def _logs() -> None:
    for turn in range(5):
        angle = turn * math.tau / 5
        place = (0.2 * math.cos(angle), 0.2 * math.sin(angle), 0.1)
        cylinder(0.045, 0.6, (0.06, 0.03, 0.015), location=place, rotation=(0, -1.25, angle))


def campfire() -> int:
    new_set((0.3, -3.6, 1.3), (0.35, 0, 0.7), 96)
    _logs()
    effect = add_preset("Campfire", (0, 0, 0.02)).emberline.effect.emberline
    effect.use_loop, effect.loop_frames = True, 96
    bpy.ops.object.duplicate()
    small = bpy.context.view_layer.objects.active
    small.location.x, small.scale = 1.1, (0.3, 0.3, 0.3)
    return 30


def rocket_trail() -> int:
    scene = new_set((38, -17, 9), (25, 0, 12), 24, sky=(0.1, 0.17, 0.3))
    scene.render.use_motion_blur, scene.render.motion_blur_shutter, scene.camera.data.lens = True, 0.2, 24
    bpy.ops.curve.primitive_nurbs_path_add()
    path = bpy.context.object
    for point, place in zip(
        path.data.splines[0].points, ((-45, 25, 1), (-15, 30, 22), (10, 6, 6), (35, -6, 15), (62, 4, 20)), strict=True
    ):
        point.co = (*place, 1)
    path.data.resolution_u = 64
    missile = cylinder(0.14, 1.8, (0.8, 0.8, 0.8))
    follow = missile.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_fixed_location, follow.use_curve_follow = path, True, True
    follow.forward_axis, follow.up_axis = "TRACK_NEGATIVE_Z", "UP_Y"
    for frame, follow.offset_factor in ((1, 0), (25, 1)):  # about 120 m in a second
        follow.keyframe_insert("offset_factor", frame=frame)
    for point in curves_of(missile)[0].keyframe_points:
        point.interpolation = "LINEAR"

    exhaust = add_preset("Rocket Trail", (0, 0, 0.9))
    exhaust.parent = missile
    for frame, exhaust.emberline.size in ((1, 2.2), (20, 1.4)):  # the throttle
        exhaust.keyframe_insert("emberline.size", frame=frame)
    return 19


def spell() -> int:
    new_set((1.1, -6.4, 2.6), (1.1, 0, 0.6), 110)
    layers = add_preset("Magic Spell").emberline.effect.emberline.layers
    ribbon = api.add_layer(layers[0].id_data, like=layers["Motes"])
    ribbon.name, ribbon.orientation, ribbon.use_trail, ribbon.shape, ribbon.arc = "Ribbon", "RIBBON", False, "RING", 0
    ribbon.ring_width, ribbon.orbit, ribbon.speed, ribbon.size, ribbon.life, ribbon.intensity = (
        0,
        (9, 9),
        (2, 2),
        (0.2, 0.2),
        (0.9, 0.9),
        3,
    )
    for layer in layers:
        for item in layer.colors:
            red, green, blue = item.color
            item.color = (red * 0.5, blue, green * 0.7)  # from blue to green
    return 55


def figure() -> Any:
    """Someone who sits on a log, and holds out their hands to the origin."""
    cylinder(0.19, 1.3, (0.12, 0.07, 0.04), location=(1.05, 0.75, 0.19), rotation=(math.pi / 2, 0, 0.62))
    joints = [(0, 0, 0.48, 0.15), (0.05, 0, 0.72, 0.135), (0.12, 0, 0.93, 0.16), (0.18, 0, 1.09, 0.05)]
    joints += [(0.21, 0, 1.17, 0.095), (0.22, 0, 1.31, 0.1)]
    bones = [(number, number + 1) for number in range(5)]
    arm = ((0.12, 0.21, 0.97, 0.06), (0.3, 0.24, 0.74, 0.045), (0.53, 0.14, 0.79, 0.03), (0.61, 0.12, 0.9, 0.04))
    leg = ((0.1, 0.12, 0.47, 0.095), (0.46, 0.19, 0.5, 0.065), (0.48, 0.19, 0.06, 0.045), (0.68, 0.21, 0.04, 0.045))
    for (root, limb), side in itertools.product(((2, arm), (0, leg)), (1, -1)):
        bones += itertools.pairwise([root, *range(len(joints), len(joints) + len(limb))])
        joints += [(x, y * side, z, radius) for x, y, z, radius in limb]
    body = bpy.data.objects.new("Figure", bpy.data.meshes.new("Figure"))
    bpy.context.scene.collection.objects.link(body)
    body.data.from_pydata([each[:3] for each in joints], bones, [])
    body.modifiers.new("Skin", "SKIN").use_smooth_shade = True
    body.modifiers.new("Subdivision", "SUBSURF").levels = 2
    for vertex, (*_, radius) in zip(body.data.skin_vertices[0].data, joints, strict=True):
        vertex.radius = (radius, radius)
    body.location, body.rotation_euler.z = (1.05, 0.75, 0), math.pi + 0.62
    body.data.materials.append(plain_material((0.55, 0.45, 0.38)))
    return body


def _window(y: float) -> None:
    """A pane with glazing bars, facing Y."""
    bpy.ops.mesh.primitive_cube_add(location=(0.3, y, 1), scale=(1.5, 0.003, 1))
    glass = plain_material((1, 1, 1), 0)
    glass.node_tree.nodes["Principled BSDF"].inputs["Transmission Weight"].default_value = 1
    glass.use_raytrace_refraction, glass.thickness_mode = True, "SLAB"
    bpy.context.object.data.materials.append(glass)
    bpy.context.object.name, bpy.context.object.display_type = "Pane", "WIRE"
    for x, z, width, height in ((-0.5, 1, 0.025, 1), (1.22, 1, 0.025, 1), (0.3, 0.36, 1.5, 0.025)):
        bpy.ops.mesh.primitive_cube_add(location=(x, y, z), scale=(width, 0.03, height))
        bpy.context.object.data.materials.append(plain_material((0.5, 0.45, 0.4)))


def bloom(scene: Any) -> None:
    tree = scene.compositing_node_group = bpy.data.node_groups.new("Bloom", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    nodes = [tree.nodes.new(kind) for kind in ("CompositorNodeRLayers", "CompositorNodeGlare", "NodeGroupOutput")]
    nodes[1].inputs["Type"].default_value, nodes[1].inputs["Strength"].default_value = "Bloom", 0.6
    for number, (before, after) in enumerate(itertools.pairwise(nodes), 1):
        tree.links.new(before.outputs[0], after.inputs[0])
        after.location.x = 300 * number


def camp_set() -> Any:
    scene = new_set((0.35, -4.2, 1.15), (0.42, 0, 0.72), 96, sky=(0.004, 0.006, 0.014))
    moon = scene.objects["Sun"].data
    moon.energy, moon.color = 0.12, (0.5, 0.65, 1)
    scene.objects["Floor"].data.materials[0] = plain_material((0.13, 0.11, 0.08), 0.9)
    _logs()
    figure()
    for x, y, radius in ((-2.4, 3.5, 0.2), (-0.9, 6, 0.25), (2.9, 4.5, 0.22), (1.2, 8, 0.3), (-4.2, 7, 0.3)):
        cylinder(radius, 9, (0.25, 0.2, 0.16), location=(x, y, 4), rotation=(0, x / 60, 0))
    bloom(scene)
    return scene


def night() -> int:
    """A campfire that lights a figure, seen through a window, with depth of field and bloom. For Blender 5.2."""
    scene = camp_set()
    _window(-1.7)
    fire = add_preset("Campfire", (0, 0, 0.02))
    focus = scene.camera.data.dof
    focus.use_dof, focus.focus_object, focus.aperture_fstop = True, fire, 1.2
    scene.eevee.use_raytracing = True
    scene.eevee.use_bokeh_jittered, scene.eevee.bokeh_overblur = True, 0  # or all behind the pane has the pane's blur
    return 30


def block(name: str, place: Sequence[float], size: Sequence[float], color: Sequence[float], tilt: float = 0) -> Any:
    bpy.ops.mesh.primitive_cube_add(size=1, location=place, scale=size, rotation=(0, tilt, 0))
    bpy.context.object.name = name
    bpy.context.object.data.materials.append(plain_material(color, 0.35))
    return bpy.context.object


def _car() -> list[Any]:
    """It drives past in four seconds."""
    paint = (0.35, 0.03, 0.02)
    body = block("Car", (0, 0, 0.55), (3.6, 1.5, 0.55), paint)
    parts = [block("Cabin", (-0.2, 0, 0.52), (1.9, 1.35, 0.5), (0.02, 0.025, 0.03))]
    for x, y in itertools.product((-1.15, 1.15), (-0.7, 0.7)):
        parts.append(cylinder(0.32, 0.22, (0.01, 0.01, 0.01), location=(x, y, -0.23), rotation=(math.pi / 2, 0, 0)))
    for part in parts:
        part.parent = body
    for frame, x in ((1, 9), (96, -3)):
        body.location = x, 3, 0.55
        body.keyframe_insert("location", frame=frame)
    for curve in curves_of(body):
        curve.extrapolation = "LINEAR"
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"
    return [body, parts[0]]


def workshop_set() -> None:
    """What the particles should hit is selected."""
    scene = new_set((1.6, -6.3, 3.4), (0.6, 0.6, 1.1), 96, sky=(0.045, 0.065, 0.11))
    moon = scene.objects["Sun"]
    moon.data.energy, moon.data.color, moon.rotation_euler = 3, (0.6, 0.75, 1), (-0.5, 0.7, 0)
    steel, wood = (0.16, 0.17, 0.19), (0.2, 0.12, 0.07)
    solid = [
        scene.objects["Floor"],
        block("Roof", (-0.9, 0, 2.55), (3.6, 2.8, 0.06), steel, 0.12),
        block("Table", (-1.3, -0.3, 0.85), (1.5, 1, 0.06), steel),
        block("Ramp", (0.2, -0.3, 0.42), (1.76, 0.9, 0.04), wood, 0.5),
        *_car(),
    ]
    for x, y in itertools.product((-1, 1), repeat=2):
        height = 2.53 - 0.2 * x
        block("Post", (-0.9 + 1.7 * x, 1.3 * y, height / 2), (0.08, 0.08, height), wood)
        block("Leg", (-1.3 + 0.68 * x, -0.3 + 0.43 * y, 0.41), (0.05, 0.05, 0.82), steel)
    for obj in scene.objects:
        obj.select_set(obj in solid)


def welding() -> int:
    """Sparks bounce off a table and roll down a ramp, while rain splashes on the roof and on a passing car."""
    workshop_set()
    ops.make_colliders()
    add_preset("Rain", (0.8, 0.5, 0)).emberline.controls["Amount"].value = 2
    torch = add_preset("Sparks", (-1.35, -0.3, 1.08))
    torch.rotation_euler.y, torch.emberline.controls["Force"].value = 2.1, 0.7
    return 52


def hit_and_shield() -> int:
    scene = new_set((0, -7.5, 2.2), (0, 0, 0.9), 48)
    block("Crate", (2.7, -0.9, 0.35), (0.7, 0.7, 0.7), (0.3, 0.22, 0.14))
    add_preset("Shield", (1.4, 0, 0))
    add_preset("Hit", (-1.6, -0.5, 1.25))
    bloom(scene)
    return 4


def demo() -> int:
    scene = new_set((0, -9.5, 2.6), (0, 0, 1.3), 96)
    for preset, place in (("Campfire", (-0.2, -1.5, 0)), ("Fountain", (3, 3, 0)), ("Magic Spell", (-2.6, 0, 0))):
        add_preset(preset, place)
    add_preset("Portal", (-1.5, 5, 1.6)).rotation_euler.x = math.pi / 2
    sparks = add_preset("Sparks", (2, -1.5, 0.4))
    sparks.rotation_euler.y = -0.4
    scene.frame_set(1)
    return 28


GUIDES = (muzzle_flash, fireworks, campfire, night, rocket_trail, spell, welding, hit_and_shield)
