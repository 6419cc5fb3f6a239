"""The shapes that presets emit from or draw until they are given the artist's own."""

import numpy as np
from bl_ext.user_default.emberline.core.model.assets import Mesh
from numpy.typing import NDArray

Floats = NDArray[np.floating]

_AROUND = 10
WING_POSES = 10


def _joined(grids: list[Floats]) -> Mesh:
    """Each is rows of points."""
    triangles, first = [], 0
    for grid in grids:
        rows, columns, _ = grid.shape
        corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).ravel() + first
        triangles.append((corner[:, None] + (0, 1, columns + 1, 0, columns + 1, columns)).reshape(-1, 3))
        first += rows * columns
    every = np.concatenate(triangles)
    return Mesh.of(np.concatenate([each.reshape(-1, 3) for each in grids]).round(3), every, np.zeros((len(every), 6)))


def _limb(*joints: tuple[float, float, float, float]) -> Floats:
    """Level rings, each as its X, Z, half width and half depth."""
    angles = np.linspace(0, 2 * np.pi, _AROUND + 1)
    return np.array([[(x + a * np.cos(t), b * np.sin(t), z) for t in angles] for x, z, a, b in joints])


def figure() -> Mesh:
    """1.8 m tall, facing along -Y. Its V is the share of its area that lies higher, which is the order of births."""
    trunk = _limb(
        (0, 0.84, 0.1, 0.07), (0, 0.95, 0.17, 0.11), (0, 1.12, 0.135, 0.095), (0, 1.33, 0.175, 0.115),
        (0, 1.46, 0.2, 0.085), (0, 1.52, 0.055, 0.055), (0, 1.57, 0.052, 0.058), (0, 1.63, 0.075, 0.09),
        (0, 1.72, 0.08, 0.097), (0, 1.78, 0.055, 0.07), (0, 1.805, 0.005, 0.005),
    )  # fmt: skip
    leg = _limb(
        (0.16, 0, 0.05, 0.12), (0.155, 0.08, 0.036, 0.042), (0.14, 0.34, 0.058, 0.062), (0.125, 0.5, 0.052, 0.055),
        (0.1, 0.78, 0.082, 0.088), (0.085, 0.94, 0.08, 0.09),
    )  # fmt: skip
    arm = _limb(
        (0.37, 0.74, 0.008, 0.02), (0.36, 0.82, 0.02, 0.042), (0.345, 0.9, 0.025, 0.028), (0.3, 1.08, 0.042, 0.042),
        (0.275, 1.17, 0.038, 0.04), (0.225, 1.38, 0.054, 0.056), (0.19, 1.47, 0.03, 0.04),
    )  # fmt: skip
    whole = _joined([trunk, leg, arm, *((each * (-1, 1, 1))[:, ::-1] for each in (leg, arm))])
    corners = whole.vertices[whole.triangles]
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    low, high, z = corners[..., 2].min(axis=1), corners[..., 2].max(axis=1), corners[..., 2].reshape(-1, 1)
    above = np.clip((high - z) / (high - low), 0, 1) @ areas / areas.sum()
    uvs = np.column_stack([corners[..., 0].ravel() + corners[..., 1].ravel() * 0.5 + 0.5, above * 0.99 + 0.005])
    normals = np.zeros_like(whole.vertices)
    np.add.at(normals, whole.triangles, np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return Mesh.of(whole.vertices, whole.triangles, uvs.round(3), (), normals[whole.triangles].round(2))


def logo() -> Mesh:
    """The word LOGO, 2 m wide, standing on the emitter and facing along -Y."""

    def stroke(left: Floats, right: Floats) -> Floats:
        return np.insert(np.stack([left, right]), 1, 0, axis=2)

    def arc(x: float, start: float, end: float) -> Floats:
        turns = np.linspace(start, end, 33)
        outer, inner = ((x, 0.27) + np.column_stack([np.cos(turns), np.sin(turns)]) * each for each in (0.27, 0.165))
        return stroke(outer, inner)

    def bar(left: float, right: float, bottom: float, top: float) -> Floats:
        return stroke(np.array([(left, bottom), (right, bottom)]), np.array([(left, top), (right, top)]))

    letters = [bar(-1.05, -0.945, 0, 0.54), bar(-0.945, -0.71, 0, 0.1), bar(0.2, 0.365, 0.17, 0.27)]
    return _joined([*letters, arc(-0.4, 0, 2 * np.pi), arc(0.2, 0.75, 2 * np.pi), arc(0.8, 0, 2 * np.pi)])


def bird() -> Mesh:
    """It flies along Y. A preset holds no animation, so it has every pose of its wings, and a flipbook shows one."""
    spine = ((0.2, 0.002), (0.15, 0.026), (0.11, 0.024), (0.03, 0.045), (-0.1, 0.03), (-0.16, 0.014))
    turns = np.linspace(0, 2 * np.pi, 5)
    body = np.array([[(radius * np.cos(t), y, -radius * np.sin(t)) for t in turns] for y, radius in spine])
    tail = np.array([[(-x, y, 0), (x, y, 0)] for x, y in ((0.02, -0.12), (0.06, -0.26))])
    grids, columns = [body[:, ::-1], tail], [WING_POSES] * 2
    for pose in range(WING_POSES):
        beat = pose / WING_POSES * 2 * np.pi
        inner, outer = 0.15 + 0.65 * np.sin(beat), 0.8 * np.sin(beat - 0.9) - 0.1
        joints = np.cumsum([(0.02, 0), *(0.16 * np.array([np.cos(it), np.sin(it)]) for it in (inner, outer, outer))], 0)
        edges = zip(joints, (0.08, 0.12, 0.07, -0.07), (-0.08, -0.04, -0.05, -0.08), strict=True)
        wing = np.array([[(x, front, z), (x, back, z)] for (x, z), front, back in edges])
        grids += [wing[:, ::-1], wing * (-1, 1, 1)]
        columns += [pose] * 2
    whole = _joined(grids)
    across = np.repeat(np.add(columns, 0.5), [6 * (len(it) - 1) * (len(it[0]) - 1) for it in grids]) / (WING_POSES + 1)
    return Mesh.of(whole.vertices, whole.triangles, np.column_stack([across, np.full_like(across, 0.5)]).round(3))


MESHES = {"Bird": bird, "Figure": figure, "Logo": logo}
