"""Beams and blade trails, and the UVs of bands."""

import math

import bpy
import numpy as np
import pictures
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from object_shots import aimed, moving_empty
from rendering import camera
from support import FRONT, STREAM, api, empty, key, key_layer, layer_of, make, reset, widget


def quads(emitter, frame):
    return api.quads(emitter, frame, FRONT, pictures.orthographic(10))


def joints(corners):
    """The middles of each segment's rear and front edges."""
    return corners[:, :2].mean(axis=1), corners[:, 2:].mean(axis=1)


@settings(max_examples=10)
@given(st.integers(1, 70), st.floats(0, 2), st.floats(-1, 1), st.integers(1, 40), st.sampled_from([1, 0.3, 0]))
def test_both_ends_of_a_beam_are_pinned_and_its_segments_join(frame, noise, sag, segments, pace):
    scene = reset()
    emitter = aimed(
        target := moving_empty(), orientation="BEAM", beam_noise=noise, beam_sag=sag, beam_segments=segments
    )
    key(emitter, "location", {1: (0, 0, 0), 70: (-2, 1, 3)}, "BEZIER")
    emitter.emberline.time_scale = pace
    corners = quads(emitter, frame).corners
    scene.frame_set(frame)
    rears, fronts = joints(corners)
    assert len(corners) == segments and len(api.particles(emitter, frame)) == 1
    np.testing.assert_allclose([rears[0], fronts[-1]], [emitter.location, target.location], atol=1e-4)
    np.testing.assert_allclose(corners[1:, :2], corners[:-1, [3, 2]], atol=1e-3)


def test_sag_width_and_color_along_a_beam():
    own = {"beam_sag": 0.5, "beam_segments": 8, "size": 0.2, "use_beam_curve": True, "use_beam_ramp": True}
    emitter = aimed(empty(location=(4, 0, 0)), orientation="BEAM", beam_curve=[(0, 1), (1, 0)], **own)
    widget(layer_of(emitter), "beam_ramp").color_ramp.elements[1].color = 0, 0, 1, 0.2
    found, along = quads(emitter, 1), np.arange(8) / 8
    np.testing.assert_allclose(joints(found.corners)[0][:, ::2].T, [4 * along, -2 * along * (1 - along)], atol=1e-5)
    widths = np.linalg.norm(found.corners[:, 0] - found.corners[:, 1], axis=1)
    np.testing.assert_allclose(widths, 0.2 * (1 - along), atol=1e-3)
    np.testing.assert_allclose(found.color[:, ::3].T, [1 - (along + 1 / 16), 1 - 0.8 * (along + 1 / 16)], atol=5e-3)


def test_noise_holds_between_strikes_and_branches_grow_from_the_beam():
    emitter = make(orientation="BEAM", beam_noise=0.3, beam_segments=16, branches=3, strike_rate=6, size=0.1)
    first, same, other = (quads(emitter, frame).corners for frame in (1, 4, 5))
    np.testing.assert_array_equal(same, first)
    assert np.abs(other - first).max() > 0.1
    rears, fronts = (each.reshape(4, 16, 3) for each in joints(first))
    assert 0.1 < np.abs(rears[0, :, :2]).max() < 0.6 and fronts[0, -1] == pytest.approx((0, 0, 3), abs=1e-5)
    for root, tip in zip(rears[1:, 0], fronts[1:, -1], strict=True):
        assert np.linalg.norm(rears[0] - root, axis=1).min() < 1e-5
        assert 0.4 * 1.05 <= np.linalg.norm(tip - root) <= 1.05


def _swing(**settings):
    """A quarter turn about Y in each frame."""
    own = {"orientation": "BLADE", "blade_start": (0, 0, 0.25), "blade_end": (0, 0, 1), "life": 2 / 24, "speed": 5}
    emitter = make(**STREAM | {"rate": 997} | own | settings)
    key(emitter, "rotation_euler", {1: (0, 0, 0), 13: (0, 6 * math.pi, 0)})
    return emitter


@pytest.mark.parametrize("frame", [4, 5.37])
def test_a_blade_sweeps_its_arc_between_frames_and_its_band_reaches_it(frame):
    emitter = _swing()
    corners = quads(emitter, frame).corners
    assert len(corners) > 80 and np.abs(corners[..., 1]).max() < 1e-5
    np.testing.assert_allclose(np.linalg.norm(corners, axis=2), [(0.25, 1, 1, 0.25)] * len(corners), atol=0.006)
    angle = (frame - 1) * math.pi / 2
    np.testing.assert_allclose(corners[-1, 2], (math.sin(angle), 0, math.cos(angle)), atol=0.006)
    from_above = api.quads(emitter, frame, pictures.look_at((1, 2, 10)), pictures.perspective(50))
    np.testing.assert_array_equal(from_above.corners, corners)


def _v_by_meter(emitter, frame):
    """Of each segment, along its middle."""
    camera()
    made = api.convert(emitter)
    bpy.context.scene.frame_set(frame)
    mesh = made.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    corners = np.array([mesh.vertices[each.vertex_index].co for each in mesh.loops]).reshape(-1, 4, 3)
    v = np.array([each.vector.y for each in mesh.uv_layers["UVMap"].uv]).reshape(-1, 4)
    lengths = np.linalg.norm(np.subtract(*joints(corners)), axis=1)
    return (v[:, 2] - v[:, 1]) / lengths, v[:, 1:3]


@pytest.mark.parametrize("kind", ["ribbon", "blade", "beam", "trail"])
def test_tiled_uvs_go_by_distance_with_no_seams(kind):
    own = {"uv_mode": "TILE", "tile_length": 0.25, "sort": False, "size": 0.1}
    if kind == "ribbon":
        emitter = make(**STREAM, orientation="RIBBON", life=1, **own)
        key(emitter, "location", {1: (0, 0, 0), 10: (1, 0, 0), 20: (6, 0, 0)})
    elif kind == "blade":
        emitter = _swing(**own)
    elif kind == "beam":
        emitter = aimed(empty(location=(3, 0, 1)), orientation="BEAM", **own)
    else:
        emitter = make(speed=1, direction=(0, 0, 1), gravity=(0, 0, 9), use_trail=True, use_trail_texture=True, **own)
    paces, v = _v_by_meter(emitter, 12)
    if kind == "trail":  # it is counted from its head, and the particle's own quad comes last
        paces, v = paces[-2::-1], v[-2::-1]
    assert len(paces) >= 8 and np.median(np.abs(paces - 4)) < 0.02
    assert np.abs((v[1:, 0] - v[:-1, 1] + 0.5) % 1 - 0.5).max() < 1e-3


def test_a_blade_keeps_the_ends_of_each_moment_and_tiles_have_the_length_of_now():
    emitter = _swing(uv_mode="TILE", sort=False)
    for name, values in (("blade_start", (0.25, 0.5)), ("blade_end", (1, 2))):
        key_layer(layer_of(emitter), name, {1: (0, 0, values[0]), 11: (0, 0, values[1])}, "CONSTANT")
    key_layer(layer_of(emitter), "tile_length", {1: 1, 12: 0.5}, "CONSTANT")
    radii = np.linalg.norm(quads(emitter, 12).corners, axis=2)
    np.testing.assert_allclose(radii[[0, -1]], [(0.25, 1, 1, 0.25), (0.5, 2, 2, 0.5)], atol=0.012)
    assert np.median(_v_by_meter(emitter, 12)[0]) == pytest.approx(2, abs=0.03)
