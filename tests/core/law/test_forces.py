"""Closed-form motion against fine numerical integration."""

import math

import numpy as np
import pictures
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import integrate
from support import FRONT, STREAM, api, assert_same, at_seconds, configure, count, key, layer_of, make, reset

vectors = st.tuples(*[st.floats(-5, 5, width=32)] * 3)


def launched(velocity, location=(0, 0, 0), **settings):
    return make(location, speed=float(np.linalg.norm(velocity)), direction=velocity, **settings)


@given(
    launch=vectors,
    wind=vectors,
    point=vectors,
    age=st.floats(0, 3),
    drag=st.sampled_from([0, 0.3, 3.99, 4, 4.01, 30]),
    pull=st.sampled_from([None, 0.05, 4, 60]),
)
def test_wind_drag_and_attraction(launch, wind, point, age, drag, pull):
    reset()
    spring = {"use_attraction": True, "attraction": pull, "attraction_point": point} if pull else {}
    emitter = launched(launch, gravity=(0, 0, -3), use_drag=True, drag=drag, wind=wind, **spring)
    found = api.particles(emitter, at_seconds(age))
    position, velocity = integrate(
        np.zeros(3), np.array(launch), lambda x, v: (0, 0, -3) + drag * (wind - v) + (pull or 0) * (point - x), age, 600
    )
    np.testing.assert_allclose(found.position[0], position, atol=1e-3)
    np.testing.assert_allclose(found.velocity[0], velocity, atol=1e-3)


@pytest.mark.parametrize(("vortex", "pull"), [(0, 0), (0.5, 0), (0, 0.7)])
def test_orbit_and_vortex(vortex, pull):
    emitter = make(count=20, shape="SPHERE", radius=3, use_orbit=True, orbit=2, vortex=vortex, orbit_pull=pull)
    x = api.particles(emitter, 1).position.astype(float)

    def flow(x):
        turn = 2 / (1 + vortex**2 * (x[:, :1] ** 2 + x[:, 1:2] ** 2))
        return turn * np.cross((0, 0, 1), x) - pull * x * (1, 1, 0)

    for _ in range(3000):
        x += flow(x + flow(x) / 4000) / 2000
    np.testing.assert_allclose(api.particles(emitter, at_seconds(1.5)).position, x, atol=1e-4)


def bounce(position, velocity, restitution, friction, drag, seconds, step=2e-5):
    """Small steps, with drag as the reference describes it: wholly until the first impact, and sideways after."""
    x, v, path = list(position), list(velocity), []
    first_impact = None
    for _ in range(round(seconds / step)):
        is_sliding = x[1] == v[1] == 0
        ax = -drag * v[0] - (math.copysign(min(friction * 9.81, abs(v[0]) / step), v[0]) if is_sliding else 0)
        az = 0 if is_sliding else -9.81 - (drag * v[1] if first_impact is None else 0)
        x = [x[0] + (v[0] + ax * step / 2) * step, x[1] + (v[1] + az * step / 2) * step]
        v = [v[0] + ax * step, v[1] + az * step]
        if x[1] < 0:
            first_impact = first_impact or -v[1]
            if -v[1] * restitution < 0.01 * first_impact * restitution:
                x[1] = v[1] = 0
            else:
                x[1], v = -x[1] * restitution, [v[0] * (1 - friction), -v[1] * restitution]
        path.append(x)
    return np.array(path)


@pytest.mark.parametrize(
    ("restitution", "friction", "drag"), [(0.6, 0.2, 0), (0.3, 0.05, 0), (0.5, 0, 0.8), (0.75, 1, 0)]
)
def test_bouncing(restitution, friction, drag):
    ground = {"use_ground": True, "ground_height": 1, "restitution": restitution, "friction": friction}
    emitter = launched((3, 0, 2), (0, 0, 3), gravity=(0, 0, -9.81), use_drag=drag > 0, drag=drag, **ground)
    path = bounce((0, 2), (3, 2), restitution, friction, drag, 4)
    for age in np.arange(0.2, 4, 0.27):
        found = api.particles(emitter, at_seconds(age)).position[0]
        assert (found[0], found[2] - 1) == pytest.approx(path[round(age / 2e-5) - 1], abs=3e-3)


@given(
    launch=vectors,
    height=st.floats(0, 5),
    gravity=st.sampled_from([-20, -1, 0, 2]),
    drag=st.sampled_from([0, 1e-3, 1, 20]),
)
def test_nothing_passes_through_the_ground(launch, height, gravity, drag):
    reset()
    emitter = launched(
        launch,
        (0, 0, height),
        **STREAM,
        gravity=(0, 0, gravity),
        use_drag=True,
        drag=drag,
        use_ground=True,
        restitution=0.6,
    )
    found = api.particles(emitter, at_seconds(9))
    assert np.isfinite(found.velocity).all()
    assert found.position[:, 2].min() > -2e-3
    assert np.abs(np.diff(found.position, axis=0)).max() < 0.01 * (10 + 9 * abs(gravity))  # no leaps


def test_dying_on_the_ground():
    emitter = make(
        (0, 0, 7), gravity=(0, 0, -10), use_ground=True, on_ground="DIE", ground_space="EMITTER", ground_height=-5
    )
    assert (count(emitter, at_seconds(0.999)), count(emitter, at_seconds(1.001))) == (1, 0)


@pytest.mark.parametrize(
    "stopping", [{"use_drag": True, "drag": 200}, {"use_ground": True, "gravity": (0, 0, -9), "friction": 0.9}]
)
def test_a_stopped_spark_keeps_its_heading(stopping):
    emitter = launched((-3, 0, 0), orientation="STRETCHED", **stopping)
    assert np.abs(api.particles(emitter, at_seconds(9)).velocity).max() < 1e-6
    corners = api.quads(emitter, at_seconds(9), FRONT, pictures.orthographic(4)).corners[0]
    np.testing.assert_allclose(corners[3] - corners[0], (-1, 0, 0), atol=1e-4)


def swirled(strength, **settings):
    emitter = make(
        count=20_000, volume=(8, 8, 8), use_turbulence=True, turbulence=strength, turbulence_onset=0.01, **settings
    )
    return emitter, api.particles(emitter, 1).position, api.particles(emitter, 25).position


def test_turbulence_neither_bunches_nor_spreads():
    emitter, _, _ = swirled(0.01, turbulence_size=5)
    layer_of(emitter).volume = (0.2,) * 3
    for offset in ((0, 0, 0), (1, 2, 0.5), (-3, 0.2, 4)):
        layer_of(emitter).offset = offset
        start, end = (api.particles(emitter, frame).position.astype(float) for frame in (1, 25))
        gradient = np.linalg.lstsq(start - start.mean(axis=0), end - start, rcond=None)[0]
        assert abs(np.trace(gradient)) < 0.02 * np.linalg.norm(gradient)


def test_turbulence_has_its_strength_and_loops():
    emitter, start, end = swirled(0.5)
    assert np.sqrt(((end - start) ** 2).sum(axis=1).mean()) == pytest.approx(0.6, abs=0.15)
    emitter = make(**STREAM, life=1, speed=1, prewarm=True, use_turbulence=True, turbulence_rate=0.4)
    emitter.emberline.effect.emberline.use_loop = True
    assert_same(api.particles(emitter, 100), api.particles(emitter, 4), 1e-4)
    assert np.abs(np.diff(api.particles(emitter, 100).position, axis=0)).max() < 2


def test_an_orbit_is_about_the_middle_of_the_shape():
    emitter = make(count=20, shape="RING", radius=1, offset=(3, 2, 0), use_orbit=True, orbit=math.pi)
    start, half_a_turn = (api.particles(emitter, at_seconds(t)).position for t in (0, 1))
    np.testing.assert_allclose((start + half_a_turn) / 2, [(3, 2, 0)] * 20, atol=1e-5)


def swirl(emitter, seconds):
    return api.particles(emitter, at_seconds(seconds)).position - api.particles(emitter, 1).position


def test_turbulence_sets_in_over_its_onset():
    """The swirls stand still here, and are too weak to fold, so only the share that has set in changes."""
    emitter = make(count=50, volume=(3, 3, 3), use_turbulence=True, turbulence=1e-3, turbulence_rate=0, life=99)
    layer_of(emitter).turbulence_onset = 2
    for seconds in (1, 2, 6):
        np.testing.assert_allclose(
            swirl(emitter, seconds), swirl(emitter, 90) * (1 - math.exp(-seconds / 2)), atol=1e-5
        )


def test_turbulence_turns_over_at_its_rate():
    emitter, _, _ = swirled(0.1, turbulence_rate=0.5)
    np.testing.assert_allclose(swirl(emitter, 3), swirl(emitter, 1), atol=1e-4)
    assert np.abs(swirl(emitter, 2) - swirl(emitter, 1)).mean() > 0.03


def test_larger_swirls_are_the_same_swirls_enlarged():
    emitter, _, _ = swirled(0.2, turbulence_size=1)
    small = swirl(emitter, 1)
    configure(layer_of(emitter), volume=(24, 24, 24), turbulence=0.6, turbulence_size=3)
    np.testing.assert_allclose(swirl(emitter, 1), 3 * small, atol=1e-3)


def test_a_particle_born_below_the_ground_falls_freely():
    emitter = make((0, 0, -1), gravity=(0, 0, -2), use_ground=True)
    assert api.particles(emitter, at_seconds(2)).position[0] == pytest.approx((0, 0, -5), abs=1e-5)


@pytest.mark.parametrize("settings", [{"easing": "IN_CUBIC"}, {"use_ground": True, "ground_height": -1}])
def test_inherited_velocity_is_steady_under_an_easing_and_over_a_ground(settings):
    emitter = make(inherit_velocity=0.5, **settings)
    key(emitter, "location", {-23: (-4, 0, 0), 25: (4, 0, 0)})
    assert api.particles(emitter, at_seconds(3)).position[0] == pytest.approx((6, 0, 0), abs=1e-3)


def test_a_particle_stops_spinning_when_it_comes_to_rest():
    """Dropped from 5 m, it lands after 1 s, and its bounces last 2e / (1 - e) times as long."""
    spin = {"use_rotation": True, "rotation_max": (0, 0, 0), "spin_min": (0, 0, 0.2), "spin_max": (0, 0, 0.2)}
    emitter = make((0, 0, 5), gravity=(0, 0, -10), use_ground=True, restitution=0.5, orientation="GROUND", **spin)
    for seconds, spun_for in ((0.5, 0.5), (2, 2), (5, 3), (9, 3)):
        a, b, _, _ = api.quads(emitter, at_seconds(seconds), FRONT, pictures.orthographic(4)).corners[0]
        assert math.atan2(b[1] - a[1], b[0] - a[0]) == pytest.approx(0.2 * spun_for, abs=5e-3)
