"""A sprite's axes, size, color and tile, and the quads of trails and ribbons."""

import numpy as np
import pictures
import pytest
from support import FRONT, STREAM, api, key, make

FLAT = pictures.orthographic(4)


def corners(emitter, frame=1, view=FRONT):
    return api.quads(emitter, frame, view, FLAT).corners


@pytest.mark.parametrize(
    ("orientation", "right", "up"),
    [("GROUND", (1, 0, 0), (0, 1, 0)), ("UPRIGHT", (0.8, 0.6, 0), (0, 0, 1)), ("VELOCITY", (0, -1, 0), (0.6, 0, 0.8))],
)
def test_each_orientation_turns_a_quad_to_its_axes(orientation, right, up):
    a, b, _, d = corners(
        make(orientation=orientation, speed=1, direction=(3, 0, 4)), view=pictures.look_at((3, -4, 5))
    )[0]
    np.testing.assert_allclose([b - a, d - a], [right, up], atol=1e-5)


def test_size_and_color_by_speed():
    emitter = make(
        count=50,
        speed=(0, 10),
        use_size_by_speed=True,
        size_speeds=(2, 6),
        use_color_by_speed=True,
        color_speeds=(0, 10),
    )
    found = api.particles(emitter, 2)
    speed = np.linalg.norm(found.velocity, axis=1)
    np.testing.assert_allclose(found.size, np.clip((speed - 2) / 4, 0, 1), atol=1e-4)
    np.testing.assert_allclose(found.color[:, 2], speed / 10, atol=1e-4)


def test_twinkle_has_its_depth_and_rate_and_each_particle_its_own_phase():
    emitter = make(count=2, use_twinkle=True, twinkle=0.75, twinkle_rate=3)
    alpha = np.array([api.particles(emitter, 1 + step / 2).color[:, 3] for step in range(48)])
    assert (alpha.min(), alpha.max()) == pytest.approx((0.25, 1), abs=0.01)
    assert np.abs(np.fft.rfft(alpha[:, 0] - alpha[:, 0].mean())).argmax() == 3
    assert not np.allclose(alpha[:, 0], alpha[:, 1])


def test_a_ribbon_joins_its_particles_and_breaks_where_emission_does():
    emitter = make(**STREAM | {"rate": 61}, orientation="RIBBON", size=0.2, life=2)
    key(emitter, "location", {1: (0, 0, 0), 20: (1, 0, 1), 40: (2, 0, 0)}, "BEZIER")
    points, quads = api.particles(emitter, 37).position, corners(emitter, 37)
    np.testing.assert_allclose(quads[:, :2].mean(axis=1), points[:-1], atol=1e-5)
    np.testing.assert_allclose(quads[:, 2:].mean(axis=1), points[1:], atol=1e-5)
    np.testing.assert_allclose(quads[:-1, [3, 2]], quads[1:, :2], atol=2e-3)
    key(emitter, "emberline.emitting", {1: True, 15: False, 25: True}, "CONSTANT")
    assert len(corners(emitter, 37)) == len(api.particles(emitter, 37)) - 2
    api.trigger(emitter, 1)
    api.trigger(emitter, 30)
    assert len(corners(emitter, 37)) == len(api.particles(emitter, 37)) - 3
