"""The example scenes of docs/objects.md. Each fills an empty scene and returns the frame that shows it best."""

import math
import random
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bl_ext.user_default.emberline import api
from character import character, pose, walk
from examples import add_preset, block, bloom, curves_of, new_set, ops, plain_material
from mathutils import Matrix, Vector, noise


def _configure(layer: Any, **settings: Any) -> Any:
    for name, value in settings.items():
        if name in ("colors", "end_colors"):
            getattr(layer, name).clear()
            for color in value:
                getattr(layer, name).add().color = color
        else:
            setattr(layer, name, value)
    return layer


def _emitter(name: str, location: Sequence[float] = (0, 0, 0)) -> Any:
    """With no layers yet."""
    emitter = api.add_emitter(None, location)
    emitter.name = emitter.emberline.effect.name = name
    bpy.context.view_layer.objects.active = emitter
    ops.remove_layer()
    return emitter


def _layer(emitter: Any, name: str, **settings: Any) -> Any:
    return _configure(api.add_layer(emitter.emberline.effect), name=name, **settings)


def _fading(rise: float = 0, hold: float = 0) -> dict[str, Any]:
    return {"use_alpha_fade": True, "alpha_fade": (rise, hold)}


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


def _on_bone(obj: Any, rig: Any, bone: str) -> Any:
    obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE", bone
    return obj


def burning_character() -> int:
    """A walking figure burns away from feet to head, into embers of its own colours."""
    scene = new_set((3.1, -4.5, 1.25), (1.75, 0, 1.15), 120)
    body, rig = character()
    walk(rig)
    _lamp((3.6, -2.5, 2.8), 130, (1, 0.9, 0.8))
    _lamp((0, 2.2, 2.6), 160, (0.4, 0.6, 1))
    scene.frame_set(12)
    bpy.context.view_layer.objects.active = body
    ops.disintegrate(seconds=2.5, count=40_000)
    bloom(scene)
    return 48


def _streaks() -> Any:
    """Across U from hilt to tip, and along V from the old end to the blade. It wears away toward the old end."""
    u, v = np.meshgrid(np.linspace(0, 1, 256), np.linspace(0, 1, 256))
    grain = np.vectorize(lambda x, y: noise.fractal((x * 22, y * 3.5, 0), 0.7, 2, 3))(u, v) * 0.5 + 0.5
    left = ((v * 1.15 + u * 0.35 - 0.3 - grain * 0.95) * 7).clip(0, 1)
    alpha = left * (u**2 * 0.5 + np.exp(-(((u - 0.96) / 0.025) ** 2))) * ((1 - u) * 50).clip(0, 1)
    image = bpy.data.images.new("Streaks", 256, 256, alpha=True)
    image.pixels = np.dstack([np.ones((256, 256, 3)), alpha.clip(0, 1)]).ravel().tolist()
    image.pack()
    return image


def sword_and_lightning() -> int:
    """A sword leaves an eroding trail between hilt and tip, and lightning joins two moving hands."""
    scene = new_set((-0.2, -6.9, 1.6), (-0.2, 0, 1.55), 72)
    _lamp((0, 2.5, 3), 120, (0.5, 0.6, 1))
    _lamp((-1, -3.5, 3), 70, (1, 0.9, 0.8))
    (_, fighter), (_, mage) = character(0.016), character(0.016)
    fighter.location.x, mage.location.x, mage.rotation_euler.z = -1.6, 1.6, -math.pi / 2 - 0.3
    for frame, swing in ((1, -0.4), (16, -3.3), (21, -3.4), (28, -0.1), (40, -0.2), (47, -3.2), (72, -0.4)):
        pose(fighter, frame, Arm_R=(0, 0, swing), Forearm_R=(0, 0, swing * 0.15), Chest=(0, 0, -swing * 0.06 - 0.15))
    pose(fighter, 1, Thigh_L=(0, 0, -0.35), Shin_L=(0, 0, 0.25), Thigh_R=(0, 0, 0.25), Arm_L=(0, 0, 0.5))
    for frame, a, b in ((1, 0.2, 0.3), (24, 1.5, 0.7), (48, 0.6, 1.4), (72, 0.2, 0.3)):
        pose(mage, frame, Arm_L=(0.5 + a * 0.7, 0, -0.6), Arm_R=(-0.5 - b * 0.7, 0, -0.7), Forearm_L=(0, 0, -0.4 * a))
    sword = _on_bone(block("Sword", (0, 0, 0), (0.045, 1.05, 0.008), (0.7, 0.7, 0.75)), fighter, "Hand.R")
    sword.location.y = 0.42

    trail = _on_bone(_emitter("Sword Trail"), fighter, "Hand.R")
    blade = {"orientation": "BLADE", "blade_start": (0, 0.1, 0), "blade_end": (0, 0.97, 0), "life": (0.22, 0.22)}
    look = {"appearance": "TEXTURE", "texture": _streaks(), "colors": [(1, 0.5, 0.15)], "end_colors": [(1, 0.08, 0.01)]}
    _layer(trail, "Trail", **blade, **look, rate=960, intensity=6, use_end_colors=True)
    sparks = {"offset": (0, 0.9, 0), "speed": (0.1, 0.7), "inherit_velocity": 0.12, "gravity": (0, 0, -3)}
    spark = {"size": (0.008, 0.016), "life": (0.2, 0.7), "colors": [(1, 0.35, 0.06)], "orientation": "STRETCHED"}
    _layer(trail, "Sparks", emission="DISTANCE", density=45, intensity=20, **sparks, **spark, **_fading())

    bolt = _on_bone(_emitter("Lightning"), mage, "Hand.L")
    bolt.emberline.target = _on_bone(bpy.data.objects.new("Other Hand", None), mage, "Hand.R")
    scene.collection.objects.link(bolt.emberline.target)
    held = {"emission": "BURST", "count": 2, "life": (1, 1), "speed": (0, 0), "orientation": "BEAM", "seed": 1}
    jagged = {"beam_noise": 0.16, "beam_sag": 0.1, "branches": 3, "beam_bends": 3}
    _layer(bolt, "Core", **held, **jagged, size=(0.012, 0.025), colors=[(0.45, 0.6, 1)], intensity=30)
    _layer(bolt, "Glow", **held, **jagged, size=(0.2, 0.2), colors=[(0.1, 0.2, 1)], intensity=0.5)
    flicker = {"rate": 12, "life": (0.2, 0.2), "size": (0.3, 0.3), "speed": (0, 0), "colors": [(0.25, 0.4, 1)]}
    _layer(bolt, "Light", **flicker, orientation="LIGHT", max_lights=1, light_power=12, use_twinkle=True, space="LOCAL")
    bloom(scene)
    return 27


def _bird() -> Any:
    """It flies along Y, and beats its wings once in twelve frames."""
    side = [(0.07, 0.16, 0), (0.07, -0.1, 0), (0.4, 0.2, 0), (0.42, -0.03, 0), (0.85, -0.1, 0), (0.14, -0.5, 0)]
    points = [(0, 0.42, 0), (0, -0.25, 0), (0, 0, -0.09), *side, *((-x, y, z) for x, y, z in side)]
    half = [(0, 3, 4), (0, 4, 1), (3, 5, 6), (3, 6, 4), (5, 7, 6), (1, 8, 14), (0, 2, 3), (2, 1, 4)]
    mesh = bpy.data.meshes.new("Bird")
    mesh.from_pydata(points, [], half + [[i + 6 * (2 < i < 9) for i in face] for face in half if 14 not in face])
    mesh.materials.append(plain_material((0.75, 0.75, 0.72)))
    bird = bpy.data.objects.new("Bird", mesh)
    bird.shape_key_add()
    beat = bird.shape_key_add(name="Beat")
    beat.slider_min = -1
    for point in beat.data:
        point.co.z += max(abs(point.co.x) - 0.15, 0) ** 1.3 * 0.85
    _key(mesh.shape_keys, 'key_blocks["Beat"].value', {1: 1, 7: -0.8, 13: 1})
    return bird


def missiles_and_birds() -> int:
    """Missiles curve toward a drone and burst on it, while birds follow a path, each flapping in its own time."""
    scene = new_set((0, -21, 2), (0, 0, 5.2), 120, sky=(0.07, 0.12, 0.24))
    scene.objects["Sun"].data.energy, scene.objects["Sun"].data.color = 2.5, (1, 0.75, 0.55)
    block("Launcher", (-7, 0, 0.3), (1.2, 1, 0.6), (0.1, 0.12, 0.08))
    bpy.ops.mesh.primitive_uv_sphere_add(scale=(0.7, 0.7, 0.2))
    (drone := bpy.context.object).data.materials.append(plain_material((0.05, 0.05, 0.06), 0.3))
    _key(drone, "location", {1: (8, 2, 3), 60: (5, 0, 6.5), 120: (-1, -2, 5)})

    launcher = _emitter("Missiles", (-7, 0, 0.7))
    launcher.emberline.target = drone
    launch = {"speed": (9, 13), "direction_mode": "CONE", "spread": 0.7, "life": (1.4, 1.9), "size": (0.16, 0.16)}
    seek = {"use_target": True, "target_radius": 0.4, "use_turbulence": True, "turbulence_size": 4, "turbulence": 0.5}
    hot = {"colors": [(1, 0.4, 0.1)], "intensity": 14}
    _layer(launcher, "Missile", rate=4, **launch, **seek, **hot, orientation="STRETCHED", stretch=0.3)
    puffs = {"life": (1.2, 2), "speed": (0, 0.2), "direction_mode": "OUTWARD", "size": (0.3, 0.5), "alpha": 0.35}
    smoke = {"blend": "NORMAL", "shading": "LIT", "use_size_fade": True, "size_fade": (0.25, 1)}
    fire = {"count": 14, "life": (0.25, 0.5), "speed": (1, 5), "size": (0.7, 1.3), "end_colors": [(0.4, 0.02, 0)]}
    air = {"direction_mode": "OUTWARD", "use_drag": True, "drag": 4, "emission": "DEATH", **_fading(0, 0.2)}
    shards = {"count": 70, "life": (0.4, 1.1), "speed": (3, 11), "size": (0.03, 0.06), "gravity": (0, 0, -7)}
    for name, own in (
        ("Smoke", {"emission": "PATH", "rate": 130, **puffs, **smoke, **_fading()}),
        ("Fireball", {**air, **hot, **fire, "use_end_colors": True, "intensity": 7}),
        ("Sparks", {**air, **hot, **shards, "orientation": "STRETCHED"}),
    ):
        _layer(launcher, name, **own)
        layers = launcher.emberline.effect.emberline.layers
        api.set_parent(layers[-1], layers[0])

    bpy.ops.curve.primitive_bezier_curve_add(location=(0, -7, 5.6), rotation=(0.9, 0.12, 0), radius=9)
    path, flock = bpy.context.object, _emitter("Birds")
    path.scale.y, flock.emberline.target = 0.5, path
    flight = {"use_target": True, "target_mode": "FOLLOW", "target_radius": 1.1, "target_twist": 2, "life": (5, 7)}
    body = {"orientation": "VELOCITY", "mesh": _bird(), "shading": "OBJECT", "size": (0.5, 0.7), "speed": (0, 0)}
    beats = {"use_cycle": True, "cycle_frames": 12, "cycle_speed": (0.8, 1.2)}
    _layer(flock, "Birds", rate=7, prewarm=True, **flight, **body, **beats)
    bloom(scene)
    return 66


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


def rock_explosion() -> int:
    """Mixed rocks slow to a stop while the camera orbits, and then fall."""
    scene = new_set((0, -13, 2.6), (0, 0, 1.9), 144, sky=(0.05, 0.065, 0.1))
    scene.objects["Sun"].data.energy = 2.5
    scene.objects["Floor"].modifiers.new("Collision", "COLLISION")
    scene.camera.parent = pivot = bpy.data.objects.new("Orbit", None)
    scene.collection.objects.link(pivot)
    _key(pivot, "rotation_euler", {8: (0, 0, 0), 80: (0, 0, 2.2)})
    _key(scene, "emberline.time_scale", {6: 1, 18: 0, 64: 0, 76: 1})
    add_preset("Explosion", (0, 0, 0.1))
    thrown = {"emission": "BURST", "loop": False, "life": (8, 8), "direction_mode": "CONE", "gravity": (0, 0, -9.81)}
    tumbling = {"use_rotation": True, "rotation_max": (6.28,) * 3, "spin_min": (-7,) * 3, "spin_max": (7,) * 3}
    rocks = {"orientation": "MESH", "mesh_collection": _rocks(), "shading": "OBJECT", "use_collision": True}
    emitter = _emitter("Rocks", (0, 0, 0.35))
    for name, count, size, speed in (("Boulders", 45, (0.2, 0.55), (4, 8.5)), ("Gravel", 400, (0.04, 0.14), (3, 11))):
        _layer(
            emitter, name, **thrown, **tumbling, **rocks, count=count, size=size, speed=speed, spread=1.15, friction=0.5
        )
    bloom(scene)
    return 40


def logo() -> int:
    """Text forms from particles, holds, and peels away from left to right, on a transparent film."""
    scene = new_set((0, -7.5, 1), (0, 0, 1), 144)
    bpy.data.objects.remove(scene.objects["Floor"])
    scene.render.film_transparent, scene.render.image_settings.color_mode = True, "RGBA"
    bpy.ops.object.text_add(location=(0, 0, 1), rotation=(math.pi / 2, 0, 0), radius=1.15)
    words = bpy.context.object
    words.data.body, words.data.align_x, words.data.align_y = "EMBERLINE", "CENTER", "CENTER"
    words.hide_render = words.hide_viewport = True
    emitter = _emitter("Logo", (0, 0, 1))
    emitter.emberline.target = words
    cloud = {"emission": "BURST", "loop": False, "count": 40_000, "shape": "SPHERE", "radius": 3.5, "speed": (0, 0.6)}
    settle = {"use_target": True, "target_mode": "SETTLE", "arrival": (0.7, 1.6), "hold": 1.2, "leaving": 1.8}
    wind = {"gravity": (0.9, 0, 1.1), "use_turbulence": True, "turbulence": 0.5, "turbulence_size": 1.6}
    look = {"colors": [(1, 0.3, 0.04), (1, 0.5, 0.12), (1, 0.16, 0.02)], "intensity": 1.2, "size": (0.012, 0.03)}
    _layer(
        emitter,
        "Embers",
        **cloud,
        **settle,
        **wind,
        **look,
        **_fading(0.1, 0.75),
        life=(5.4, 6),
        direction_mode="OUTWARD",
    )
    return 92


SHOTS = (burning_character, sword_and_lightning, missiles_and_birds, rock_explosion, logo)
