"""Sources, targets, beams, blades and debris on the GPU."""

import bpy
import numpy as np
import pictures
import pytest
from bl_ext.user_default.emberline.gpu_draw import sources
from bl_ext.user_default.emberline.timeline import simulation
from deformers import KINDS, armature, deforming, distances, shape_key, surfaces
from gpu_readback import each_layer, records
from object_shots import DUST, FRAME, SHOTS, aimed, from_object, shot
from rendering import painted
from replays import assert_agree
from scenery import primitive
from support import FRONT, api, collection, configure, empty, extent, image, layer_of, make, seen

WIDE = pictures.perspective(179, near=1e-3, far=1e6)


@pytest.mark.parametrize("name", SHOTS)
def test_it_agrees_with_numpy_and_playing_gives_the_same_as_jumping(name):
    emitter = shot(name)
    for _ in each_layer(emitter):
        jumped, expected = records(FRAME, FRONT, WIDE), api.quads(emitter, FRAME, FRONT, WIDE)
        assert_agree(jumped["position"], expected.corners.mean(axis=1))
        np.testing.assert_allclose(jumped["color"], expected.color, atol=1e-3)
        for frame in (90, 10, 30, 33, 40, 41):
            records(frame, FRONT, WIDE)
        np.testing.assert_allclose(records(FRAME, FRONT, WIDE)["position"], jumped["position"], atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_each_deformation_is_left_where_it_was(kind, tmp_path):
    from_object(obj := deforming(kind, tmp_path), count=200, delay=0.5)
    found = records(40)["position"]
    assert len(found) == 200 and distances(surfaces(obj, 13)[13], found).max() < 1e-3


def test_a_slider_samples_nothing_and_compiles_nothing_but_an_edit_to_the_source_shows(monkeypatch):
    emitter = from_object(obj := armature(), **DUST, birth_order="AXIS")
    before, compiles, calls = records(40)["position"], sources.compile_count(), []
    evaluate = simulation.evaluate
    monkeypatch.setattr(simulation, "evaluate", lambda *given: calls.append(evaluate(*given)))
    configure(layer_of(emitter), rate=4000, size=0.2, order_axis=(1, 0, 0), spawn_points=5000)
    bpy.context.view_layer.update()
    assert len(records(40)["position"]) > 20 * len(before) and not calls and sources.compile_count() == compiles
    obj.data.transform(np.diag([3.0, 3, 3, 1]).tolist())
    obj.data.update()
    bpy.context.view_layer.update()
    assert np.ptp(records(40)["position"][:, 0]) > 5 and calls


def test_moving_a_hidden_target_moves_the_beam():
    target = empty(location=(1, 0, 0))
    aimed(target, orientation="BEAM", size=0.25)
    target.hide_viewport = True
    np.testing.assert_allclose(extent(seen()), (0, 1, -0.125, 0.125), atol=0.01)
    target.location.x = -1.5
    bpy.context.view_layer.update()
    np.testing.assert_allclose(extent(seen()), (-1.5, 0, -0.125, 0.125), atol=0.01)


@pytest.mark.parametrize(("mode", "stripes"), [("STRETCH", 1), ("TILE", 6)])
def test_a_texture_stretches_or_tiles_along_a_beam(mode, stripes):
    texture = image([[[1, 1, 1, 1]]] * 8 + [[[0, 0, 0, 1]]] * 8)
    own = {"appearance": "TEXTURE", "texture": texture, "uv_mode": mode, "tile_length": 0.5, "beam_segments": 7}
    make((0, 0, -1.5), orientation="BEAM", **own)
    is_lit = seen(size=256)[:, 128, 0] > 0.5
    assert np.diff(is_lit.astype(int)).clip(0).sum() == stripes and is_lit.sum() == pytest.approx(96, abs=6)


def _rocks():
    cube, ball = primitive("cube", size=5), primitive("uv_sphere", radius=0.1)
    bpy.ops.object.shade_smooth()
    painted(cube, "ShaderNodeBsdfDiffuse", Color=(1, 0, 0, 1))
    painted(ball, "ShaderNodeBsdfDiffuse", Color=(0, 0, 1, 1))
    make(orientation="MESH", mesh_collection=collection("Rocks", cube, ball), shading="OBJECT", size=2)
    return cube, ball


def test_a_collections_members_have_their_own_shapes_colors_and_normals():
    cube, ball = _rocks()
    for shown, other, area, channel in ((cube, ball, 4, 0), (ball, cube, np.pi, 2)):
        shown.emberline.weight, other.emberline.weight = 1, 0
        bpy.context.view_layer.update()
        picture = seen(size=128)
        assert picture[..., 3].mean() * 16 == pytest.approx(area, rel=0.03)
        assert picture[64, 64, channel] > 0.1 and picture[64, 64, 2 - channel] == 0
    steps = np.abs(np.diff(picture[50, 45:83, 2]))
    assert (steps > 1e-4).mean() > 0.8  # flat faces would each be one colour


def test_a_cycle_plays_the_meshs_animation():
    bird = shape_key(primitive("cube", size=1), (10, 14), (1, 0, 0))
    make(orientation="MESH", mesh=bird, use_cycle=True, cycle_start=10, cycle_frames=5, cycle_phase=0)
    for frame, left in ((1, -0.5), (3, 0), (5, 0.5), (7, -0.25)):
        np.testing.assert_allclose(extent(seen(frame)), (left, left + 1, -0.5, 0.5), atol=0.01)
