"""Playback schedules many frames at once. It must show what a jump to each of them does."""

from dataclasses import replace

import bpy
import numpy as np
import object_shots
import pictures
import pytest
import replays
from bl_ext.user_default.emberline import state
from bl_ext.user_default.emberline.core.evaluation import drawables
from bl_ext.user_default.emberline.core.evaluation.particles import brightest_lamps
from bl_ext.user_default.emberline.core.law.inputs import SpanInput
from bl_ext.user_default.emberline.gpu_draw.schedules import Schedule
from random_effects import CASES, case
from support import FRONT, STREAM, add_layer, api, key, key_layer, layer_of, make, seen

FRAMES = range(3, 60, 4)


def queries(emitter):
    (playing,) = api._playing(emitter, FRAMES[-1], None, ())
    alone = [replace(playing.query, time=frame / 24) for frame in FRAMES]
    return playing, alone, replace(alone[0], later=tuple(each.time for each in alone[1:]))


def assert_each_time_is_as_if_alone(emitter):
    playing, alone, together = queries(emitter)
    compared = 0
    for drawable in playing.drawables:
        block = Schedule.of(drawable, together, 1)
        read = [each for each in drawable.compiled(block.spans.animated).inputs(SpanInput) if not each.behind]
        columns = [each.of(block.spans) for each in read]
        for moment, query in enumerate(alone):
            own, rows = Schedule.of(drawable, query, 1), slice(*block.edges[moment : moment + 2])
            assert block.totals[moment] == own.totals[0]
            np.testing.assert_array_equal(block.spans.first_in_moment[rows], own.spans.first_number)
            assert all(np.array_equal(column[rows], each.of(own.spans)) for each, column in zip(read, columns))  # noqa: B905
            compared += own.totals[0]
    assert compared


@pytest.mark.parametrize("name", [each for each in CASES if each.startswith(("mixed", "keyed"))][::2])
def test_random_effects(name):
    assert_each_time_is_as_if_alone(case(name))


@pytest.mark.parametrize(
    ("shots", "name"), [(replays, next(iter(replays.SHOTS))), (object_shots, next(iter(object_shots.SHOTS)))]
)
def test_layers_that_meet_the_scene(shots, name):
    assert_each_time_is_as_if_alone(shots.shot(name))


@pytest.mark.parametrize("most", [1, 3])
def test_lamps(most):
    emitter = make(**STREAM | {"rate": 9}, orientation="LIGHT", max_lights=most, speed=(1, 2), life=1)
    (playing, alone, together) = queries(emitter)
    lamps, rows = brightest_lamps(playing.drawables[0], together, {})
    for moment, query in enumerate(alone):
        own = np.column_stack(brightest_lamps(playing.drawables[0], query, {})[0])
        assert len(own)
        np.testing.assert_allclose(np.column_stack(lamps)[rows == moment], own, rtol=1e-6)


def test_played_pictures_are_those_of_jumps():
    ribbon = {"orientation": "RIBBON", "use_bursts": True, "bursts": [(0.3, 2, 1, 1)]}
    first = make(**STREAM | {"rate": 20}, **ribbon, speed=1, size=0.2, life=1)
    add_layer(first, **STREAM, shading="LIT", blend="NORMAL", space="LOCAL", speed=1, size=0.3, life=0.5)
    add_layer(first, **STREAM | {"rate": 3}, orientation="LIGHT", speed=2, life=1, light_power=20)
    key_layer(layer_of(first, 1), "alpha", {1: 1, 40: 0.2})
    second = api.add_emitter(first.emberline.effect)
    key(first, "location", {1: (-1, 0, 0), 40: (1, 0, 1)})
    key(second, "emberline.time_scale", {10: 1, 20: 0, 30: 2})
    played = [seen(frame, size=24) for frame in range(1, 41)]
    for frame in range(40, 0, -3):
        state.reset(state.Until.LOAD)
        np.testing.assert_allclose(seen(frame, size=24), played[frame - 1], atol=2e-3)


@pytest.fixture
def scheduled(monkeypatch):
    """How many times each call of the real function was asked about."""
    calls, real = [], drawables.spans
    monkeypatch.setattr(drawables, "spans", lambda *given: calls.append(1 + len(given[1].later)) or real(*given))
    return calls


def test_playing_seldom_schedules_and_orbiting_never_does(scheduled):
    make(**STREAM, size=0.1)
    for frame in range(1, 129):
        seen(frame, size=4)
    assert len(scheduled) <= 4
    scheduled.clear()
    for step in range(5):
        pictures.picture(api, pictures.look_at((step, -10, 0)), pictures.perspective(), (4, 4))
    assert not scheduled


def test_a_jump_or_an_edit_schedules_one_frame(scheduled):
    layer = layer_of(make(**STREAM, size=0.1))
    for frame in (100, 200, 50):
        seen(frame, size=4)
    layer.rate = 101
    pictures.picture(api, FRONT, pictures.perspective(), (4, 4))
    assert scheduled == [1] * 4


def test_a_limit_that_only_later_frames_pass_refuses_no_earlier_one():
    emitter = make(**STREAM, life=3600, size=1, use_rate_curve=True, duration=0, delay=0.25)
    add_layer(emitter, **STREAM)
    for frame in range(1, 6):
        seen(frame, size=4)
        assert emitter.emberline.effect.session_uid not in state.drawing_failures


def test_what_a_script_changes_with_no_report_shows_at_once():
    emitter = make(size=2, appearance="SQUARE")
    layers = emitter.emberline.effect.emberline.layers
    assert seen(size=4).any()
    layers.foreach_set("alpha", [0])
    assert not seen(size=4).any()
    layers[0].property_unset("alpha")
    assert seen(size=4).any()
    picture = layers[0].texture = bpy.data.images.new("Gone", 2, 2)
    seen(size=4)
    bpy.data.images.remove(picture)
    layers.clear()
    assert not seen(size=4).any()
