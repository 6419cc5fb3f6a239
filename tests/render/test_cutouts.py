"""Cycles' sprites are cut down to what their textures show, and lose none of it."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.emberline.render import cutouts
from hypothesis import given
from hypothesis import strategies as st
from rendering import camera, on_farm, render, saved, set_up
from support import image, layer_of, make, seen


@given(st.integers(0, 2**32 - 1), st.integers(1, 3), st.integers(1, 3), st.floats(0, 0.1))
def test_an_octagon_holds_all_that_its_tile_and_the_next_show(seed, columns, rows, density):
    """Bilinear filtering spreads a texel as far as its neighbours' centres."""
    size, count = 12, columns * rows
    shows = np.random.default_rng(seed).random((rows * size, columns * size)) < density
    tiles = [tile for row in np.vsplit(shows, rows)[::-1] for tile in np.hsplit(row, columns)]
    for number, corners in enumerate(cutouts.octagons(shows, columns, rows, count)):
        assert np.abs(corners).max() <= 0.5 + 1e-9
        texels = np.argwhere(tiles[number] | tiles[(number + 1) % count])[:, ::-1] + 0.5
        points = np.clip((texels[:, None] + [(-1, -1), (-1, 1), (1, -1), (1, 1)]) / size, 0, 1).reshape(-1, 1, 2) - 0.5
        edges, away = np.roll(corners, -1, axis=0) - corners, points - corners
        assert (edges[:, 0] * away[..., 1] - edges[:, 1] * away[..., 0] > -1e-9).all()
        if len(points):
            np.testing.assert_allclose(np.ptp(corners, axis=0), np.ptp(points[:, 0], axis=0), atol=1e-9)


def spots():
    """Four tiles, each with a small square in another place."""
    pixels = np.tile((1, 0.5, 0.2, 0), (32, 32, 1))
    for top, left in ((1, 2), (3, 26), (24, 5), (20, 18)):
        pixels[top : top + 4, left : left + 4] = (1, 0.5, 0.2, 1)
    return pixels


def test_cut_sprites_give_the_same_picture_and_cover_less(plain_filtering):
    scene = set_up("cycles", 64, 1)
    grid = {"use_flipbook": True, "columns": 2, "rows": 2, "flipbook_mode": "RANDOM_RATE", "flipbook_rate": 1}
    emitter = make(count=6, volume=(2, 1, 2), size=2, appearance="TEXTURE", texture=image(spots()), **grid)
    camera(width=4)
    np.testing.assert_allclose(render(11)[..., :3], seen(11)[..., :3], atol=0.02)
    scene.view_layers[0].material_override = white = bpy.data.materials.new("White")
    white.use_nodes, scene.render.film_transparent = True, True
    cut = render(11)[..., 3].mean()
    layer_of(emitter).appearance = "SQUARE"
    assert 0 < cut < 0.75 * render(11)[..., 3].mean()


def test_a_texture_that_is_repainted_after_the_save_shows_whole_on_a_farm(tmp_path):
    set_up("cycles", 8, 1)
    texture = image(spots()[:16, :16])
    texture.save(filepath=str(tmp_path / "texture.png"))
    make(size=4, appearance="TEXTURE", texture=bpy.data.images.load(str(tmp_path / "texture.png")))
    camera(width=4)
    path = saved(tmp_path)
    image(np.ones((16, 16, 4))).save(filepath=str(tmp_path / "texture.png"))
    assert on_farm(path, 1)[0][..., :3] == pytest.approx(1, abs=1e-3)
