"""Time scales, against the plain effect at the integral of the scale, and against plain `frame_set`."""

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rendering import camera, on_farm, render, saved, set_up, staged
from support import (
    FRONT,
    STREAM,
    add_layer,
    api,
    at_seconds,
    count,
    curves_of,
    empty,
    key,
    layer_of,
    make,
    reset,
    seen,
)

PATH = "emberline.time_scale"
FREEZE = {1: 1, 25: 0, 73: 0.5}
WIDE = np.eye(4)


def busy():
    """With everything that has a time of its own."""
    emitter = make(
        **STREAM, life=1.5, size=0.2, speed=(1, 2), gravity=(0, 0, -1), use_turbulence=True, turbulence_rate=1,
        use_trail=True, use_flipbook=True, flipbook_mode="RATE", use_twinkle=True, use_rotation=True,
        spin_max=(0, 0, 3),
    )  # fmt: skip
    add_layer(emitter, emission="PATH", parent=layer_of(emitter), rate=3.3, life=0.4, size=0.1, speed=1)
    add_layer(
        emitter, loop=True, duration=0.35, delay=0.1, count=5, life=0.5, size=0.1, speed=2, orientation="STRETCHED"
    )
    return emitter


def quads(emitter, frame):
    return api.quads(emitter, frame, FRONT, WIDE)


def assert_alike(a, b, tolerance=1e-4):
    assert len(a.tile) > 0
    for name in ("corners", "color", "tile"):
        np.testing.assert_allclose(getattr(a, name), getattr(b, name), atol=tolerance, rtol=0, err_msg=name)


@pytest.mark.parametrize("is_scenes", [False, True])
def test_a_freeze_holds_everything_and_then_resumes(scene, is_scenes):
    emitter = busy()
    plain = {seconds: quads(emitter, at_seconds(seconds)) for seconds in (0.5, 1, 2)}
    key(scene if is_scenes else emitter, PATH, FREEZE, "CONSTANT")
    for seconds, own in ((0.5, 0.5), (1, 1), (1.01, 1), (2, 1), (3, 1), (5, 2)):
        assert_alike(quads(emitter, at_seconds(seconds)), plain[own])
    assert not api.particles(emitter, 40).velocity.any()


def test_velocity_is_the_change_of_position_and_age_is_the_effects():
    emitter = make(speed=4, direction=(1, 0, 0))
    emitter.emberline.time_scale = 0.25
    found = api.particles(emitter, at_seconds(2))
    assert (found.position[0, 0], found.velocity[0, 0], found.age[0]) == pytest.approx((2, 1, 0.5))


def integral(scene, emitter, last):
    """Seconds from frame 1, by the midpoint rule on what Blender itself evaluates."""
    values = []
    for frame in np.arange(1, last, 1 / 16) + 1 / 32:
        scene.frame_set(int(frame), subframe=frame % 1)
        values.append(scene.emberline.time_scale * emitter.emberline.time_scale)
    return sum(values) / 16 / 24


def by_keys(owner):
    key(owner, PATH, {3.5: 1.5, 12: 0.1, 20: 0.1, 31: 2}, "BEZIER")


def by_a_modifier(owner):
    key(owner, PATH, {1: 0.2, 6: 1, 11: 0.2})
    curves_of(owner, PATH)[0].modifiers.new("CYCLES")


def by_a_muted_curve(owner):
    by_keys(owner)
    curves_of(owner, PATH)[0].mute, owner.emberline.time_scale = True, 0.3


def by_a_strip(owner):
    by_keys(owner)
    data = owner.animation_data
    data.nla_tracks.new().strips.new("Slow", 8, data.action).scale = 0.5
    data.action = None


def by_a_driver(owner):
    key(dial := empty("Dial"), "location", {1: (1, 0, 0), 30: (0.2, 0, 0)}, "BEZIER")
    driver = owner.driver_add(PATH).driver
    target = driver.variables.new().targets[0]
    target.id, target.data_path, driver.expression = dial, "location.x", "var * 2"
    return dial


WAYS = [by_keys, by_a_modifier, by_a_muted_curve, by_a_strip, by_a_driver]


@pytest.mark.parametrize("is_scenes", [False, True])
@pytest.mark.parametrize("animate", WAYS)
def test_the_clock_is_the_integral_of_both_scales(scene, animate, is_scenes):
    emitter = make(speed=1, direction=(1, 0, 0))
    animate(scene if is_scenes else emitter)
    key(emitter if is_scenes else scene, PATH, {1: 0.5, 40: 1.5})
    found = api.particles(emitter, 37).position[0, 0]
    assert scene.frame_current == 1
    assert found == pytest.approx(integral(scene, emitter, 37), abs=5e-4)


def test_drivers_may_read_a_simulation():
    """They follow the height of a cube that falls from 5 m."""
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 5))
    bpy.ops.rigidbody.object_add()
    cube, slowed, faded = bpy.context.object, make(speed=1, direction=(1, 0, 0)), make()
    for driver in (slowed.driver_add(PATH).driver, faded.driver_add("emberline.opacity").driver):
        variable = driver.variables.new()
        variable.type, driver.expression = "TRANSFORMS", "var / 5"
        variable.targets[0].id, variable.targets[0].transform_type = cube, "LOC_Z"
    assert api.particles(slowed, 19).position[0, 0] == pytest.approx(0.75 - 9.81 * 0.75**3 / 30, abs=0.015)
    assert api.particles(faded, 19).color[0, 3] == pytest.approx(1 - 9.81 * 0.75**2 / 10, abs=0.015)


@pytest.mark.viewport
@pytest.mark.parametrize("is_scenes", [False, True])
@pytest.mark.parametrize("animate", [by_keys, by_a_driver])
def test_the_viewport_follows_playback_and_edits(scene, animate, is_scenes):
    emitter = make((-1.5, 0, 0), speed=1, direction=(1, 0, 0), size=0.25)
    owner = scene if is_scenes else emitter
    animated = animate(owner) or owner

    def check(frame):
        columns = np.nonzero(seen(frame, size=128)[..., 0])[1]
        assert (columns.mean() + 0.5) / 32 - 2 == pytest.approx(api.particles(emitter, frame).position[0, 0], abs=0.02)

    for frame in (5, 30, 12):
        check(frame)
    for point in curves_of(animated)[0].keyframe_points:
        point.co_ui.y /= 2
    bpy.context.view_layer.update()
    check(12)
    check(30)


def moving(**settings):
    """At 1 m for each second of the scene's."""
    emitter = make(**settings)
    key(emitter, "location", {1: (0, 0, 0), 241: (10, 0, 0)})
    return emitter


def test_particles_are_born_where_the_emitter_really_was():
    """One is due just as the freeze begins."""
    emitter = moving(**STREAM | {"rate": 4})
    key(emitter, PATH, FREEZE, "CONSTANT")
    before = [0, 0.25, 0.5, 0.75, 1]
    for seconds, places in ((1, before), (2, before), (3, before), (4.2, [*before, 3.5, 4])):
        assert api.particles(emitter, at_seconds(seconds)).position[:, 0] == pytest.approx(places, abs=1e-4)


def test_triggers_stay_on_their_frames_even_within_a_freeze():
    emitter = moving(speed=1, direction=(0, 0, 1))
    key(emitter, PATH, FREEZE, "CONSTANT")
    for frame in (13, 49, 55.5, 97):
        api.trigger(emitter, frame)
    assert [count(emitter, frame) for frame in (12, 13, 48, 49, 55, 55.5, 96, 97)] == [0, 1, 1, 2, 2, 3, 3, 4]
    expected = [(0.5, 0, 1.5), (2, 0, 1), (54.5 / 24, 0, 1), (4, 0, 0.5)]
    np.testing.assert_allclose(api.particles(emitter, 121).position, expected, atol=1e-4)
    camera()
    with staged(1, 121) as faces:
        assert [len(faces(frame)["age"]) for frame in (12, 13, 48, 49, 55, 56, 96, 97)] == [0, 1, 1, 2, 2, 3, 3, 4]
        np.testing.assert_allclose(sorted(faces(121)["position"].mean(axis=1).tolist()), expected, atol=1e-3)


def test_a_frozen_layer_in_local_space_rides_on_its_emitter():
    emitter = moving(space="LOCAL", speed=1, direction=(0, 0, 1))
    key(emitter, PATH, FREEZE, "CONSTANT")
    found = api.particles(emitter, at_seconds(2.5))
    np.testing.assert_allclose([found.position[0], found.velocity[0]], [(2.5, 0, 1), (1, 0, 0)], atol=1e-4)


def test_in_slow_motion_inherited_velocity_keeps_up_and_distance_stays_even():
    emitter = moving(**STREAM, inherit_velocity=1)
    add_layer(emitter, emission="DISTANCE", density=2, loop=True)
    emitter.emberline.time_scale = 0.25
    found = api.particles(emitter, at_seconds(2.2))
    assert found.position[found.layer == 0, 0] == pytest.approx([2.2] * 56, abs=1e-3)
    assert found.position[found.layer == 1, 0] == pytest.approx([0, 0.5, 1, 1.5, 2], abs=1e-3)


def test_a_prewarmed_effect_that_starts_frozen_is_full():
    emitter = make(**STREAM, prewarm=True, life=1, speed=1)
    plain = quads(emitter, 1)
    emitter.emberline.time_scale = 0
    assert_alike(quads(emitter, 500), plain)


@settings(max_examples=25)
@given(st.lists(st.sampled_from([0, 0, 0.25, 1, 3]), min_size=1, max_size=6), st.sampled_from([4, 24, 7.3]))
def test_no_particle_is_lost_or_doubled_at_any_step(scales, rate):
    reset()
    emitter = moving(**STREAM | {"rate": rate}, life=99)
    key(emitter, PATH, {1 + 6 * number: scale for number, scale in enumerate(scales)}, "CONSTANT")
    for steps in range(1, len(scales) + 1):
        seconds, found = sum(scales[:steps]) / 4, api.particles(emitter, 1 + 6 * steps)
        assert found.age == pytest.approx(seconds - np.arange(int(seconds * rate + 1e-9) + 1) / rate, abs=1e-5)


@pytest.mark.viewport
def test_emitters_of_one_effect_keep_their_own_clocks():
    first = make((-1.5, 0, 1), speed=1, direction=(1, 0, 0), size=0.25)
    for height, scale in ((0, 0.5), (-1, 2)):
        api.add_emitter(first.emberline.effect, (-1.5, 0, height)).emberline.time_scale = scale
    picture = seen(at_seconds(1))[..., 0]
    assert [np.nonzero(picture[row])[0].mean() / 16 - 1.97 for row in (16, 32, 48)] == pytest.approx(
        [-0.5, -1, 0.5], abs=0.04
    )


def test_a_farm_renders_the_freeze(tmp_path):
    scene, emitter = set_up("cycles", 32, 1), busy()
    camera((0, -10, 1), width=4)
    plain = [render(at_seconds(seconds)) for seconds in (1, 1, 2)]
    key(scene, PATH, {1: 1, 73: 0.5}, "CONSTANT")
    key(emitter, PATH, {1: 1, 25: 0, 73: 1}, "CONSTANT")
    for found, expected in zip(on_farm(saved(tmp_path), 30, 70, 121), plain, strict=True):
        assert np.abs(found - expected).mean() < 0.01 * expected[..., :3].mean()


@pytest.mark.parametrize("engine", ["cycles", "eevee"])
def test_motion_blur_is_as_long_as_the_motion_on_screen(engine):
    scene, emitter = set_up(engine, 64, 16), make((-2, 0, 0), speed=48, direction=(1, 0, 0), size=0.25)
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 0.5
    camera(width=4)
    key(emitter, PATH, {1: 0.5, 4: 0}, "CONSTANT")
    lengths = [(render(frame)[32, :, 0] > 0.01).sum() / 16 for frame in (3, 6)]
    assert lengths == pytest.approx([0.25 + 24 / 48, 0.25], abs=0.07)


def test_a_sprite_sheet_runs_on_the_effects_own_time(scene, tmp_path):
    emitter = make(speed=1, life=1)
    for name, scene.emberline.time_scale in (("a", 1), ("b", 0.1)):
        api.export_sheet(emitter, tmp_path / f"{name}.png", frames=4, size=16)
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_a_scale_that_never_settles_is_refused_far_from_its_start():
    emitter = make(**STREAM)
    by_a_modifier(emitter)
    with pytest.raises(ValueError, match=r"frames of its time scale; the limit is 200,000"):
        api.particles(emitter, 300_000)
