"""Meshes that deform in each of Blender's ways, and their surfaces as plain `frame_set` gives them."""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from scenery import primitive
from support import empty, key


def shape_key(obj=None, frames=(1, 49), by=(0, 0, 2)):
    """It lifts a plane by 2 m."""
    obj = obj or primitive("plane")
    obj.shape_key_add()
    for point in obj.shape_key_add(name="Lift").data:
        point.co = np.add(point.co, by)
    key(obj.data.shape_keys, 'key_blocks["Lift"].value', dict(zip(frames, (0, 1), strict=True)))
    return obj


def armature(obj=None):
    """Its upper half bends, while the rig walks."""
    obj = obj or primitive("uv_sphere", segments=16, ring_count=12)
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    group = obj.vertex_groups.new(name="Bone")
    for vertex in obj.data.vertices:
        group.add([vertex.index], min(max(vertex.co.z + 0.5, 0), 1), "REPLACE")
    obj.parent = obj.modifiers.new("Skin", "ARMATURE").object = rig
    rig.pose.bones[0].rotation_mode = "XYZ"
    key(rig, 'pose.bones["Bone"].rotation_euler', {1: (0, 0, 0), 20: (1.2, 0, 0), 50: (-1, 0.5, 0)}, "BEZIER")
    key(rig, "location", {1: (0, 0, 0), 50: (1, 0, 0)})
    return obj


def cloth():
    obj = primitive("grid", x_subdivisions=6, y_subdivisions=6)
    obj.vertex_groups.new(name="Pin").add(range(7), 1, "REPLACE")
    obj.modifiers.new("Cloth", "CLOTH").settings.vertex_group_mass = "Pin"
    return obj


def nodes():
    obj, tree = primitive("monkey"), bpy.data.node_groups.new("Sway", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeInputSceneTime", "GeometryNodeTransform", "NodeGroupOutput")
    given, time, turn, out = map(tree.nodes.new, kinds)
    tree.links.new(given.outputs[0], turn.inputs["Geometry"])
    tree.links.new(time.outputs["Seconds"], turn.inputs["Translation"])
    tree.links.new(turn.outputs[0], out.inputs[0])
    obj.modifiers.new("Sway", "NODES").node_group = tree
    return obj


def boolean():
    obj, cutter = primitive("cube"), primitive("ico_sphere", subdivisions=2, radius=1.2)
    cutter.hide_render = True
    key(cutter, "location", {1: (2, 0.1, 0.4), 50: (-0.6, 0.3, 0.7)})
    obj.modifiers.new("Cut", "BOOLEAN").object = cutter
    return obj


def hooked_curve():
    """With a bevel."""
    bpy.ops.curve.primitive_bezier_curve_add()
    obj = bpy.context.object
    obj.data.bevel_depth = 0.2
    hook = obj.modifiers.new("Hook", "HOOK")
    hook.object = empty()
    hook.vertex_indices_set([0, 1, 2])
    key(hook.object, "location", {1: (0, 0, 0), 50: (0, 0, 2)})
    return obj


def alembic(folder):
    obj, path = armature(), str(folder / "cache.abc")
    bpy.ops.wm.alembic_export(filepath=path, start=1, end=50, as_background_job=False)
    bpy.data.batch_remove([obj.parent, obj])
    bpy.ops.wm.alembic_import(filepath=path, as_background_job=False, set_frame_range=False)
    return next(each for each in bpy.context.scene.objects if each.type == "MESH")


KINDS = {each.__name__: each for each in (shape_key, armature, cloth, nodes, boolean, hooked_curve)}
KINDS |= {"alembic": alembic} if bpy.app.build_options.alembic else {}


def deforming(kind, folder):
    return alembic(folder) if kind == "alembic" else KINDS[kind]()


def world_vertices(obj):
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    return np.array([evaluated.matrix_world @ each.co for each in mesh.vertices]), mesh


def surfaces(obj, last):
    """A tree for each frame, in the world, from playing the scene. Each quad is there with both its diagonals."""
    found = {}
    for frame in range(1, last + 1):
        bpy.context.scene.frame_set(frame)
        vertices, mesh = world_vertices(obj)
        faces = [each.vertices[:] for each in mesh.loop_triangles]
        faces += [
            np.roll(it.vertices, turn)[:3].tolist() for it in mesh.polygons if it.loop_total == 4 for turn in range(4)
        ]
        found[frame] = BVHTree.FromPolygons(vertices.tolist(), faces)
    return found


def distances(tree, points):
    return np.array([tree.find_nearest(each)[3] for each in np.asarray(points).tolist()])
