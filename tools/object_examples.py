"""The shots of docs/guides.md that use objects.

Each fills an empty scene by its guide's steps, and returns the frame that shows it best. Its `_set` builds only
Blender's part, for the window tests.
"""

import math
import random
from collections.abc import Sequence
from typing import Any

import bpy
from character import character, pose, walk
from examples import add_preset, block, bloom, camp_set, curves_of, new_set, ops, plain_material
from mathutils import Matrix, Vector


def _key(obj: Any, path: str, keys: dict[int, Any], interpolation: str = "BEZIER") -> None:
    owner, _, name = path.rpartition(".")
    for frame, value in keys.items():
        setattr(obj.path_resolve(owner) if owner else obj, name, value)
        obj.keyframe_insert(path, frame=frame)
    for point in (it for each in curves_of(obj) if each.data_path == path for it in each.keyframe_points):
        point.interpolation = interpolation


def _lamp(location: Sequence[float], watts: float, color: Sequence[float]) -> None:
    bpy.ops.object.light_add(type="POINT", location=location, radius=0.5)
    bpy.context.object.data.energy, bpy.context.object.data.color = watts, color


def _emit(preset: str, source: Any) -> None:
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = source
    ops.emit_from_object(preset=preset)


def walking_set() -> Any:
    scene = new_set((2.7, -4.1, 1.15), (1.6, 0, 0.98), 120)
    body, rig = character()
    walk(rig)
    _lamp((3.6, -2.5, 2.8), 130, (1, 0.9, 0.8))
    _lamp((0, 2.2, 2.6), 160, (0.4, 0.6, 1))
    bloom(scene)
    return body


def burning_character() -> int:
    """A walking figure burns away from feet to head, into embers of its own colours."""
    bpy.context.view_layer.objects.active = walking_set()
    bpy.context.scene.frame_set(18)
    ops.disintegrate()
    return 46


def duel_set() -> tuple[Any, Any]:
    """The sword, and the mage's rig."""
    scene = new_set((-0.2, -6.4, 1.6), (-0.2, 0, 1.5), 72)
    _lamp((0, 2.5, 3), 120, (0.5, 0.6, 1))
    _lamp((-1, -3.5, 3), 70, (1, 0.9, 0.8))
    (_, fighter), (body, mage) = character(0.016), character(0.016)
    fighter.name, mage.name, body.name = "Fighter", "Mage", "Robe"
    fighter.location.x, mage.location.x, mage.rotation_euler.z = -1.6, 1.6, -math.pi / 2 - 0.3
    for frame, swing in ((1, -0.4), (16, -3.3), (21, -3.4), (28, -0.1), (40, -0.2), (47, -3.2), (72, -0.4)):
        pose(fighter, frame, Arm_R=(0, 0, swing), Forearm_R=(0, 0, swing * 0.15), Chest=(0, 0, -swing * 0.06 - 0.15))
    pose(fighter, 1, Thigh_L=(0, 0, -0.35), Shin_L=(0, 0, 0.25), Thigh_R=(0, 0, 0.25), Arm_L=(0, 0, 0.5))
    for frame, a, b in ((1, 0.2, 0.3), (24, 1.5, 0.7), (48, 0.6, 1.4), (72, 0.2, 0.3)):
        pose(mage, frame, Arm_L=(0.5 + a * 0.7, 0, -0.6), Arm_R=(-0.5 - b * 0.7, 0, -0.7), Forearm_L=(0, 0, -0.4 * a))
    sword = block("Sword", (0, 0.42, 0), (0.045, 1.05, 0.008), (0.7, 0.7, 0.75))
    sword.parent, sword.parent_type, sword.parent_bone = fighter, "BONE", "Hand.R"
    bloom(scene)
    return sword, mage


def sword_and_lightning() -> int:
    """A sword leaves an eroding trail between hilt and tip, and lightning joins two moving hands."""
    sword, mage = duel_set()
    _emit("Sword Trail", sword)
    bpy.context.view_layer.objects.active = mage
    bpy.ops.object.mode_set(mode="POSE")
    mage.data.bones.active = mage.data.bones["Hand.L"]
    bolt = add_preset("Lightning")
    bolt.scale, bolt.emberline.target = (0.5, 0.5, 0.5), mage
    ops.target_bone(bone="Hand.R")
    return 27


def sky_set() -> None:
    """With a Drone that flies by, and a Path."""
    scene = new_set((0, -19, 2), (0, 0, 4.7), 120, sky=(0.05, 0.09, 0.2))
    scene.objects["Sun"].data.energy, scene.objects["Sun"].data.color = 3.5, (1, 0.7, 0.5)
    block("Launcher", (-6, 0, 0.3), (1.2, 1, 0.6), (0.1, 0.12, 0.08))
    bpy.ops.mesh.primitive_uv_sphere_add(scale=(0.7, 0.7, 0.2))
    (drone := bpy.context.object).data.materials.append(plain_material((0.05, 0.05, 0.06), 0.3))
    drone.name = "Drone"
    _key(drone, "location", {1: (8, 2, 3), 60: (4, 0, 6), 120: (-1, -2, 5)})
    bpy.ops.curve.primitive_bezier_curve_add(location=(0, -11, 4.1), rotation=(0.9, 0.12, 0), radius=7)
    bpy.context.object.name, bpy.context.object.scale.y = "Path", 0.3
    bloom(scene)


def missiles_and_birds() -> int:
    """Missiles curve toward a drone and burst on it, while birds follow a path, each flapping in its own time."""
    sky_set()
    for preset, target in (("Birds", "Path"), ("Homing Missiles", "Drone")):
        add_preset(preset, (-6, 0, 0.6)).emberline.target = bpy.data.objects[target]
    return 45


def _rocks() -> Any:
    rocks = bpy.data.collections.new("Rocks")
    kinds = (("Granite", (0.3, 0.28, 0.26), 4), ("Sandstone", (0.45, 0.25, 0.1), 2), ("Basalt", (0.03, 0.03, 0.035), 1))
    for number, (name, color, weight) in enumerate(kinds):
        bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3)
        rock, dice = bpy.context.object, random.Random(number)
        for _ in range(22):  # chips flat faces off
            normal, depth = Vector([dice.gauss() for _ in "xyz"]).normalized(), dice.uniform(0.6, 0.85)
            for vertex in rock.data.vertices:
                vertex.co -= normal * max(vertex.co.dot(normal) - depth, 0)
        rock.data.transform(Matrix.Diagonal((1, 0.9, 0.85, 1)))
        rock.data.shade_smooth()
        rock.data.set_sharp_from_angle(angle=0.4)
        rock.data.materials.append(plain_material(color))
        rock.name, rock.emberline.weight = name, weight
        rock.users_collection[0].objects.unlink(rock)
        rocks.objects.link(rock)
    return rocks


def quarry_set() -> None:
    """With a camera that orbits, and a collection of Rocks."""
    scene = new_set((0, -13, 2.8), (0, 0, 2.5), 144, sky=(0.05, 0.065, 0.1))
    scene.objects["Sun"].data.energy = 2.5
    scene.camera.parent = pivot = bpy.data.objects.new("Orbit", None)
    scene.collection.objects.link(pivot)
    _key(pivot, "rotation_euler", {8: (0, 0, 0), 80: (0, 0, 2.2)})
    _rocks()
    bloom(scene)


def rock_explosion() -> int:
    """Mixed rocks slow to a stop while the camera orbits, and then fall."""
    quarry_set()
    scene = bpy.context.scene
    scene.objects["Floor"].modifiers.new("Collision", "COLLISION")
    add_preset("Explosion").scale = 0.6, 0.6, 0.6
    debris = add_preset("Debris")
    debris.scale = 2, 2, 2
    for layer in debris.emberline.effect.emberline.layers[:2]:
        layer.mesh_collection, layer.shading = bpy.data.collections["Rocks"], "OBJECT"
        layer.colors.clear()
        layer.colors.add().color = 1, 1, 1
    _key(scene, "emberline.time_scale", {6: 1, 18: 0, 64: 0, 76: 1})
    return 40


def gust() -> int:
    """A campfire lights a figure, turns blue, and bends in a gust with the smoke beside it."""
    scene = camp_set()
    fire = add_preset("Campfire", (0, 0, 0.02))
    _key(fire, "emberline.recolor", {24: (0, 0.25, 1, 0), 48: (0, 0.25, 1, 1)})
    add_preset("Smoke", (-1.1, 2.5, 0)).scale = 0.5, 0.5, 0.5
    scene.frame_set(48)
    ops.add_gust(heading=math.pi)
    return 72


def title_set() -> Any:
    scene = new_set((0, -7.5, 1), (0, 0, 1), 144)
    bpy.data.objects.remove(scene.objects["Floor"])
    bpy.ops.object.text_add(location=(0, 0, 1), rotation=(math.pi / 2, 0, 0))
    words = bpy.context.object
    words.data.body, words.data.align_x, words.data.align_y = "EMBERLINE", "CENTER", "CENTER"
    return words


def logo() -> int:
    """Text forms from particles, holds, and peels away from left to right, on a transparent film."""
    _emit("Logo Reveal", title_set())
    render = bpy.context.scene.render
    render.film_transparent, render.image_settings.color_mode = True, "RGBA"
    return 92


SHOTS = (burning_character, sword_and_lightning, missiles_and_birds, rock_explosion, logo, gust)
