"""What `api.draw` puts on the screen."""

import math
import re

import bpy
import gpu
import numpy as np
import pictures
import pytest
from bl_ext.user_default.emberline import state
from bl_ext.user_default.emberline.gpu_draw import fill_rate, items, renderer, resources, shapes, sort_pass, sources
from gpu_readback import read_texture, records
from installed import ROOT
from random_effects import random_emitter
from support import FRONT, STREAM, add_layer, api, extent, image, layer_of, make, seen


def test_pixels_show_the_position_size_and_color():
    make((1, 0, -0.5), size=0.5, colors=[(0.2, 0.4, 0.8)], alpha=0.5, blend="NORMAL")
    picture = seen()
    assert extent(picture) == pytest.approx((0.75, 1.25, -0.75, -0.25))
    assert picture[40, 48] == pytest.approx((0.1, 0.2, 0.4, 0.5))


def test_perspective_and_sub_frames(scene):
    make(speed=24, direction=(1, 0, 0), size=2)
    scene.frame_set(2, subframe=0.5)
    picture = pictures.picture(api, FRONT, pictures.perspective(90), (400, 400))
    assert extent(picture, 20) == pytest.approx((0.5, 2.5, -1, 1), abs=0.06)


@pytest.mark.parametrize("width", [4, 40])  # large and small discs have different outlines
def test_a_disc_has_a_circles_area(width):
    make(count=200, volume=(2, 0, 2), appearance="DISC", size=1)
    picture = seen(width=width, size=256)
    assert picture[..., 0].sum() * (width / 256) ** 2 / 200 == pytest.approx(math.pi / 4, rel=0.01)


@pytest.mark.parametrize("sides", ["BOTH", "FRONT", "BACK"])
@pytest.mark.parametrize("appearance", ["SQUARE", "GLOW", "TEXTURE"])
def test_every_outline_draws_the_same(monkeypatch, appearance, sides):
    """Tumbling oblongs, some of which cross the edges of a wide view."""
    texture = image(np.dstack([*np.meshgrid(*[np.linspace(0, 1, 16)] * 2), np.ones((16, 16, 2))]), is_float=True)
    turning = {"use_rotation": True, "rotation_max": (6, 6, 6), "use_proportions": True, "proportions": (1, 0.5, 1)}
    make(count=3000, volume=(24, 1, 24), size=0.2, appearance=appearance, texture=texture, sides=sides, **turning)
    drawn = {}
    for limit in ("_POINT_PIXELS", "_TRIANGLE_PIXELS", None):
        outlines = []
        monkeypatch.setattr(
            renderer, "shape", lambda outline, used=outlines: used.append(outline) or shapes.shape(outline)
        )
        picture = pictures.picture(api, FRONT, pictures.perspective(90), (512, 512), linear=True)
        drawn[outlines[0]] = picture
        if limit:
            monkeypatch.setattr(renderer, limit, 0)
    assert list(drawn) == ["POINT", "TRIANGLE" if appearance == "GLOW" else "WEDGE", "QUAD"]
    assert picture[[0, -1]].any() and picture[:, [0, -1]].any()
    for each in drawn.values():
        assert np.abs(each - picture).sum() < 0.01 * picture.sum()


def test_a_small_particle_that_comes_close_is_drawn_whole():
    make(size=0.01, speed=9.99, direction=(0, -1, 0))
    bpy.context.scene.frame_set(25)
    picture = pictures.picture(api, FRONT, pictures.perspective(90, near=1e-3), (1024, 1024))
    assert extent(picture, 2) == pytest.approx((-0.5, 0.5, -0.5, 0.5), abs=0.01)


def test_points_stay_within_the_viewport(scene):
    make(count=2000, volume=(8, 0, 8), size=0.5)
    with gpu.types.GPUOffScreen(64, 64).bind():
        gpu.state.active_framebuffer_get().clear(color=(0, 0, 0, 0), depth=1)
        gpu.state.viewport_set(8, 16, 32, 32)
        api.draw(scene, FRONT, pictures.orthographic(4))
        gpu.state.viewport_set(0, 0, 64, 64)
        assert extent(pictures.read_pixels(64, 64), 64) == pytest.approx((-24, 8, -16, 16))


def test_additive_adds_and_normal_covers():
    emitter = make(count=3, colors=[(0.5, 0, 0)], alpha=0.5)
    assert seen(background=(0, 0.8, 0, 1))[32, 32] == pytest.approx((0.75, 0.8, 0, 1))
    layer_of(emitter).blend = "NORMAL"
    assert seen(background=(0, 0.8, 0, 1))[32, 32] == pytest.approx((0.4375, 0.1, 0, 1))


@pytest.mark.parametrize("linear", [True, False])
def test_the_scenes_depth_hides_particles(linear):
    make(alpha=0.5)  # 10 m from the view, whose depth runs from 0.5 at the eye to 1 at 1,000 m
    assert [seen(depth=depth, linear=linear).any() for depth in (0.506, 0.504, 0.504, 0.506)] == [1, 0, 0, 1]


def test_an_opaque_mesh_leaves_no_depth_for_the_next_frame():
    bpy.ops.mesh.primitive_cube_add(location=(50, 0, 0))
    make(orientation="MESH", mesh=bpy.context.object, blend="NORMAL", speed=1, direction=(0, 1, 0))
    assert seen(1).any()
    assert seen(49).any()


@pytest.mark.parametrize("eye", [(0, -10, 0), (0, 10, 0), (7, 3, 2)])
def test_sorted_particles_blend_back_to_front(eye):
    colors = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
    emitter = make(count=40, volume=(1, 1, 1), size=3, alpha=0.3, colors=colors, blend="NORMAL")
    found = api.particles(emitter, 1)
    expected = np.zeros(3)
    for color in found.color[np.argsort(found.position @ eye)]:
        expected = expected * 0.7 + color[:3] * 0.3
    assert seen(view=pictures.look_at(eye))[32, 32, :3] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("eye", "expected"), [((0, -10, 0), (0.5, 0, 0.25)), ((0, 10, 0), (0.25, 0, 0.5))])
def test_unsorted_effects_are_drawn_from_far_to_near(eye, expected):
    for y, color in ((-1, (1, 0, 0)), (1, (0, 0, 1))):
        make((0, y, 0), colors=[color], alpha=0.5, blend="NORMAL", sort=False)
    assert seen(view=pictures.look_at(eye))[32, 32, :3] == pytest.approx(expected)


def test_an_unsorted_layer_draws_its_older_particles_first():
    """The older one is the nearer, and has turned half blue."""
    fading = {"colors": [(1, 0, 0)], "use_end_colors": True, "end_colors": [(0, 0, 1)], "life": 2}
    make(**STREAM | {"rate": 1}, **fading, speed=1, direction=(0, -1, 0), alpha=0.5, blend="NORMAL", sort=False)
    assert seen(25)[32, 32, :3] == pytest.approx((0.5 + 0.125, 0, 0.125))


@pytest.mark.parametrize("faded_by", ["the layer", "a curve", "the emitter"])
def test_a_faded_mesh_shows_what_is_behind_it(faded_by):
    bpy.ops.mesh.primitive_plane_add(location=(50, 0, 0))
    curve = {"use_alpha_curve": True, "alpha_curve": [(0, 0.5), (1, 0.5)]}
    fade = {"the layer": {"alpha": 0.5}, "a curve": curve}.get(faded_by, {})
    emitter = make((0, 0, 1), orientation="MESH", mesh=bpy.context.object, blend="NORMAL", colors=[(1, 0, 0)], **fade)
    if faded_by == "the emitter":
        emitter.emberline.tint[3] = 0.5
    make(colors=[(0, 1, 0)])
    assert seen(view=pictures.look_at((0, 0, 10)))[32, 32, :3] == pytest.approx((0.5, 0.5, 0), abs=2e-3)


def test_a_distant_texture_shows_its_mean():
    stripes = np.ones((256, 256, 4))
    stripes[:, np.arange(256) % 4 > 0, :3] = 0
    make(appearance="TEXTURE", texture=image(stripes, is_float=True))
    np.testing.assert_allclose(seen()[26:38, 26:38, 0], 0.25, atol=0.01)


@pytest.mark.parametrize("total", [1, 2, 15, 16, 17, 255, 1000, 4097, 70_001])
def test_the_gpu_sort_matches_numpys(total):
    texels = np.zeros((total // 1024 + 1, 1024 * resources.DETAILED_TEXELS, 4), np.float32)
    depths = np.random.default_rng(total).integers(-500, 500, (len(texels), 1024)).astype(np.float32)
    texels[:, :1024, 2] = depths
    order = read_texture(sort_pass.sort(resources.upload(texels), total, (0, 0, 1, 0)), channels=2)
    np.testing.assert_array_equal(order[..., 1].ravel()[:total], np.argsort(depths.ravel()[:total], kind="stable"))


@pytest.mark.parametrize("is_float", [False, True])
def test_a_texture_is_upright_with_its_color_and_alpha(is_float):
    half = (0, 0, 0.5, 0.5) if is_float else (0, 0, 1, 0.5)  # float pixels are premultiplied
    pixels = np.array([[(1, 0, 0, 1), (0, 1, 0, 1)], [half, (0, 0, 0, 0)]]).repeat(8, 0).repeat(8, 1)
    texture = image(pixels, is_float=is_float, alpha_mode="PREMUL" if is_float else "STRAIGHT")
    emitter = make(size=4, appearance="TEXTURE", texture=texture, blend="NORMAL")
    corners = seen()[16::32, 16::32].reshape(4, 4)
    np.testing.assert_allclose(corners, [(1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 0.5, 0.5), (0, 0, 0, 0)], atol=5e-3)
    layer_of(emitter).use_texture_color = False
    np.testing.assert_allclose(seen()[16::32, 16::32, 0].ravel(), (1, 1, 0.5, 0), atol=5e-3)


def test_a_mesh_object_keeps_its_shape_and_follows_edits():
    bpy.ops.mesh.primitive_cube_add(location=(50, 0, 0))
    cube = bpy.context.object
    cube.scale = (4, 1, 2)
    make(orientation="MESH", mesh=cube, size=2)
    assert extent(seen()) == pytest.approx((-1, 1, -0.5, 0.5))
    cube.modifiers.new("Array", "ARRAY")
    assert extent(seen()) == pytest.approx((-0.5, 1.5, -0.25, 0.25))
    bpy.data.objects.remove(cube)
    assert seen(view=pictures.look_at((0, 0, 10))).any()  # a quad again


@pytest.mark.parametrize(
    ("sides", "expected"), [("BOTH", [True, True]), ("FRONT", [True, False]), ("BACK", [False, True])]
)
def test_a_quad_shows_only_its_chosen_sides(sides, expected):
    make(orientation="MESH", sides=sides)
    assert [seen(view=pictures.look_at((0, 0, z))).any() for z in (10, -10)] == expected


def test_hidden_emitters_are_not_drawn(scene):
    emitter = make()
    collection = bpy.data.collections.new("Effects")
    scene.collection.children.link(collection)
    scene.collection.objects.unlink(emitter)
    collection.objects.link(emitter)
    in_layer = bpy.context.view_layer.layer_collection.children[0]
    for owner, name in (
        (emitter, "hide_viewport"),
        (collection, "hide_viewport"),
        (in_layer, "exclude"),
        (in_layer, "hide_viewport"),
    ):
        setattr(owner, name, True)
        assert not seen().any(), name
        setattr(owner, name, False)
        assert seen().any(), name
    emitter.hide_set(True)
    assert not seen().any()


def test_gpu_state_is_left_as_found(scene):
    add_layer(make(), blend="NORMAL")
    state = gpu.state
    with gpu.types.GPUOffScreen(8, 8).bind():
        state.blend_set("MULTIPLY"), state.depth_test_set("GREATER"), state.depth_mask_set(True)
        api.draw(scene, FRONT, pictures.orthographic(4))
        found = state.blend_get(), state.depth_test_get(), state.depth_mask_get(), state.viewport_get()
        state.blend_set("NONE"), state.depth_test_set("NONE"), state.depth_mask_set(False)
    assert found == ("MULTIPLY", "GREATER", True, (0, 0, 8, 8))


def test_no_slider_compiles_a_shader():
    from bl_ext.user_default.emberline.core.model import settings as kinds
    from bl_ext.user_default.emberline.core.model.layer import Layer

    layer = layer_of(random_emitter(2, blend="NORMAL", sort=True, emission="RATE"))
    seen(15)
    before = sources.compile_count()
    for name, (setting, _) in kinds.declared(Layer).items():
        if isinstance(setting, kinds.Number | kinds.Whole):
            value = getattr(layer, name)
            is_array = hasattr(value, "__len__")
            for new in ([0] * len(value), value[:]) if is_array else (type(value)(0), value):
                setattr(layer, name, new)
                seen(15, size=8)
    assert sources.compile_count() == before


def test_more_particles_than_the_buffer_holds_are_all_drawn():
    make(count=300_000, size=1, alpha=1e-6)
    assert seen(size=4, width=3)[1:3, 1:3, 0] == pytest.approx(0.3, rel=0.01)


def test_past_the_budget_an_even_subset_is_drawn(monkeypatch):
    monkeypatch.setattr(items, "BUDGET", 130)
    emitter = make(**STREAM, life=10, speed=1, direction=(1, 0, 0))
    drawn = records(1000)["position"][:, 0]
    assert len(drawn) == 125
    np.testing.assert_allclose(np.diff(drawn), -0.08, atol=1e-4)
    assert np.abs(api.particles(emitter, 1000).position[:, 0] - drawn[:, None]).min(axis=1).max() < 1e-4


def test_shaders_avoid_words_that_metal_reserves():
    reserved = {
        "half",
        "sample",
        "active",
        "float3",
        "device",
        "constant",
        "vertex",
        "fragment",
        "kernel",
        "new",
        "thread",
    }
    for path in (ROOT / "shaders").glob("*.glsl"):
        code = re.sub(r"/\*.*?\*/", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
        assert not reserved & set(re.findall(r"\w+", code)), path.name


@pytest.mark.parametrize("repeating", [{"use_rate_curve": True}, {"use_bursts": True, "bursts": [(0, 5, 1, 1)]}])
def test_a_duration_of_zero_is_refused_and_the_rest_still_draws(repeating):
    emitter = make((1, 0, 0), life=3600)
    slip = add_layer(emitter, **STREAM, **repeating, name="Slip", duration=0, life=3600)
    assert extent(seen(5000)) == pytest.approx((0.5, 1.5, -0.5, 0.5))
    assert '"Slip" has' in state.drawing_failures[emitter.emberline.effect.session_uid]
    with pytest.raises(ValueError, match="Lengthen its Duration"):
        api.particles(emitter, 5000)
    slip.duration = 100
    seen(5000, size=2)
    assert emitter.emberline.effect.session_uid not in state.drawing_failures


def test_a_slow_gpu_is_given_fewer_pixels_and_measuring_it_leaves_the_picture_whole(monkeypatch):
    monkeypatch.setattr(fill_rate, "LEAST_BUDGET", 1000)
    make(count=64, size=9, alpha=0.01, appearance="SQUARE")
    fill_rate.pixel_budget.cache_clear()
    assert seen(size=16)[..., 0] == pytest.approx(0.64, rel=0.02)
    monkeypatch.setattr(fill_rate, "_SECONDS", 1e-12)  # as on a GPU that much slower
    fill_rate.pixel_budget.cache_clear()
    assert seen(size=16)[..., 0] == pytest.approx(0.02, rel=0.02)  # the most, by halves, whose pixels are under 1,000
    fill_rate.pixel_budget.cache_clear()
