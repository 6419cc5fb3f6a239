"""Shapes are evenly filled, and particles leave them the right way."""

import math

import bpy
import numpy as np
import pytest
from support import api, make

MANY = 100_000


def births(**settings):
    found = api.particles(make(count=MANY, speed=1, **settings), 1)
    return found.position, found.velocity


def assert_even(values):
    """Values that should be uniform from 0 to 1: Kolmogorov-Smirnov, at p = 0.001."""
    assert np.abs(np.sort(values) - np.linspace(0, 1, len(values))).max() < 1.95 / math.sqrt(len(values))


def polar(points):
    return np.hypot(points[:, 0], points[:, 1]), np.arctan2(points[:, 1], points[:, 0]) % math.tau


def test_a_ball_is_even():
    points, _ = births(shape="SPHERE", radius=2)
    radius = np.linalg.norm(points, axis=1)
    assert (radius < 1).mean() == pytest.approx(0.125, abs=0.005)
    assert_even((radius / 2) ** 3)
    for axis in range(3):
        assert_even((points[:, axis] / radius + 1) / 2)


def test_a_hemispheres_surface():
    points, directions = births(shape="HEMISPHERE", radius=2, use_surface=True, direction_mode="NORMAL")
    np.testing.assert_allclose(points, 2 * directions, atol=1e-5)
    assert_even(points[:, 2] / 2)


@pytest.mark.parametrize("surface", [False, True])
def test_a_cone(surface):
    points, directions = births(shape="CONE", radius=1, length=2, use_surface=surface, direction_mode="NORMAL")
    assert_even((points[:, 2] / 2) ** (2 if surface else 3))
    out = polar(points)[0] / (points[:, 2] / 2)
    if surface:
        np.testing.assert_allclose(out, 1, atol=1e-4)
        np.testing.assert_allclose((points * directions).sum(axis=1), 0, atol=1e-5)
        np.testing.assert_allclose(directions[:, 2], -(5**-0.5), atol=1e-5)  # outward, and so downward
    else:
        assert_even(out**2)


@pytest.mark.parametrize(("shape", "inner"), [("DISC", 0), ("RING", 1.5)])
def test_discs_rings_and_arcs(shape, inner):
    points, directions = births(shape=shape, radius=2, ring_width=0.5, arc=2, direction_mode="INWARD")
    radius, angle = polar(points)
    assert_even((radius**2 - inner**2) / (4 - inner**2))
    assert_even(angle / 2)
    np.testing.assert_allclose(directions * -radius[:, None], points, atol=1e-5)


def test_a_line_and_a_point():
    assert_even(births(shape="LINE", length=4)[0][:, 0] / 4 + 0.5)
    points, directions = births(shape="POINT", volume=(1, 1, 1), direction_mode="OUTWARD")
    assert not points.any()
    assert_even((directions[:, 1] + 1) / 2)


def test_a_boxs_faces_get_their_share():
    points, normals = births(volume=(1, 2, 3), use_surface=True, direction_mode="NORMAL")
    assert normals.mean(axis=0) == pytest.approx((0, 0, 0), abs=0.01)
    assert np.abs(normals).mean(axis=0) == pytest.approx(np.array([6, 3, 2]) / 11, abs=0.005)
    np.testing.assert_allclose((points * normals).sum(axis=1), np.abs(normals) @ (0.5, 1, 1.5), atol=1e-6)


def test_a_meshs_surface_and_normals():
    bpy.ops.mesh.primitive_cube_add(size=1, location=(9, 9, 9))
    bpy.context.object.scale = (1, 2, 3)
    points, normals = births(shape="MESH", shape_object=bpy.context.object, direction_mode="NORMAL")
    assert np.abs(normals).mean(axis=0) == pytest.approx(np.array([6, 3, 2]) / 11, abs=0.005)
    np.testing.assert_allclose((points * normals).sum(axis=1), np.abs(normals) @ (0.5, 1, 1.5), atol=1e-5)
    assert_even(points[normals[:, 0] > 0.5, 2] / 3 + 0.5)


def test_a_curve_is_filled_by_length(scene):
    curve = bpy.data.curves.new("Path", "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("POLY")
    spline.points.add(2)
    spline.points.foreach_set("co", [0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 9, 1])
    path = bpy.data.objects.new("Path", curve)
    scene.collection.objects.link(path)
    assert_even(births(shape="CURVE", shape_object=path)[0].sum(axis=1) / 10)


def test_a_missing_object_is_a_point():
    assert not births(shape="MESH")[0].any()


@pytest.mark.parametrize("mode", ["CONE", "NORMAL"])
def test_spread_fills_a_cone_evenly(mode):
    _, directions = births(direction_mode=mode, spread=0.5)
    np.testing.assert_allclose(np.linalg.norm(directions, axis=1), 1, atol=1e-5)
    assert_even((1 - directions[:, 2]) / (1 - math.cos(0.5)))
    assert_even(polar(directions)[1] / math.tau)


@pytest.mark.parametrize(("is_local", "expected"), [(True, (0, -1, 0)), (False, (0, 0, 1))])
def test_a_cone_of_directions_turns_with_the_emitter_only_if_asked(is_local, expected):
    emitter = make(speed=1, direction_mode="CONE", local_direction=is_local)
    emitter.rotation_euler.x = math.pi / 2
    assert api.particles(emitter, 1).velocity[0] == pytest.approx(expected, abs=1e-5)
