"""Triggers in NLA strips and under the Cycles modifier, and the operators that key them."""

import bpy
import numpy as np
import pytest
import rigs
from support import activate, api, count, curves_of, key, make

ops = bpy.ops.emberline


def fired(emitter, frame=100):
    """The frames of the shots so far."""
    return sorted((frame - api.particles(emitter, frame).age * 24).round(2).tolist())


def keyed(*frames):
    emitter = make(life=100, volume=(1, 1, 1))
    for frame in frames:
        api.trigger(emitter, frame)
    return emitter


@pytest.mark.parametrize(
    "settings", [{}, {"scale": 2}, {"repeat": 2.5}, {"scale": 0.5, "repeat": 3}, {"use_reverse": True, "repeat": 2}]
)
def test_a_strip_fires_where_blender_plays_the_key(scene, settings):
    emitter = keyed(4)
    key(emitter, "location", {0: (0, 0, 0), 10: (10, 0, 0)})  # X shows the action's own time
    strip = rigs.push_down(emitter, 20, **settings)
    expected = []
    for frame in range(20, int(strip.frame_end) + 1):
        scene.frame_set(frame)
        expected += [frame] * (abs(emitter.location.x - 4) < 1e-3)
    assert fired(emitter) == pytest.approx(expected) and expected
    assert len(np.unique(api.particles(emitter, 100).position[:, 1])) == len(expected)


def test_a_strip_with_animated_time():
    emitter = keyed(0, 4, 10)
    strip = rigs.push_down(emitter, 20, use_animated_time=True)
    for frame, time in ((20, 0), (25, 8), (30, 0)):
        strip.strip_time = time
        strip.keyframe_insert("strip_time", frame=frame)
    assert fired(emitter) == pytest.approx([20, 22.5, 27.5, 30], abs=0.02)


def test_muted_and_soloed_tracks():
    emitter = keyed(1, 2)
    first = rigs.push_down(emitter, 10)
    api.trigger(emitter, 50)
    assert fired(emitter) == [10, 11, 50]
    emitter.animation_data.nla_tracks[0].is_solo = True
    assert fired(emitter) == [10, 11]
    first.mute = True
    assert fired(emitter) == []


@pytest.mark.parametrize(
    ("mode", "limit"), [("REPEAT", 0), ("REPEAT", 2), ("MIRROR", 0), ("REPEAT_OFFSET", 3), ("NONE", 0)]
)
def test_the_cycles_modifier_fires_where_blender_repeats_the_key(mode, limit):
    emitter = keyed(41, 44, 51)
    (curve,) = curves_of(emitter)
    modifier = curve.modifiers.new("CYCLES")
    modifier.mode_before = modifier.mode_after = mode
    modifier.cycles_before = modifier.cycles_after = limit
    shots = fired(emitter, 100)
    modifier.mode_before = modifier.mode_after = mode.removesuffix("_OFFSET")
    for point, value in zip(curve.keyframe_points, (0, 3, 10), strict=True):
        point.co.y, point.interpolation = value, "LINEAR"
    inner = [frame for frame in range(1, 101) if curve.evaluate(frame) == 3]
    assert [frame for frame in shots if frame % 10 != 1] == inner
    assert [frame for frame in shots if frame % 10 == 1] == sorted(
        {int(f - 1) // 10 * 10 + 1 + end for f in inner for end in (0, 10)} - {101}
    )


def test_cycles_go_on_for_ever():
    emitter = make(life=0.01)
    for frame in (1, 8):
        api.trigger(emitter, frame)
    curves_of(emitter)[0].modifiers.new("CYCLES")
    assert [count(emitter, frame) for frame in (70_001, 70_002)] == [1, 0]


def test_reseeding_changes_one_shot(scene):
    emitter = activate(keyed(5, 10, 15))
    before = api.particles(emitter, 20).position
    scene.frame_set(12)
    ops.reseed_shot()
    assert (api.particles(emitter, 20).position != before).all(axis=1).tolist() == [False, True, False]
    api.trigger(emitter, 12)
    assert fired(emitter) == [5, 10, 12, 15]


def test_keying_on_selected_markers(scene):
    first, second = keyed(), activate(keyed())
    with pytest.raises(RuntimeError, match="No timeline marker is selected"):
        ops.trigger_on_markers()
    for frame in (10, 20, 30, 40):
        scene.timeline_markers.new("Beat", frame=frame).select = frame != 20
    first.select_set(True)
    ops.trigger_on_markers(take_turns=True)
    assert (fired(first), fired(second)) == ([10, 40], [30])
    ops.trigger_on_markers()
    assert fired(first) == fired(second) == [10, 30, 40]


def test_keying_at_an_interval_ends_with_the_preview_range(scene):
    emitter = activate(keyed())
    scene.use_preview_range, scene.frame_preview_end = True, 20
    scene.frame_set(10)
    ops.trigger_at_interval(interval=2.5)
    assert fired(emitter) == [10, 12.5, 15, 17.5, 20]
    with pytest.raises(RuntimeError, match="more than 10,000"):
        ops.trigger_at_interval(start=0, end=1e6, interval=1)


def test_a_cycles_range_and_mutes_hold_shots_back():
    emitter = make()
    for frame in (10, 20):
        api.trigger(emitter, frame)
    (curve,) = curves_of(emitter)
    cycles = curve.modifiers.new("CYCLES")
    assert count(emitter, 65) == 6
    cycles.use_restricted_range, cycles.frame_end = True, 45
    assert count(emitter, 65) == 4
    cycles.mute = True
    assert count(emitter, 65) == 2
    curve.group.mute = True
    assert count(emitter, 65) == 0
