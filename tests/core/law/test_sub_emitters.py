"""Particles that emit particles."""

import json
import math

import bpy
import numpy as np
import pytest
from support import (
    STREAM,
    activate,
    add_layer,
    api,
    assert_same,
    at_seconds,
    count,
    key,
    layer_of,
    layers_of,
    make,
    write,
)

ROCKET = {"speed": 20, "direction": (0, 0, 1), "gravity": (0, 0, -9.81), "use_drag": True, "drag": 0.5, "life": 2}


def of_layer(emitter, index, seconds):
    found = api.particles(emitter, at_seconds(seconds))
    return api.Particles(**{name: values[found.layer == index] for name, values in vars(found).items()})


def test_a_burst_on_death_starts_where_and_when_its_parent_dies():
    emitter = make(**ROCKET)
    add_layer(emitter, emission="DEATH", parent=layer_of(emitter), count=30, speed=5, direction_mode="OUTWARD", life=1)
    assert [len(of_layer(emitter, 1, t)) for t in (1.999, 2, 2.999, 3.001)] == [0, 30, 30, 0]
    assert len(of_layer(emitter, 0, 2)) == 0
    np.testing.assert_allclose(of_layer(emitter, 1, 2).position, [(0, 0, 10.849)] * 30, atol=1e-3)
    assert len(np.unique(of_layer(emitter, 1, 2.5).position, axis=0)) == 30


def test_on_birth_with_a_delay_and_a_hidden_parent():
    emitter = make(count=5, volume=(1, 1, 1), speed=3)
    starts = api.particles(emitter, 1).position
    add_layer(emitter, emission="BIRTH", parent=layer_of(emitter), count=2, delay=0.5)
    layer_of(emitter).mute = True
    assert count(emitter, at_seconds(0.49)) == 0
    np.testing.assert_allclose(api.particles(emitter, at_seconds(0.5)).position, starts.repeat(2, axis=0))


@pytest.mark.parametrize("on_ground", ["BOUNCE", "DIE"])
def test_on_the_first_bounce(on_ground):
    emitter = make((0, 0, 5), speed=2, direction=(1, 0, 0), gravity=(0, 0, -10), use_ground=True, on_ground=on_ground)
    add_layer(emitter, emission="BOUNCE", parent=layer_of(emitter), count=3)
    assert len(of_layer(emitter, 1, 0.99)) == 0
    splash = of_layer(emitter, 1, 4)
    np.testing.assert_allclose(splash.position, [(2, 0, 0)] * 3, atol=1e-4)
    assert splash.age == pytest.approx(3, abs=1e-4)
    layer_of(emitter).life = (0.9, 0.9)
    assert len(of_layer(emitter, 1, 4)) == 0


def test_along_the_path():
    emitter = make(speed=1, direction=(1, 0, 0), life=2)
    add_layer(emitter, emission="PATH", parent=layer_of(emitter), rate=10, life=0.5)
    for seconds, places in ((0.25, (0, 1, 2)), (1.05, range(6, 11)), (2.25, (18, 19)), (2.5, ())):
        assert of_layer(emitter, 1, seconds).position[:, 0] == pytest.approx([each / 10 for each in places], abs=1e-5)


def test_children_inherit_and_two_levels_work():
    emitter = make(count=2, speed=4, direction=(1, 0, 0), life=1, size=0.5, colors=[(1, 0.5, 0)], intensity=9)
    inherits = {"inherit_color": True, "inherit_size": True, "inherit_velocity": 0.5, "life": 1, "size": 0.5}
    add_layer(emitter, emission="DEATH", parent=layer_of(emitter), count=3, colors=[(0.5, 1, 1)], **inherits)
    add_layer(emitter, emission="DEATH", parent=layer_of(emitter, 1), count=4, **inherits)
    found = api.particles(emitter, at_seconds(2.5))
    assert found.layer.tolist() == [2] * 24
    np.testing.assert_allclose(found.position, [(4 + 2 + 0.5, 0, 0)] * 24, atol=1e-5)
    np.testing.assert_allclose(found.color, [(0.5, 0.5, 0, 1)] * 24)
    assert found.size == pytest.approx(0.125)


def test_children_start_where_a_moving_emitters_particles_died():
    emitter = make(**STREAM | {"rate": 10}, life=1)
    key(emitter, "location", {1: (0, 0, 0), 241: (10, 0, 0)})
    add_layer(emitter, emission="DEATH", parent=layer_of(emitter), life=2)
    found = of_layer(emitter, 1, 8.05)
    assert len(found) == 20
    np.testing.assert_allclose(found.position[:, 0], 8.05 - 1 - found.age, atol=1e-4)


def test_cycles_and_deep_chains_are_refused(tmp_path):
    emitter = activate(make(name="A"))
    for name in "BC":
        add_layer(emitter, name=name, parent=layers_of(emitter)[-1])
    with pytest.raises(ValueError, match='cannot form a cycle: "A" emits "B" emits "C" emits "A"'):
        api.set_parent(layer_of(emitter), layer_of(emitter, 2))
    with pytest.raises(RuntimeError, match="cycle"):
        bpy.ops.emberline.set_parent(index=1)
    with pytest.raises(ValueError, match="at most two levels deep"):
        add_layer(emitter, parent=layer_of(emitter, 2))
    assert layer_of(emitter).emission == "BURST"
    looped = {"format": "emberline", "version": 1, "layers": [{"name": "A", "parent": 0}]}
    with pytest.raises(api.PresetError, match=r"layers\[0\].parent: sub-emitters cannot form a cycle"):
        api.import_preset(write(tmp_path / "a.json", json.dumps(looped)))


def test_a_parent_survives_reordering_and_a_lost_one_stops_its_children():
    emitter = activate(make(life=1))
    add_layer(emitter, parent=layer_of(emitter), count=3)
    bpy.ops.emberline.move_layer(direction="DOWN")
    assert count(emitter, 30) == 3
    bpy.ops.emberline.remove_layer()
    assert count(emitter, 30) == 0


def test_everything_loops_exactly():
    emitter = make(**STREAM | {"rate": 7}, life=(0.5, 1), speed=1, prewarm=True, duration=1.5, use_rate_curve=True)
    layer = layer_of(emitter)
    layer.use_bursts = True
    layer.bursts.add().time = 1.2
    add_layer(emitter, emission="PATH", parent=layer_of(emitter), rate=math.pi, life=2, speed=1)
    emitter.emberline.effect.emberline.use_loop = True
    for frame in (1, 20.3, 90):
        assert count(emitter, frame) > 10
        assert_same(api.particles(emitter, frame + 96), api.particles(emitter, frame), 1e-4)


def test_a_parent_that_dies_on_the_ground_bursts_there():
    emitter = make((0, 0, 5), gravity=(0, 0, -10), use_ground=True, on_ground="DIE")
    add_layer(emitter, emission="DEATH", parent=layer_of(emitter))
    found = of_layer(emitter, 1, 1.5)
    assert (*found.age, *found.position[0]) == pytest.approx((0.5, 0, 0, 0), abs=1e-4)


def test_children_take_the_color_that_their_parent_had_at_their_birth():
    emitter = make(life=1, colors=[(1, 0, 0)], use_end_colors=True, end_colors=[(0, 1, 0)])
    add_layer(emitter, emission="PATH", parent=layer_of(emitter), rate=4, inherit_color=True)
    np.testing.assert_allclose(of_layer(emitter, 1, 0.9).color[:, 1], (0, 0.25, 0.5, 0.75), atol=1e-5)


def test_two_sub_emitters_of_one_parent_have_their_own_patterns():
    emitter = make()
    for _ in range(2):
        add_layer(emitter, emission="BIRTH", parent=layer_of(emitter), count=5, volume=(1, 1, 1))
    assert not np.isclose(of_layer(emitter, 1, 1).position, of_layer(emitter, 2, 1).position).any()


@pytest.mark.parametrize("is_moving", [False, True])
def test_children_last_through_their_delay_and_their_longest_lived_parent(is_moving):
    """The emitter doubles every life, so they are born from 5 s to 9 s, and die from 11 s to 15 s."""
    emitter = make(count=200, life=(1, 3))
    add_layer(emitter, emission="DEATH", parent=layer_of(emitter), delay=3, life=3)
    emitter.emberline.life = 2
    if is_moving:
        key(emitter, "location", {1: (0, 0, 0), 481: (20, 0, 0)})
    assert len(of_layer(emitter, 1, 10.9)) == 200
    late = of_layer(emitter, 1, 14)
    assert len(late) == pytest.approx(50, abs=18)  # three standard deviations
    np.testing.assert_allclose(late.position, 0, atol=1e-4)


def test_the_life_factor_lengthens_a_path_of_children():
    emitter = make(life=2)
    add_layer(emitter, emission="PATH", parent=layer_of(emitter), rate=10, life=0.5)
    emitter.emberline.life = 3
    assert len(of_layer(emitter, 1, 4.05)) == 15
