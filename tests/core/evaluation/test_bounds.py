"""The boxes that are derived from the law hold all that is drawn, and not much more."""

import bpy
import numpy as np
import pictures
import pytest
from bl_ext.user_default.emberline.core.evaluation import bounds
from bl_ext.user_default.emberline.timeline.placements import in_scene
from bl_ext.user_default.emberline.timeline.playback import Moment
from bl_ext.user_default.emberline.timeline.tracks import Tracks
from hypothesis import given, settings
from hypothesis import strategies as st
from random_effects import CASES, case, random_emitter
from support import FRONT, add_layer, api, configure, key, key_layer, layer_of, layers_of, make, reset

# So many and so small that the cloud's edge is where the motion puts it.
DUST = {"emission": "RATE", "rate": 3000, "loop": True, "life": (1, 2), "size": 1e-3}
FALLING = {"gravity": (0, 0, -10), "use_ground": True, "ground_height": -1, "restitution": (0.5, 0.95)}
THROWN = {"speed": (2, 4), "direction": (1, 0, 0)}

# In each, one term of the law decides how far particles get.
TERMS = {
    "a launch against gravity": {"speed": 10, "direction": (0, 0, 1), "gravity": (0, 0, -10), "life": 2},
    "slight drag": {"use_drag": True, "drag": 0.12, "gravity": (0, 0, -10)},
    "heavy drag": THROWN | {"use_drag": True, "drag": 500},
    "wind": {"use_drag": True, "drag": 2, "wind": (0, 3, 0)},
    "a life lived backwards": {"speed": (-4, -2), "direction": (1, 0, 0)},
    "turbulence": {"use_turbulence": True, "turbulence": 2, "volume": (0.5, 0.5, 0.5), "turbulence_rate": 2},
    "a bounce above its start": FALLING | {"speed": 12, "direction": (0, 0, -1), "life": 1.3},
    "a slide": FALLING | THROWN | {"friction": 0},
    "a slide outside an orbit": FALLING
    | {"friction": 0, "use_orbit": True, "orbit": 3, "shape": "RING", "radius": 0.1},
    "a death on the ground": FALLING | THROWN | {"on_ground": "DIE", "ground_height": -30},
    "an overshoot": THROWN | {"easing": "OUT_BACK"},
    "an undershoot": THROWN | {"easing": "IN_ELASTIC"},
    "a spring": {"use_attraction": True, "attraction": 9, "attraction_point": (2, 0, 0)},
    "an orbit that widens": {"shape": "RING", "use_orbit": True, "orbit": 6, "orbit_pull": -1},
    "a spread about a normal": {"speed": 3, "shape": "SPHERE", "direction_mode": "NORMAL", "spread": 1},
    "a stretch": {"speed": 0.1, "direction": (1, 0, 0), "orientation": "STRETCHED", "size": 0.01, "stretch": 900},
    "a size curve": {"size": 1, "use_size_curve": True, "size_curve": [(0, 0.2), (0.5, 1), (1, 0.2)]},
    "a pivot": {"size": 1, "use_proportions": True, "pivot": (3, 0, 0), "use_rotation": True},
    "a wide trail": THROWN | {"rate": 300, "use_trail": True, "trail_width": 9000},
}


def drawn(emitter, frame):
    """For each drawable with something to show: its corners, and its spans' boxes."""
    found = api.quads(emitter, frame, FRONT, pictures.perspective())
    for playing in api._playing(emitter, frame, None, ()):
        for each in playing.drawables:
            corners = found.corners[(found.layer == each.index) & (found.is_trail == each.is_trail)].reshape(-1, 3)
            if len(corners):
                yield corners, bounds.extents(each, each.spans(playing.query, is_cut=False)).box


def assert_held(corners, boxes):
    extremes = [*corners.argmin(axis=0), *corners.argmax(axis=0)]
    points = np.concatenate([corners[extremes], corners[:: len(corners) // 500 + 1]])[:, None]
    assert ((boxes.low - 1e-5 <= points) & (points <= boxes.high + 1e-5)).all(axis=2).any(axis=1).all()


def assert_held_closely(emitter):
    *_, (corners, boxes) = found = list(drawn(emitter, 72))
    for each in found:
        assert_held(*each)
    return np.linalg.norm(boxes.hull().high - boxes.hull().low) / np.linalg.norm(np.ptp(corners, axis=0))


@pytest.mark.parametrize("term", TERMS)
def test_each_term_of_the_law(term):
    assert assert_held_closely(make((5, 0, 0), **DUST | TERMS[term])) < 8


@pytest.mark.parametrize("parent", ["a slide", "a bounce above its start", "an overshoot", "a launch against gravity"])
def test_a_child_that_takes_its_parents_velocity(parent):
    emitter = make(**DUST | TERMS[parent] | {"rate": 100})
    add_layer(emitter, **DUST | {"emission": "PATH", "rate": 20, "inherit_velocity": 3}, parent=layer_of(emitter))
    assert assert_held_closely(emitter) < 8


def test_a_child_that_takes_its_parents_size():
    emitter = make(**DUST | {"size": (1, 5), "rate": 100})
    add_layer(emitter, emission="BIRTH", size=2, inherit_size=True, parent=layer_of(emitter))
    assert assert_held_closely(emitter) < 3


def test_a_layer_in_local_space_takes_none_of_its_emitters_velocity():
    emitter = make(**DUST, space="LOCAL", inherit_velocity=1, speed=3, direction=(-1, 0, 0))
    key(emitter, "location", {-100: (0, 0, 0), 200: (90, 0, 0)})
    assert_held_closely(emitter)


def test_a_plain_fountain_is_held_tightly():
    assert assert_held_closely(make(**DUST | TERMS["a launch against gravity"] | {"volume": (1, 1, 1)})) < 1.3


def test_each_of_a_crowd_has_a_box_of_its_own_size():
    small = make(**DUST | THROWN)
    api.add_emitter(small.emberline.effect).scale = (100, 100, 100)
    bpy.context.view_layer.update()
    (playing,), _ = Moment(bpy.context.scene, in_scene(bpy.context.scene), 72, Tracks()).playing(
        bpy.context.view_layer.depsgraph
    )
    boxes = bounds.extents(playing.drawables[0], playing.drawables[0].spans(playing.query)).box
    assert sorted(boxes.high[:, 0]) == pytest.approx([4 * 2, 4 * 2 * 100], rel=0.01)


@pytest.mark.parametrize("name", CASES)
def test_every_feature(name):
    emitter = case(name)
    for layer in layers_of(emitter):
        configure(layer, size=1e-3, use_camera_fade=False)
    found = [each for frame in (17, 40) for each in drawn(emitter, frame)]
    assert found
    for each in found:
        assert_held(*each)


@settings(max_examples=25)
@given(st.integers(100, 10**6), st.booleans())
def test_random_effects(seed, is_small):
    reset()
    emitter = random_emitter(seed, layers=1 + seed % 3, **{"size": 1e-3} if is_small else {})
    for each in drawn(emitter, 30):
        assert_held(*each)


KEYED = {
    "gravity": (THROWN, {1: (0, 0, -9), 40: (0, 9, 9)}),
    "drag": (THROWN | {"use_drag": True, "gravity": (0, 0, -9)}, {30: 0, 31: 9}),
    "attraction": ({"use_attraction": True, "offset": (1, 0, 0)}, {n: 400 * (n % 4 < 2) + 1 for n in range(30, 72)}),
    "speed": (THROWN, {30: (-9, -1), 70: (1, 2)}),
    "life": (THROWN, {20: 3, 40: 0.1}),
    "size_curve": ({"size": 1, "use_size_curve": True}, {1: [(0, 0), (1, 0)], 72: [(0, 1), (1, 1)]}),
    "pivot": ({"size": 1, "use_proportions": True}, {60: (1, 0, 0), 72: (-9, 0, 0)}),
}


@pytest.mark.parametrize("name", KEYED)
def test_a_keyed_setting(name):
    steady, keys = KEYED[name]
    emitter = make(**DUST | steady)
    key_layer(layer_of(emitter), name, keys)
    assert (assert_held_closely(emitter) > 1e6) == (name == "attraction")  # which keys can swing up without limit
