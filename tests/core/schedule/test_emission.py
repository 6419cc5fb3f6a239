"""When particles are born, and that the route to a frame does not matter."""

import math
from fractions import Fraction

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    STREAM,
    activate,
    add_layer,
    api,
    assert_same,
    at_seconds,
    count,
    curves_of,
    in_new_process,
    layer_of,
    layers_of,
    make,
    reopen,
    reset,
)


def test_each_trigger_adds_a_burst_with_its_own_pattern():
    emitter = make(count=50, life=1, volume=(1, 1, 1))
    for frame in (10, 12, 14):
        api.trigger(emitter, frame)
    assert [count(emitter, frame) for frame in (9, 10, 14, 35, 39)] == [0, 50, 150, 100, 0]
    assert len(np.unique(api.particles(emitter, 14).position, axis=0)) == 150


def test_every_route_to_a_frame_gives_the_same_particles(scene, tmp_path):
    emitter = api.add_emitter("Smoke")
    jumped = api.particles(emitter, 300)
    assert len(jumped) > 10
    for route in (range(1, 301), range(400, 299, -1)):
        for frame in route:
            scene.frame_set(frame)
        assert_same(api.particles(emitter, 300), jumped)
    script = """
import numpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
numpy.savez(sys.argv[2], **vars(api.particles(bpy.data.objects["Smoke"], 300)))
"""
    in_new_process(script, reopen(tmp_path), tmp_path / "out.npz")
    assert_same(api.Particles(**np.load(tmp_path / "out.npz")), jumped)


@pytest.mark.parametrize(("fps", "base"), [(24, 1.001), (24, 1), (30, 1), (60, 1)])
def test_the_frame_rate_changes_neither_distances_nor_counts(scene, fps, base):
    scene.render.fps, scene.render.fps_base = fps, base
    second = at_seconds(1, fps / base)
    for drag, distance in ((2, 4.323), (0, 10)):
        emitter = make(speed=10, direction=(1, 0, 0), use_drag=True, drag=drag)
        assert api.particles(emitter, second).position[0] == pytest.approx((distance, 0, 0), abs=5e-4)
    assert count(make(emission="RATE", rate=3, duration=2), at_seconds(5, fps / base)) == 6


def test_a_copy_has_its_own_pattern(tmp_path):
    original = activate(make(count=20, volume=(1, 1, 1)))
    before = api.particles(original, 5)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    assert copy != original and copy.emberline.effect == original.emberline.effect
    copied = api.particles(copy, 5)
    assert not np.isclose(copied.position, before.position).any()
    original.name, copy.name = "Z", "A"
    reopen(tmp_path)
    assert_same(api.particles(bpy.data.objects["Z"], 5), before)
    assert_same(api.particles(bpy.data.objects["A"], 5), copied)


def test_copies_made_by_a_script_and_saved_at_once_differ(scene, tmp_path):
    original = make(count=5, volume=(1, 1, 1))
    for _ in range(3):
        scene.collection.objects.link(original.copy())
    reopen(tmp_path)
    assert len({obj.emberline.seed for obj in bpy.data.objects}) == 4


def test_emitters_given_the_same_seed_keep_it():
    first = make(count=5, volume=(1, 1, 1))
    second = api.add_emitter(first.emberline.effect)
    assert second.emberline.seed != first.emberline.seed
    second.emberline.seed = first.emberline.seed
    assert_same(api.particles(first, 2), api.particles(second, 2))


@given(
    rate=st.integers(1, 4000),
    tenths=st.integers(1, 50),
    life=st.integers(1, 40),
    delay=st.integers(0, 10),
    frame=st.integers(-5, 200),
    fps=st.sampled_from([24, 25, 30, 60]),
    loop=st.booleans(),
)
def test_rate_matches_exact_arithmetic(rate, tenths, life, delay, frame, fps, loop):
    reset().render.fps = fps
    emitter = make(emission="RATE", rate=rate / 10, duration=tenths / 10, life=life / 10, delay=delay / 10, loop=loop)
    now = Fraction(frame - 1, fps) - Fraction(delay, 10)
    births = (Fraction(10 * k, rate) for k in range(math.floor(now * rate / 10) + 1))
    ages = [now - birth for birth in births if loop or birth < Fraction(tenths, 10)]
    expected = [float(age) for age in ages if age < Fraction(life, 10)]
    np.testing.assert_allclose(api.particles(emitter, frame).age, expected, atol=2e-6)


def test_count_is_spread_over_the_duration():
    emitter = make(emission="COUNT", count=100, duration=0.3)
    assert count(emitter, 100) == 100
    assert np.ptp(api.particles(emitter, 100).age) == pytest.approx(0.297, abs=1e-5)


def test_a_looping_burst_repeats_on_the_frame_for_ever():
    emitter = make(count=7, loop=True, duration=1 / 24, life=0.01, volume=(1, 1, 1))
    assert {count(emitter, frame) for frame in (1, 2, 31, 1000, 20_000)} == {7}
    assert count(emitter, 31.5) == 0
    assert not np.isclose(api.particles(emitter, 1).position, api.particles(emitter, 2).position).any()


def test_the_effect_starts_at_the_scenes_first_frame_when_added(scene):
    scene.frame_start = 100
    emitter = make()
    scene.frame_start = 1
    assert (count(emitter, 99), count(emitter, 100)) == (0, 1)


def test_a_trigger_may_fall_between_frames():
    emitter = make()
    api.trigger(emitter, 10.5)
    assert count(emitter, 10) == 0
    assert api.particles(emitter, 11).age == pytest.approx([0.5 / 24])


def test_editing_one_key_leaves_the_other_shots_alone():
    emitter = make(count=10, volume=(1, 1, 1))
    for frame in (5, 10, 15):
        api.trigger(emitter, frame)
    before = api.particles(emitter, 30).position
    (curve,) = curves_of(emitter)
    curve.keyframe_points[0].co.x = 20
    curve.update()
    np.testing.assert_array_equal(api.particles(emitter, 30).position[:20], before[10:])
    emitter.keyframe_delete("emberline.trigger", frame=10)
    np.testing.assert_array_equal(api.particles(emitter, 30).position[:10], before[20:])


def test_mute_solo_and_order_leave_patterns_alone():
    emitter = make(count=3, volume=(1, 1, 1))
    add_layer(emitter, count=5, volume=(1, 1, 1))
    both = api.particles(emitter, 2)
    assert both.layer.tolist() == [0] * 3 + [1] * 5
    layer_of(emitter, 0).mute = True
    np.testing.assert_array_equal(api.particles(emitter, 2).position, both.position[3:])
    layer_of(emitter, 0).solo = True
    layers_of(emitter).move(0, 1)
    moved = api.particles(emitter, 2)
    np.testing.assert_array_equal(moved.position, both.position[:3])
    assert moved.layer.tolist() == [1] * 3


def test_a_slip_of_the_finger_is_refused():
    emitter = make(**STREAM | {"rate": 1e7, "life": 3600})
    with pytest.raises(ValueError, match="limit is 20,000,000"):
        api.particles(emitter, 10_000)


@pytest.mark.parametrize("settings", [{"count": 0}, {"life": 0}, STREAM | {"rate": 0}, {"emission": "DISTANCE"}])
def test_nothing_to_emit(settings):
    found = api.particles(make(**settings), 1)
    assert (found.position.shape, found.color.shape, found.size.shape) == ((0, 3), (0, 4), (0,))


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="Frame nan"):
        api.particles(make(), math.nan)
    with pytest.raises(ValueError, match="not an emitter"):
        api.trigger(bpy.data.objects.new("Plain", None), 1)
    with pytest.raises(api.PresetError, match="No preset is named 'Nope'"):
        api.add_emitter("Nope")


def test_several_bursts_with_repeats():
    emitter = make(count=1, use_bursts=True, bursts=[(0.5, 10, 3, 0.25), (2, 100, 1, 1)], delay=1, volume=(1, 1, 1))
    assert [count(emitter, at_seconds(t)) for t in (0.9, 1, 1.5, 1.75, 2, 2.9, 3, 8)] == [
        0,
        1,
        11,
        21,
        31,
        31,
        131,
        131,
    ]
    layer_of(emitter).loop, layer_of(emitter).duration = True, 3
    found = api.particles(emitter, at_seconds(6.9))
    assert len(np.unique(found.position, axis=0)) == len(found) == 262


@pytest.mark.parametrize("loop", [False, True])
def test_rate_over_the_duration(loop):
    ramp = {"use_rate_curve": True, "rate_curve": [(0, 0), (1, 1)], "duration": 2, "loop": loop, "volume": (1, 1, 1)}
    emitter = make(emission="RATE", rate=1000.3, **ramp)
    for t in (0.5, 1, 1.9, 3, 5.5):
        whole, rest = divmod(t, 2) if loop else (0, min(t, 2))
        found = api.particles(emitter, at_seconds(t))
        assert len(found) == pytest.approx(1000.3 * (whole + rest**2 / 4), abs=1.5)
        assert len(np.unique(found.position, axis=0)) == len(found)
    assert count(make(emission="COUNT", count=77, **ramp), at_seconds(1.9999)) == 77


def test_a_prewarmed_stream_is_full_at_once_whatever_its_delay():
    emitter = make(emission="RATE", rate=100, loop=False, duration=1, delay=5, life=2, prewarm=True)
    assert [count(emitter, at_seconds(t)) for t in (0.005, 2.005, 3.005)] == [200, 99, 0]


def test_a_count_under_a_rate_curve_is_spread_over_the_whole_duration():
    """Under a rising line, the share that is born by a time is the square of that share of the duration."""
    for height in (0.3, 1):
        ramp = {"use_rate_curve": True, "rate_curve": [(0, 0), (1, height)]}
        emitter = make(emission="COUNT", count=400, duration=2, **ramp)
        assert [count(emitter, at_seconds(t)) for t in (1, 1.5, 2)] == pytest.approx([100, 225, 400], abs=1)


@pytest.mark.parametrize(("factor", "expected"), [(0.24, 2), (0.26, 3)])
def test_a_bursts_count_is_rounded_to_the_nearest(factor, expected):
    emitter = make(count=10)
    emitter.emberline.rate = factor
    assert count(emitter, 1) == expected
