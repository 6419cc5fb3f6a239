"""Our trees and ray cast, against Blender's."""

import numpy as np
from bl_ext.user_default.emberline.core.environment.groups import Groups, Instances, RigidGroup
from bl_ext.user_default.emberline.core.environment.trees import CollisionMesh
from hypothesis import given
from hypothesis import strategies as st
from mathutils.bvhtree import BVHTree


def cast(group, origins, ways):
    with np.errstate(all="ignore"):
        return Groups((group,)).cast(np.zeros(len(origins), np.intp), origins.T.astype("f"), ways.T.astype("f"))


@given(st.integers(0, 2**31), st.integers(1, 300), st.integers(1, 5))
def test_random_instances_of_triangles_of_all_sizes(seed, count, copies):
    dice = np.random.default_rng(seed)
    sizes = dice.choice([0.1, 0.1, 0.3, 8], (count, 1, 1))
    vertices = (dice.uniform(-1, 1, (count, 1, 3)) + dice.normal(size=(count, 3, 3)) * sizes).reshape(-1, 3)
    matrices = np.tile(np.eye(4), (copies, 1, 1))
    matrices[:, :3, :3] = np.linalg.qr(dice.normal(size=(copies, 3, 3)))[0] * dice.uniform(0.5, 2, (copies, 1, 3))
    matrices[:, :3, 3] = dice.normal(size=(copies, 3))
    mesh = CollisionMesh.of(vertices, np.arange(3 * count).reshape(-1, 3))
    origins, ways = dice.normal(size=(2, 100, 3)) * 2
    normal_x, normal_y, normal_z, fractions, labels = cast(RigidGroup((Instances(mesh, matrices, 7),)), origins, ways)

    world = np.concatenate([vertices @ each[:3, :3].T + each[:3, 3] for each in matrices])
    reference = BVHTree.FromPolygons(world.tolist(), np.arange(len(world)).reshape(-1, 3).tolist())
    for number, (origin, way) in enumerate(zip(origins, ways, strict=True)):
        _, normal, _, distance = reference.ray_cast(origin, way, np.linalg.norm(way))
        assert (normal is None) == (fractions[number] > 1)
        if normal is not None:
            assert abs(fractions[number] * np.linalg.norm(way) - distance) < 1e-3 and labels[number] == 7
            assert abs(np.dot(normal, (normal_x[number], normal_y[number], normal_z[number]))) > 0.9999


@given(st.integers(0, 2**31), st.floats(0, 200))
def test_no_ray_slips_between_triangles(seed, distance):
    """Each is aimed at a shared corner or edge of a fine grid."""
    dice, side = np.random.default_rng(seed), 24
    rows, columns = np.indices((side, side)).reshape(2, -1)
    turn = np.linalg.qr(dice.normal(size=(3, 3)))[0]
    vertices = (np.column_stack([rows, columns, 0 * rows]) * 0.01 @ turn + distance).astype("f")
    first = np.flatnonzero((rows < side - 1) & (columns < side - 1))[:, None]
    triangles = np.vstack([first + np.array([0, 1, side]), first + np.array([1, side + 1, side])])
    inner = np.flatnonzero(
        (rows % (side - 2) > 0) & (columns % (side - 2) > 0) & (np.maximum(rows, columns) < side - 1)
    )
    aims = np.vstack([vertices[inner], (vertices[inner] + vertices[inner + 1]) / 2])
    ways = (dice.normal(size=aims.shape) * 0.5 + np.array([0, 0, 4])) @ turn
    group = RigidGroup((Instances(CollisionMesh.of(vertices, triangles), np.eye(4)[None]),))
    assert cast(group, aims - ways / 2, ways)[3].max() < 1
