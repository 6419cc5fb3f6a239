"""One particle over its life, against physics."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import integrate
from support import api, at_seconds, layer_of, make, reset, widget

vectors = st.tuples(*[st.floats(-10, 10, width=32)] * 3)


@given(launch=vectors, gravity=vectors, drag=st.sampled_from([0, 1e-6, 0.01, 0.2, 3, 40]), age=st.floats(0, 3))
def test_flight_matches_numerical_integration(launch, gravity, drag, age):
    reset()
    speed = float(np.linalg.norm(launch))
    emitter = make(speed=speed, direction=launch, gravity=gravity, use_drag=True, drag=drag)
    found = api.particles(emitter, at_seconds(age))
    position, velocity = integrate(np.zeros(3), np.array(launch), lambda _, v: gravity - drag * v, age, 400)
    np.testing.assert_allclose(found.position[0], position, atol=1e-4)
    np.testing.assert_allclose(found.velocity[0], velocity, atol=2e-4)


@pytest.mark.parametrize("easing", ["LINEAR", "OUT_CUBIC", "IN_OUT_SINE", "OUT_ELASTIC", "IN_CIRC", "OUT_BOUNCE"])
@pytest.mark.parametrize("speed", [3, -3])
def test_velocity_is_the_rate_of_change_of_position(easing, speed):
    emitter = make(speed=speed, life=2, easing=easing, gravity=(0, 1, -2), use_drag=True, drag=0.5)
    before, now, after = (api.particles(emitter, at_seconds(0.6 + step)) for step in (-0.002, 0, 0.002))
    np.testing.assert_allclose(now.velocity, (after.position - before.position) / 0.004, atol=5e-3)


def test_random_values_are_even_and_independent():
    found = api.particles(make(count=100_000, volume=(2, 4, 6), offset=(1, 0, 0), size=(1, 0)), 1)
    unit = np.column_stack([(found.position - (0, -2, -3)) / (2, 4, 6), found.size])
    assert unit.min() >= 0 and unit.max() <= 1
    for column in unit.T:
        counts, _ = np.histogram(column, 20, (0, 1))
        assert ((counts - 5000) ** 2 / 5000).sum() < 43.8  # chi-squared, 19 degrees of freedom, p = 0.001
    neighbours = np.column_stack([unit[1:], unit[:-1]])
    assert np.abs(np.corrcoef(neighbours.T) - np.eye(8)).max() < 0.015


def test_palettes_are_picked_evenly_and_independently():
    palettes = {"colors": [(1, 0, 0), (0, 0, 0)], "end_colors": [(0, 1, 0), (0, 0, 1), (0, 0, 0)]}
    emitter = make(count=6000, life=2, use_end_colors=True, intensity=4, **palettes)
    colors, counts = np.unique(api.particles(emitter, at_seconds(1)).color, axis=0, return_counts=True)
    assert {tuple(color) for color in colors.tolist()} == {
        (r, g, b, 1) for r in (0, 2) for g, b in ((2, 0), (0, 2), (0, 0))
    }
    assert counts == pytest.approx(1000, abs=100)


def test_local_and_world_axes():
    emitter = make((5, 0, 0), speed=1, direction=(0, 0, 1), offset=(0, 0, 2), gravity=(0, 0, -2))
    emitter.rotation_euler = (math.pi / 2, 0, 0)
    assert api.particles(emitter, at_seconds(1)).position[0] == pytest.approx((5, -3, -1), abs=1e-5)
    layer_of(emitter).local_direction = False
    assert api.particles(emitter, at_seconds(1)).position[0] == pytest.approx((5, -2, 0), abs=1e-5)


def test_smoke_follows_its_rate_drag_and_curves():
    emitter = make(
        emission="RATE",
        rate=2000.5,
        loop=True,
        life=(1, 4),
        size=(1, 2),
        speed=4,
        direction=(0, 0, 1),
        use_drag=True,
        drag=0.2,
        use_alpha_curve=True,
        alpha_curve=[(0, 0), (0.6, 1), (1, 0)],
        use_size_curve=True,
        size_curve=[(0, 0), (0.8, 0.8), (1, 0.8)],
    )
    found = api.particles(emitter, at_seconds(10))
    assert len(found) == pytest.approx(2000.5 * 2.5, rel=0.02)
    np.testing.assert_allclose(found.position[:, 2], 20 * (1 - np.exp(-0.2 * found.age)), atol=1e-4)
    layer_of(emitter).life, layer_of(emitter).size = (4, 4), (2, 2)
    found = api.particles(emitter, at_seconds(10))
    np.testing.assert_allclose(found.color[:, 3], np.interp(found.age / 4, (0, 0.6, 1), (0, 1, 0)), atol=5e-3)
    np.testing.assert_allclose(found.size, 2 * np.minimum(found.age / 4, 0.8), atol=5e-3)


def test_curves_and_ramps_are_blenders_own_and_edits_show_at_once():
    emitter = make(life=1, use_alpha_curve=True, use_color_ramp=True)
    mapping, ramp = widget(layer_of(emitter), "alpha_curve").mapping, widget(layer_of(emitter), "color_ramp").color_ramp
    api.particles(emitter, 5)
    mapping.curves[0].points.new(0.3, 0.2)
    ramp.interpolation = "B_SPLINE"
    ramp.elements.new(0.4).color = (0.1, 0.9, 0.3, 0.5)
    for age in (0, 0.2, 0.55, 0.99):
        color = api.particles(emitter, at_seconds(age)).color[0]
        mapping.update()  # only Blender's own evaluation needs it
        expected = np.array(ramp.evaluate(age)) * (1, 1, 1, mapping.evaluate(mapping.curves[0], age))
        np.testing.assert_allclose(color, expected, atol=1e-3)
