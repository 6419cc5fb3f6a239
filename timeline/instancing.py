"""Where a mesh's vertex or face instancing puts the objects that are parented to it."""

from typing import Literal

import numpy as np
from bpy.types import Object

from ..core.history.track import Floats
from ..properties.assets import read_array
from ..properties.stubs import mesh_of

MAX_INSTANCES = 10_000  # of one emitter
_TRACK_AXES: dict[str, Literal["X", "Y", "Z", "-X", "-Y", "-Z"]] = {
    "POS_X": "X", "POS_Y": "Y", "POS_Z": "Z", "NEG_X": "-X", "NEG_Y": "-Y", "NEG_Z": "-Z",
}  # fmt: skip


def instancer_of(obj: Object) -> Object | None:
    """The nearest ancestor that instances it."""
    parent = obj.parent
    while parent and not (parent.instance_type in ("VERTS", "FACES") and parent.type == "MESH"):
        parent = parent.parent
    return parent


def count(instancer: Object) -> int:
    return len(mesh_of(instancer).vertices if instancer.instance_type == "VERTS" else mesh_of(instancer).polygons)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)


def _on_vertices(instancer: Object, child: Object) -> tuple[Floats, Floats]:
    places = read_array(mesh_of(instancer).vertices, "co", 3, np.float32).astype(float)
    if not instancer.use_instance_vertices_rotation:
        return np.eye(3), places
    track = _TRACK_AXES[child.track_axis]
    up = child.up_axis
    if up == track[-1]:
        up = "Y" if up == "Z" else "Z"
    normals = (each.vector for each in mesh_of(instancer).vertex_normals)
    return np.array([each.to_track_quat(track, up).to_matrix() for each in normals]).reshape(-1, 3, 3), places


def _on_faces(instancer: Object) -> tuple[Floats, Floats]:
    """Z is the face's normal, and X lies along its first edge."""
    mesh = mesh_of(instancer)
    corners = read_array(mesh.vertices, "co", 3, np.float32)[read_array(mesh.loops, "vertex_index", 1, np.int32)[:, 0]]
    first = read_array(mesh.polygons, "loop_start", 1, np.int32)[:, 0]
    z, edge = read_array(mesh.polygons, "normal", 3, np.float32).astype(float), corners[first + 1] - corners[first]
    y = _unit(np.cross(z, edge))
    axes = np.stack([np.cross(y, z), y, z], axis=2)
    if instancer.use_instance_faces_scale:
        axes *= np.sqrt(read_array(mesh.polygons, "area", 1, np.float32))[..., None] * instancer.instance_faces_scale
    return axes, read_array(mesh.polygons, "center", 3, np.float32).astype(float)


def matrices(instancer: Object, instancer_world: Floats, child: Object, child_world: Floats) -> Floats:
    """The child's (n, 4, 4) world matrices, one for each instance."""
    is_faces = instancer.instance_type == "FACES"
    axes, places = _on_faces(instancer) if is_faces else _on_vertices(instancer, child)
    local = np.tile(np.eye(4), (len(places), 1, 1))
    local[:, :3, :3], local[:, :3, 3] = axes, places @ (np.linalg.pinv(child_world) @ instancer_world)[:3, :3].T
    if is_faces:  # Blender applies the turn and scale of the parent inverse a second time
        local[:, :3, :3] = np.array(child.matrix_parent_inverse)[:3, :3] @ axes
    return child_world @ local
