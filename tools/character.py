"""A skinned figure for the example scenes and the benchmarks, made of capsules round its bones."""

import math
from typing import Any

import bmesh
import bpy
import numpy as np
from examples import curves_of, plain_material
from mathutils import Matrix, Vector

# It faces X. Each bone has a parent, a head, a tail and the radii at both.
_SPINE = {
    "Hips": ("", (0, 0, 0.95), (0, 0, 1.15), 0.14, 0.125),
    "Chest": ("Hips", (0, 0, 1.15), (0.01, 0, 1.38), 0.125, 0.15),
    "Neck": ("Chest", (0.01, 0, 1.42), (0.02, 0, 1.6), 0.055, 0.05),
    "Head": ("Neck", (0.03, 0, 1.64), (0.02, 0, 1.71), 0.085, 0.1),
}
_LIMBS = {
    "Thigh": ("Hips", (0, 0.09, 0.92), (0.02, 0.1, 0.51), 0.088, 0.06),
    "Shin": ("Thigh", (0.02, 0.1, 0.51), (-0.01, 0.1, 0.08), 0.06, 0.04),
    "Foot": ("Shin", (-0.02, 0.1, 0.05), (0.15, 0.1, 0.035), 0.048, 0.035),
    "Arm": ("Chest", (0, 0.18, 1.43), (0, 0.27, 1.15), 0.06, 0.042),
    "Forearm": ("Arm", (0, 0.27, 1.15), (0.03, 0.3, 0.9), 0.043, 0.03),
    "Hand": ("Forearm", (0.03, 0.3, 0.88), (0.04, 0.305, 0.8), 0.036, 0.03),
}
_BONES = _SPINE | {
    f"{name}.{side}": (f"{parent}.{side}" if parent in _LIMBS else parent, *np.multiply(ends, (1, sign, 1)), a, b)
    for name, (parent, *ends, a, b) in _LIMBS.items()
    for side, sign in (("L", 1), ("R", -1))
}


def _body(voxel: float) -> Any:
    balls = bmesh.new()
    for _, head, tail, first, last in _BONES.values():
        for part in np.linspace(0, 1, 24):
            place = Matrix.Translation(Vector(head).lerp(Vector(tail), part))
            bmesh.ops.create_icosphere(balls, subdivisions=2, radius=first + (last - first) * part, matrix=place)
    balls.to_mesh(mesh := bpy.data.meshes.new("Body"))
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new("Body", mesh))
    obj.modifiers.new("Join", "REMESH").voxel_size = voxel
    obj.modifiers.new("Smooth", "SMOOTH").iterations = round(0.002 / voxel**2)
    obj.data = bpy.data.meshes.new_from_object(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    obj.modifiers.clear()
    obj.data.shade_smooth()
    return obj


def _skin(obj: Any, rig: Any) -> None:
    """Each vertex follows the bones whose capsules are nearest."""
    places, gaps = np.array([each.co for each in obj.data.vertices]), []
    for _, head, tail, first, last in _BONES.values():
        way = np.subtract(tail, head)
        part = ((places - head) @ way / (way @ way)).clip(0, 1)
        gaps.append(np.linalg.norm(places - head - part[:, None] * way, axis=1) - first - (last - first) * part)
    weights = np.exp((np.min(gaps, axis=0) - gaps) / 0.012)
    for name, own in zip(_BONES, (weights / weights.sum(axis=0)).round(2), strict=True):
        group = obj.vertex_groups.new(name=name)
        for weight in np.unique(own[own > 0]):
            group.add(np.flatnonzero(own == weight).tolist(), weight, "REPLACE")
    obj.parent = obj.modifiers.new("Skin", "ARMATURE").object = rig


def _dress(obj: Any) -> None:
    obj.data.materials.clear()
    for color in ((0.03, 0.09, 0.4), (0.55, 0.03, 0.03), (0.6, 0.36, 0.24), (0.6, 0.45, 0.08)):
        obj.data.materials.append(plain_material(color, 0.55))
    for face in obj.data.polygons:
        _, y, z = face.center
        is_bare = z > 1.53 or (abs(y) > 0.21 and z < 1.2)
        face.material_index = 2 if is_bare else 3 if z < 0.16 else int(z > 0.99)


def character(voxel: float = 0.012) -> tuple[Any, Any]:
    """Its mesh and its rig."""
    obj = _body(voxel)
    bpy.ops.object.armature_add(enter_editmode=True, location=(0, 0, 0))
    rig = bpy.context.object
    bones = rig.data.edit_bones
    bones.remove(bones[0])
    for name, (parent, head, tail, *_) in _BONES.items():
        bone = bones.new(name)
        bone.head, bone.tail, bone.parent = head, tail, bones.get(parent)
        bone.align_roll((0, 1, 0))  # so that each swings forward about its Z
    bpy.ops.object.mode_set(mode="OBJECT")
    _skin(obj, rig)
    _dress(obj)
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    return obj, rig


def pose(rig: Any, frame: int, **bones: tuple[float, float, float]) -> None:
    """An underscore in a name stands for its dot."""
    for name, angles in bones.items():
        bone = rig.pose.bones[name.replace("_", ".")]
        bone.rotation_euler = angles
        bone.keyframe_insert("rotation_euler", frame=frame)


def walk(rig: Any, speed: float = 1.05) -> None:
    """For ever, in strides of 28 frames."""
    for frame in range(1, 30, 2):
        for side, shift in (("L", 0), ("R", math.pi)):
            turn = (frame - 1) / 28 * math.tau + shift
            swings = {
                "Thigh": -0.4 * math.sin(turn) - 0.1,
                "Shin": 0.1 + 0.95 * max(math.cos(turn + 0.5), 0) ** 2,
                "Arm": 0.4 * math.sin(turn),
                "Forearm": 0.2 * math.sin(turn) - 0.4,
            }
            pose(rig, frame, **{f"{name}_{side}": (0, 0, angle) for name, angle in swings.items()})
        rig.location = speed * (frame - 1) / 24, 0, -0.025 * math.sin(turn) ** 2
        rig.keyframe_insert("location", frame=frame)
    for curve in curves_of(rig):
        cycles = curve.modifiers.new("CYCLES")
        cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"
        curve.update()
