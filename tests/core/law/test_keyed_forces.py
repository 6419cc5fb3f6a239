"""Forces that are keyed, against numerical integration of the F-curves themselves."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import STREAM, add_layer, api, at_seconds, configure, curves_of, key, key_layer, layer_of, make, reset

THROWN = {"speed": 3, "direction": (1, 0, 0), "offset": (0, 1, 0)}
GUSTS = {1: (0, 0, 0), 10: (4, -2, 1), 22.5: (-3, 1, 0), 60: (0, 5, 0)}
CASES = {
    "gravity": ({}, {"gravity": GUSTS}),
    "wind": ({"use_drag": True, "drag": 1.5, "gravity": (0, 0, -5)}, {"wind": GUSTS}),
    "wind in thick air": ({"use_drag": True, "drag": 60}, {"wind": GUSTS}),
    "drag": ({"use_drag": True, "wind": (0, 2, 0)}, {"drag": {5: 0, 30: 4, 50: 0.3}, "gravity": GUSTS}),
    "attraction": ({"use_attraction": True, "attraction_point": (0, 0, 2)}, {"attraction": {8: 0.05, 30: 9}}),
    "all": (
        {"use_drag": True, "use_attraction": True, "attraction_point": (1, 0, 2)},
        {"gravity": GUSTS, "wind": GUSTS, "drag": {5: 0.2, 50: 5}, "attraction": {8: 7, 40: 1}},
    ),
}


def integrated(emitter, born, now, pace=lambda _: 1, steps_a_frame=20, is_whole=False):
    """A thrown particle's position and velocity, by the midpoint rule, between two frames, or its whole path."""
    layer, curves = layer_of(emitter), curves_of(emitter.emberline.effect)

    def acceleration(position, velocity, frame):
        values = {
            name: np.array(getattr(layer, name), float).ravel() for name in ("gravity", "wind", "drag", "attraction")
        }
        for curve in curves:
            values[curve.data_path.rpartition(".")[2]][curve.array_index] = curve.evaluate(frame)
        air = values["drag"] * (values["wind"] - velocity) * layer.use_drag
        return (
            values["gravity"]
            + air
            + values["attraction"] * (layer.attraction_point[:] - position) * layer.use_attraction
        )

    position, velocity = np.array((0.0, 1, 0)), np.array((3.0, 0, 0))
    frames = np.linspace(born, now, round((now - born) * steps_a_frame) + 1)
    path = [position]
    for frame in (frames[1:] + frames[:-1]) / 2:
        h = pace(frame) / (24 * steps_a_frame)
        half = velocity + acceleration(position, velocity, frame) * h / 2
        position, velocity = position + half * h, velocity + acceleration(position + velocity * h / 2, half, frame) * h
        path.append(position)
    return path if is_whole else (position, velocity)


def keyed(case, interpolation, shift=0, **settings):
    steady, keys = CASES[case]
    emitter = make(**THROWN | steady | settings)
    for name, own in keys.items():
        key_layer(layer_of(emitter), name, {frame + shift: value for frame, value in own.items()}, interpolation)
    return emitter


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("interpolation", ["CONSTANT", "BEZIER"])
def test_a_flight_bends_as_the_forces_change(case, interpolation):
    """A force is taken as its mean over each frame, which is exact for steps."""
    emitter = keyed(case, interpolation, **STREAM | {"rate": 24 / 7.3})
    found = api.particles(emitter, 66.6)
    for number, (position, velocity) in enumerate(zip(found.position, found.velocity, strict=True)):
        expected = integrated(emitter, 1 + number * 7.3, 66.6)
        np.testing.assert_allclose(position, expected[0], atol=2e-4 if interpolation == "CONSTANT" else 1e-2)
        np.testing.assert_allclose(velocity, expected[1], atol=2e-4 if interpolation == "CONSTANT" else 2e-2)
    assert number == 8


@settings(max_examples=25)
@given(st.integers(0, 700), st.integers(1, 700))
def test_any_stretch_between_the_keys(start, length):
    """Gravity steps on every frame, so a stretch has as many pieces as frames."""
    reset()
    emitter, born, now = make(**THROWN), 1 + start / 10, 1 + (start + length) / 10
    key_layer(layer_of(emitter), "gravity", {frame: (frame % 7, 0, -(frame % 4)) for frame in range(150)}, "CONSTANT")
    api.trigger(emitter, born)
    np.testing.assert_allclose(api.particles(emitter, now).position[0], integrated(emitter, born, now)[0], atol=1e-4)


def test_a_late_frame_is_as_exact_as_an_early_one():
    found = []
    for shift in (0, 100_000):
        emitter = keyed("all", "CONSTANT", shift, **STREAM | {"rate": 24}, life=2)
        found.append(api.particles(emitter, 60.5 + shift).position)
    np.testing.assert_allclose(*found, atol=2e-5)


def test_the_clock_sets_the_pace_and_the_frame_the_force():
    emitter = keyed("wind", "CONSTANT")
    key(emitter, "emberline.time_scale", {1: 0.5, 15: 0, 30: 2}, "CONSTANT")
    for frame in (12, 20, 45.5):
        expected = integrated(emitter, 1, frame, lambda at: 0.5 if at < 15 else 0 if at < 30 else 2)[0]
        np.testing.assert_allclose(api.particles(emitter, frame).position[0], expected, atol=2e-4)


def test_a_trail_and_the_children_lie_on_the_path_that_was_flown():
    emitter = keyed("wind", "BEZIER", use_trail=True, trail_length=1, trail_segments=4, size=0)
    configure(layer_of(emitter), use_turbulence=True)
    key_layer(layer_of(emitter), "turbulence", {1: 0, 40: 2})
    path = np.array([api.particles(emitter, frame).position[0] for frame in range(1, 50, 6)])
    add_layer(emitter, emission="PATH", parent=layer_of(emitter), rate=4)
    np.testing.assert_allclose(api.particles(emitter, 49).position[1:], path, atol=1e-4)
    quads = api.quads(emitter, 49, np.eye(4), np.eye(4))
    np.testing.assert_allclose(quads.corners[quads.is_trail, 0], path[-2:-6:-1], atol=1e-4)


@pytest.mark.parametrize("name", ["turbulence", "turbulence_size"])
def test_turbulence_follows_its_keys_in_flight(scene, name):
    emitter = make(**THROWN, use_turbulence=True)
    key_layer(layer_of(emitter), name, {5: 0.3, 40: 2}, "BEZIER")
    found = api.particles(emitter, 30).position
    scene.frame_set(30)
    emitter.emberline.effect.animation_data_clear()
    np.testing.assert_allclose(found, api.particles(emitter, 30).position, atol=1e-5)


def test_over_a_ground_a_sideways_wind_bends_a_flight():
    emitter = make(**THROWN, use_drag=True, gravity=(0, 0, -5), use_ground=True, ground_height=-3)
    key_layer(layer_of(emitter), "wind", {1: (0, 0, 0), 10: (4, -2, 0)}, "CONSTANT")
    np.testing.assert_allclose(api.particles(emitter, 30).position[0], integrated(emitter, 1, 30)[0], atol=2e-4)


# Gravity, from these frames on. The ground is 2 m down.
DROPS = {
    "held and let go": {1: -4, 7: 4, 13: 0, 40: -9},
    "pulled down harder": {1: -0.2, 30: -50},
    "a dip that would rise again": {1: -8, 13: 7.9},
    "lifted in time": {1: -8, 13: 8.2},
}


@pytest.mark.parametrize("drag", [0, 0.002, 2])
@pytest.mark.parametrize("case", DROPS)
def test_it_lands_where_its_keyed_flight_first_meets_the_ground(case, drag):
    emitter = make(**THROWN, use_drag=drag > 0, drag=drag, use_ground=True, ground_height=-2, on_ground="DIE")
    key_layer(layer_of(emitter), "gravity", {frame: (0, 0, z) for frame, z in DROPS[case].items()}, "CONSTANT")
    add_layer(emitter, emission="BOUNCE", parent=layer_of(emitter))
    path = np.array(integrated(emitter, 1, 101, is_whole=True))
    np.testing.assert_allclose(api.particles(emitter, 20).position, path[None, 19 * 20], atol=2e-4)
    found, landing = api.particles(emitter, 101), np.argmax(path[:, 2] < -2)
    if not landing:
        assert found.layer.tolist() == [0] and (case == "lifted in time" or drag == 2)
        return
    assert found.layer.tolist() == [1]
    assert 100 - found.age[0] * 24 == pytest.approx((landing - 0.5) / 20, abs=0.03)
    np.testing.assert_allclose(found.position[0], (np.mean(path[landing - 1 : landing + 1, 0]), 1, -2), atol=4e-3)


def test_a_bounce_has_the_gravity_of_its_landing():
    """It falls 2 m in the second after frame 25, and leaves the ground at 2 m/s."""
    emitter = make(use_ground=True, ground_height=-2, restitution=0.5)
    key_layer(layer_of(emitter), "gravity", {1: (0, 0, 0), 25: (0, 0, -4), 55: (0, 0, -30)}, "CONSTANT")
    heights = [api.particles(emitter, at_seconds(seconds)).position[0, 2] for seconds in (1, 1.5, 2, 2.5, 3, 9)]
    assert heights == pytest.approx([0, -0.5, -2, -1.5, -2, -2], abs=1e-4)


@settings(max_examples=15)
@given(st.lists(st.floats(-20, 12), min_size=2, max_size=6), st.floats(0, 4), st.sampled_from(["BEZIER", "CONSTANT"]))
def test_no_particle_jumps_or_goes_through_the_ground(pulls, drag, interpolation):
    reset()
    emitter = make(
        count=200, life=(3, 4), speed=(0, 6), direction_min=(-1, -1, -1), volume=(0, 0, 1), offset=(0, 0, 0.5)
    )
    configure(layer_of(emitter), use_ground=True, use_drag=True, drag=drag)
    key_layer(layer_of(emitter), "gravity", {1 + 11 * n: (0, 0, z) for n, z in enumerate(pulls)}, interpolation)
    found = [api.particles(emitter, frame) for frame in range(1, 72, 2)]
    for before, after in itertools.pairwise(found):
        speeds = np.maximum(*(np.linalg.norm(each.velocity, axis=1) for each in (before, after)))
        assert (np.linalg.norm(after.position - before.position, axis=1) < (speeds + 2) / 12).all()
        assert after.position[:, 2].min() > -1e-3


@pytest.mark.parametrize("settings", [{"easing": "OUT_BACK"}, {"speed": -2}, {"use_ground": True}, {"use_orbit": True}])
@pytest.mark.parametrize("case", ["wind", "all"])
def test_keys_that_change_nothing_give_the_steady_flight(case, settings):
    emitter = make(
        **STREAM | THROWN | CASES[case][0] | {"life": 2, "inherit_velocity": 1, "wind": (0, 1, 1)} | settings
    )
    emitter.scale = 2, 2, 2
    key(emitter, "location", {1: (0, 0, 1), 49: (5, 0, 3)})
    expected, layer = api.particles(emitter, at_seconds(1.9)), layer_of(emitter)
    key_layer(layer, "size", {1: 1, 49: 2})
    key_layer(layer, "wind", {1: layer.wind[:]})
    np.testing.assert_allclose(api.particles(emitter, at_seconds(1.9)).position, expected.position, atol=1e-4)
