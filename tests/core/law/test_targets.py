"""Seeking, settling and following, against where Blender itself puts the target."""

import math

import bpy
import numpy as np
import pytest
from deformers import distances, shape_key, surfaces
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Euler
from object_shots import aimed, moving_empty, text
from scenery import primitive
from support import add_layer, api, assert_same, at_seconds, empty, key, layer_of, make, reset


def where(obj, frame):
    bpy.context.scene.frame_set(frame)
    return np.array(obj.matrix_world.translation)


@settings(max_examples=10)
@given(st.integers(3, 60), st.floats(1, 5), st.floats(-8, 8), st.booleans())
def test_a_seeker_arrives_on_a_moving_target_and_its_children_start_there(frames, turn, speed, has_forces):
    reset()
    forces = {"use_turbulence": has_forces, "use_ground": has_forces, "use_drag": has_forces, "gravity": (0, 0, -9)}
    emitter = aimed(target := moving_empty(), life=frames / 24, speed=speed, target_turn=turn, **forces)
    add_layer(emitter, emission="DEATH", parent=layer_of(emitter))
    last, burst = api.particles(emitter, 1 + frames - 1e-4), api.particles(emitter, 100)
    assert last.layer[0] == 0 and list(burst.layer) == [1]
    for found in (last, burst):
        np.testing.assert_allclose(found.position[0], where(target, 1 + frames), atol=2e-3)


def test_a_seeker_leaves_at_its_launch_and_its_velocity_is_its_paths():
    emitter = aimed(moving_empty(), life=2, speed=5, direction=(0, 1, 0))
    np.testing.assert_allclose(api.particles(emitter, 1).velocity[0], (0, 5, 0), atol=1e-3)
    a, b, c = (api.particles(emitter, frame) for frame in (20.3, 20.5, 20.7))
    np.testing.assert_allclose(b.velocity, (c.position - a.position) * 24 / 0.4, atol=5e-3)


def test_arrivals_fill_the_spread_evenly():
    emitter = aimed(empty(location=(5, 0, 0)), count=20_000, life=1, target_radius=2)
    radii = np.linalg.norm(api.particles(emitter, 24.9999).position - (5, 0, 0), axis=1)
    assert radii.max() < 2.001 and (radii < 1).mean() == pytest.approx(0.125, abs=0.008)


def test_with_no_target_a_layer_flies_as_it_would():
    own = {"count": 20, "speed": 3, "gravity": (0, 0, -9), "use_ground": True, "ground_height": -1}
    emitter, plain = aimed(None, **own), make(**own)
    plain.emberline.seed = emitter.emberline.seed
    assert_same(api.particles(emitter, 40), api.particles(plain, 40))


def test_a_logo_forms_holds_and_leaves_from_left_to_right():
    logo = text(location=(1, 0, 2), rotation=(math.pi / 2, 0, 0))
    timing = {"arrival": (0.5, 1), "hold": 1, "leaving": 2, "life": 6}
    emitter = aimed(logo, count=1500, target_mode="SETTLE", volume=(8, 8, 8), gravity=(0, 0, -2), **timing)
    tree, formed = surfaces(logo, 1)[1], api.particles(emitter, at_seconds(1)).position
    assert np.median(distances(tree, api.particles(emitter, at_seconds(0.2)).position)) > 1
    assert distances(tree, formed).max() < 1e-4
    np.testing.assert_array_equal(api.particles(emitter, at_seconds(1.99)).position, formed)
    fallen = (formed - api.particles(emitter, at_seconds(3)).position)[:, 2]
    has_left, x = fallen > 0, formed[:, 0]
    assert has_left.mean() == pytest.approx(0.5, abs=0.04) and x[has_left].max() < x[~has_left].min() + 0.01
    assert fallen.max() == pytest.approx(1, abs=0.02)  # a second at 2 m/s²
    assert len(api.particles(emitter, at_seconds(5))) == pytest.approx(750, abs=60)


def test_settled_particles_ride_a_deforming_target_until_they_leave():
    key(target := shape_key(), "location", {1: (0, 0, 0), 49: (0, 0, 2)})
    emitter = aimed(target, count=50, target_mode="SETTLE", arrival=(0.25, 0.25), hold=0.75, leaving=0)
    for seconds, height in ((0.5, 1), (1, 2), (2, 2)):
        np.testing.assert_allclose(api.particles(emitter, at_seconds(seconds)).position[:, 2], height, atol=1e-3)


def _line(*points):
    curve = bpy.data.curves.new("Path", "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", [each for point in points for each in (*point, 1)])
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new("Path", curve))
    return obj


def test_a_curve_is_travelled_at_an_even_pace_wherever_it_stands():
    key(path := _line((0, 0, 0), (0.1, 0, 0), (3, 0, 0), (3, 0, 1)), "location", {1: (0, 0, 0), 97: (0, 8, 0)})
    emitter = aimed(path, life=4, target_mode="FOLLOW")
    for seconds, place in ((0, (0, 0, 0)), (1, (1, 2, 0)), (3.5, (3, 7, 0.5))):
        np.testing.assert_allclose(api.particles(emitter, at_seconds(seconds)).position[0], place, atol=1e-3)


def test_spread_and_twist_make_a_right_handed_helix():
    emitter = aimed(_line((0, 0, 0), (0, 0, 4)), count=2000, life=4, target_mode="FOLLOW", target_radius=0.5)
    layer_of(emitter).target_twist = 2 * math.pi
    a, b = (api.particles(emitter, at_seconds(each)).position @ (1, 1j, 0) for each in (1, 2))
    np.testing.assert_allclose(b, a * 1j, atol=1e-3)
    assert np.abs(a).max() <= 0.5001 and (np.abs(a) < 0.25).mean() == pytest.approx(0.25, abs=0.03)


def test_lanes_stay_side_by_side_round_a_closed_curve():
    bpy.ops.curve.primitive_bezier_circle_add(radius=3)
    bpy.context.object.data.transform((tilt := Euler((0.7, 0.6, 0)).to_matrix()).to_4x4())
    emitter = aimed(bpy.context.object, count=50, life=4, target_mode="FOLLOW", target_radius=0.5)
    found = np.array([api.particles(emitter, frame).position for frame in (1, 20, 45, 70, 96)]) @ tilt
    assert np.ptp(found[..., 2], axis=0).max() < 1e-3 < np.ptp(found[0, :, 2])
    assert np.ptp(np.hypot(found[..., 0], found[..., 1]), axis=0).max() < 0.02


def test_a_target_that_cannot_serve_is_named():
    emitter = aimed(empty(), target_mode="SETTLE")
    with pytest.raises(ValueError, match='its target "Empty" is no mesh, curve or text'):
        api.particles(emitter, 1)
    emitter.emberline.target = primitive("cube")
    assert len(api.particles(emitter, 1)) == 1
