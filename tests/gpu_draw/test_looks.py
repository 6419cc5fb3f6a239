"""Proportions, flipbooks, trails, fades, sorting and culling in the viewport."""

import math

import bpy
import numpy as np
import pictures
import pytest
from bl_ext.user_default.emberline import state
from bl_ext.user_default.emberline.gpu_draw import items, sources
from bl_ext.user_default.emberline.gpu_draw.view import View
from sprites import blue_between_reds, sheet
from support import (
    FRONT,
    add_layer,
    api,
    at_seconds,
    configure,
    extent,
    image,
    key_layer,
    layer_of,
    make,
    seen,
)

FLAT = pictures.orthographic(4)


def test_proportions_and_pivot():
    emitter = make(use_proportions=True, proportions=(0.5, 2, 1), pivot=(0, -0.5, 0))
    assert extent(seen()) == pytest.approx((-0.25, 0.25, 0, 2))
    assert api.particles(emitter, 1).size == pytest.approx([0.5])


def test_a_flipbook_shows_the_tile_for_its_age():
    emitter = make(life=2, size=4, appearance="TEXTURE", texture=sheet(), use_flipbook=True, columns=8, rows=6)
    assert seen(1)[32, 32, :3] == pytest.approx((0, 1, 0), abs=2e-3)
    assert seen(at_seconds(0.3125))[32, 32, :3] == pytest.approx((7.5 / 64, 0, 0), abs=2e-3)
    assert seen(at_seconds(1.99))[32, 32, :3] == pytest.approx((47 / 64, 0, 1), abs=2e-3)
    configure(layer_of(emitter), tiles=40, flipbook_mode="RATE", flipbook_rate=24)
    assert seen(40.5)[32, 32, :3] == pytest.approx((39 / 128, 0.5, 0), abs=2e-3)
    configure(layer_of(emitter), use_tile_blend=False)
    assert seen(43.7)[32, 32, 0] == pytest.approx(2 / 64, abs=2e-3)
    configure(layer_of(emitter), count=2000, flipbook_mode="RANDOM")
    assert set(api.quads(emitter, 5, FRONT, FLAT).tile.tolist()) == set(range(40))


def test_a_trail_follows_the_path_without_gaps():
    emitter = make(
        speed=2, direction=(1, 0, 0), gravity=(0, 0, -2), size=0.1, use_trail=True, trail_length=0.5, trail_segments=5
    )
    found = api.quads(emitter, at_seconds(1), FRONT, FLAT)
    tail = found.corners[found.is_trail]
    t = 1 - np.arange(5) / 10
    np.testing.assert_allclose(tail[:, 2:].mean(axis=1), np.column_stack([2 * t, 0 * t, -t * t]), atol=1e-5)
    np.testing.assert_allclose(tail[1:, [3, 2]], tail[:-1, :2], atol=1e-5)
    assert api.quads(emitter, at_seconds(0.15), FRONT, FLAT).is_trail.sum() == 2
    assert extent(seen(at_seconds(0.9), size=256))[0] == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("projection", [FLAT, pictures.perspective()], ids=["orthographic", "perspective"])
def test_soft_edges_fade_with_the_gap_to_the_scene(projection):
    make(use_soft=True, soft_distance=2)
    for gap, expected in ((0.5, 0.15625), (1, 0.5), (3, 1)):
        wall = projection @ pictures.Vector((0, 0, -10 - gap, 1))
        assert pictures.picture(api, FRONT, projection, depth=(wall.z / wall.w + 1) / 2)[64, 64, 0] == pytest.approx(
            expected, abs=0.01
        )


def test_a_keyed_soft_distance(scene):
    key_layer(layer_of(make(use_soft=True)), "soft_distance", {1: 0.5, 11: 4})
    projection = pictures.perspective()
    wall = projection @ pictures.Vector((0, 0, -11, 1))
    for frame, expected in ((1, 1), (11, 0.15625)):
        scene.frame_set(frame)
        picture = pictures.picture(api, FRONT, projection, depth=(wall.z / wall.w + 1) / 2)
        assert picture[64, 64, 0] == pytest.approx(expected, abs=0.01)


def test_fade_near_the_camera():
    make(use_camera_fade=True, camera_fade=(2, 6))
    assert [seen(view=pictures.look_at((0, -y, 0)))[32, 32, 0] for y in (1, 4, 7)] == pytest.approx([0, 0.5, 1])


def test_opaque_lit_meshes_are_shaded_and_hide_each_other():
    bpy.ops.mesh.primitive_cube_add(location=(99, 0, 0))
    solid = {"orientation": "MESH", "mesh": bpy.context.object, "blend": "NORMAL", "shading": "LIT"}
    add_layer(make(**solid, colors=[(1, 0, 0)]), **solid, colors=[(0, 1, 0)], size=0.5)
    picture = seen(view=pictures.look_at((5, -7, 4)))
    assert not picture[..., 1].any()
    assert len(np.unique(picture[..., 0].round(2))) == 4  # three faces, and the background


@pytest.mark.parametrize("order", [1, -1])
def test_sprites_are_sorted_across_emitters(order):
    blue_between_reds(order)
    assert seen(linear=False)[32, 32, :3] == pytest.approx((0.625, 0, 0.25), abs=0.01)
    make(
        (0, -5.5, 0), colors=[(0, 1, 0)], appearance="TEXTURE", texture=image([[(1, 1, 1, 1)]])
    )  # additive, second from the front
    assert seen()[32, 32, :3] == pytest.approx((0.625, 0.5, 0.25), abs=0.01)


def test_more_textures_than_one_pass_holds():
    for number in range(15):
        texture = image([[(number / 16, 0, 0, 1)]], is_float=True)
        make((number / 4 - 1.875, 0, 0), size=0.25, appearance="TEXTURE", texture=texture, blend="NORMAL")
    assert seen()[32, 2:60:4, 0] == pytest.approx(np.arange(15) / 16, abs=2e-3)


def test_a_shader_that_fails_is_reported_once_and_the_rest_still_draws(monkeypatch):
    make((1, 0, 0))
    broken = make((-1, 0, 0), easing="IN_OUT_BOUNCE", use_twinkle=True, shape="LINE", length=0, use_orbit=True)
    real = sources.source
    monkeypatch.setattr(
        sources,
        "source",
        lambda *args, **snippets: real(*args, **snippets) + "not GLSL" * (str(math.tau) in snippets.get("LAW", "")),
    )
    assert extent(seen()) == pytest.approx((0.5, 1.5, -0.5, 0.5))
    compiled = sources.compile_count()
    seen(2)
    assert sources.compile_count() == compiled
    assert "cannot draw" in state.drawing_failures[broken.emberline.effect.session_uid]


@pytest.mark.parametrize("name", api.library())
def test_a_preset_that_is_off_screen_is_not_drawn(name):
    (playing,) = api._playing(api.add_emitter(name, (300, 0, 0)), 12, None, ())
    drawn = items.items([playing], View(FRONT, pictures.perspective()), False)
    # Beams, blade trails, and sources with a birth order, have no bounds.
    assert all(it.drawable.layer.orientation in ("BEAM", "BLADE") or it.drawable.layer.is_ordered for it in drawn)
