"""A sprite's axes, size, color and tile, and the quads of trails and ribbons."""

import numpy as np
import pictures
import pytest
from sprites import sheet
from support import FRONT, STREAM, api, at_seconds, configure, key, layer_of, make, widget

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


def test_curves_and_ramps_follow_the_life_and_not_the_easing():
    line = [(0, 0), (1, 1)]
    curves = {"use_size_curve": True, "size_curve": line, "use_alpha_curve": True, "alpha_curve": line}
    emitter = make(life=4, easing="IN_QUAD", use_color_ramp=True, **curves)
    first, last = widget(layer_of(emitter), "color_ramp").color_ramp.elements
    first.color, last.color = (0, 0, 0, 0), (1, 1, 1, 1)
    found = api.particles(emitter, at_seconds(2))
    assert (*found.size, *found.color[0]) == pytest.approx((0.5, 0.5, 0.5, 0.5, 0.5 * 0.5), abs=1e-3)


def test_the_speed_ramp_has_an_alpha():
    emitter = make(speed=1, use_color_by_speed=True, color_speeds=(0, 4))
    widget(layer_of(emitter), "speed_ramp").color_ramp.elements[0].color[3] = 0
    assert api.particles(emitter, 2).color[0, 3] == pytest.approx(0.25, abs=1e-3)


@pytest.mark.parametrize(("height", "alpha"), [(3, 1), (-1, 0)])
def test_alpha_stays_from_0_to_1(height, alpha):
    emitter = make(use_alpha_curve=True)
    widget(layer_of(emitter), "alpha_curve").mapping.use_clip = False
    configure(layer_of(emitter), alpha_curve=[(0, height), (1, height)])
    assert api.particles(emitter, 2).color[0, 3] == alpha


def tiles(seconds, **settings):
    """Of 48, at ten a second."""
    book = {"appearance": "TEXTURE", "texture": sheet(), "use_flipbook": True, "columns": 8, "rows": 6}
    emitter = make(**book, flipbook_rate=10, use_tile_blend=False, **settings)
    return [api.quads(emitter, at_seconds(each), FRONT, FLAT).tile for each in seconds]


def test_a_flipbook_from_anywhere_starts_at_every_tile_and_plays_on():
    first, later = tiles((0, 0.75), flipbook_mode="RANDOM_RATE", count=2000)
    assert set(first.tolist()) == set(range(48))
    np.testing.assert_array_equal(later, (first + 7) % 48)


def test_a_negative_speed_plays_a_flipbook_backwards():
    assert np.ravel(tiles((0.25, 1.25), flipbook_mode="RATE", speed=-1, life=2)).tolist() == [17, 7]


def test_a_stretched_sprite_that_lives_backwards_points_as_it_would_going_forwards():
    a, _, _, d = corners(make(orientation="STRETCHED", speed=-2, direction=(1, 0, 0), stretch=0.5), 5)[0]
    assert d - a == pytest.approx((-2, 0, 0), abs=1e-5)


def widths(quads):
    """At each quad's rear, and at its front."""
    return np.linalg.norm(quads[:, [1, 2]] - quads[:, [0, 3]], axis=2)


def test_a_trail_has_its_own_width_and_alpha_and_does_not_twinkle():
    trail = {"use_trail": True, "trail_segments": 2, "trail_width": 0.5, "trail_alpha": 0.25}
    emitter = make(speed=1, direction=(1, 0, 0), size=4, alpha=0.8, use_twinkle=True, twinkle_rate=1, **trail)
    for seconds in (1, 1.25):
        found = api.quads(emitter, at_seconds(seconds), FRONT, FLAT)
        np.testing.assert_allclose(widths(found.corners[found.is_trail]), [(1.3, 2), (0.6, 1.3)], atol=1e-5)
        assert found.color[found.is_trail, 3] == pytest.approx(0.2)


def test_a_ribbon_takes_its_width_and_alpha_from_the_particles_at_both_ends():
    line = [(0, 0), (1, 1)]
    curves = {"use_size_curve": True, "size_curve": line, "use_alpha_curve": True, "alpha_curve": line}
    emitter = make(**STREAM | {"rate": 4}, orientation="RIBBON", life=1, speed=1, direction=(1, 0, 0), **curves)
    found = api.quads(emitter, at_seconds(0.6), FRONT, FLAT)
    np.testing.assert_allclose(widths(found.corners), [(0.6, 0.35), (0.35, 0.1)], atol=1e-3)
    assert found.color[:, 3] == pytest.approx([0.475, 0.225], abs=1e-3)


def test_a_ribbon_breaks_where_its_emitter_jumps_and_between_plays():
    emitter = make(**STREAM | {"rate": 10}, orientation="RIBBON", speed=1)
    key(emitter, "location", {1: (0, 0, 0), 12: (5, 0, 0)}, "CONSTANT")
    assert len(corners(emitter, 24)) == 10 - 2
    emitter = make(emission="RATE", rate=10, duration=0.5, orientation="RIBBON", speed=1)
    api.trigger(emitter, 1)
    api.trigger(emitter, 13)
    assert len(corners(emitter, 24)) == 10 - 2
