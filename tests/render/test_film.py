"""Additive light survives a transparent film. The reference is the same render on black."""

import colorsys
import os

import bpy
import numpy as np
import pytest
from film import (
    LUMINANCE,
    as_blender_saves_it,
    as_light,
    assert_keeps_light,
    compositor,
    glow,
    on_black,
    picture,
    read,
    transparent,
)
from rendering import load, render, saved
from support import api, collection, in_new_process, key, make

# The frame, the height of the view's centre, and its width
PRESETS = {
    "Sparks": (40, 0.9, 3.4),
    "Fireworks": (55, 14.5, 19),
    "Torch": (41, 0.3, 0.95),
    "Campfire": (50, 0.85, 2.3),
    "Explosion": (12, 2, 9.5),
}
SKY = np.array([0.55, 0.7, 0.9])
FARM = """
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
scene = bpy.context.scene
scene.render.filepath = sys.argv[2]
for scene.render.image_settings.file_format in ("PNG", "OPEN_EXR"):
    bpy.ops.render.render(write_still=True)
import os, shutil
shutil.rmtree(installed.SCRATCH, ignore_errors=True)
os._exit(0)
"""


def hue(pixels):
    return colorsys.rgb_to_hsv(*pixels[..., :3].sum(axis=(0, 1)))[0] * 360


def card(location, color, size=1, alpha=1):
    """A square of the user's that gives off light, turned so that its edges cut through pixels."""
    bpy.ops.mesh.primitive_plane_add(size=size, location=location, rotation=(np.pi / 2, 0.3, 0))
    material = bpy.data.materials.new("Card")
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (*color, 1), 1
    inputs["Alpha"].default_value = alpha
    material.surface_render_method = "BLENDED" if alpha < 1 else "DITHERED"
    bpy.context.object.data.materials.append(material)
    return bpy.context.object


def bloom(scene):
    tree, layers, output = compositor(scene)
    glare = tree.nodes.new("CompositorNodeGlare")
    if bpy.app.version < (5, 0):
        glare.glare_type = "BLOOM"
    else:
        glare.inputs["Type"].default_value = "Bloom"
    glare.inputs["Size"].default_value = 1
    tree.links.new(layers.outputs[0], glare.inputs[0])
    tree.links.new(glare.outputs[0], output)


@pytest.mark.parametrize(("engine", "name"), [*(("cycles", name) for name in PRESETS), ("eevee", "Torch")])
def test_presets_keep_their_light_and_hue(engine, name):
    scene = transparent(engine, 64)
    scene.cycles.use_denoising = True
    frame, scene.camera.location.z, scene.camera.data.ortho_scale = PRESETS[name]
    api.add_emitter(name)
    scene.frame_set(frame)
    found, wanted = picture(), on_black()
    assert_keeps_light(found, wanted)
    assert abs((hue(found) - hue(wanted) + 180) % 360 - 180) < 5


@pytest.mark.parametrize(
    "view",
    [
        {"view_transform": "Standard"},
        {"view_transform": "Filmic", "look": "High Contrast"},
        {"view_transform": "Khronos PBR Neutral"},
        {"look": "AgX - Punchy"},
        {"exposure": 2},
        {"exposure": -3},
        {"gamma": 1.4},
        {"use_white_balance": True, "white_balance_temperature": 4500},
    ],
    ids=lambda view: " ".join(map(str, view.values())),
)
@pytest.mark.parametrize("is_override", [False, True])
def test_view_settings(view, is_override):
    scene = transparent()
    file = scene.render.image_settings
    if is_override:
        file.color_management = "OVERRIDE"
    for name, value in view.items():
        setattr((file if is_override else scene).view_settings, name, value)
    glow((-1, 0, 1), size=2), glow((1, 0, 1), (0.1, 0.3, 1), size=2), glow((0, 0, -1), (1, 1, 1), size=2)
    found, wanted = picture(), on_black()
    for part in (np.s_[:16, :16], np.s_[:16, 16:], np.s_[16:]):
        assert_keeps_light(found[part], wanted[part])


@pytest.mark.parametrize("look", ["None", "AgX - Punchy"])
@pytest.mark.parametrize("intensity", [0.1, 0.5])
def test_every_hue_keeps_its_light(look, intensity):
    transparent().view_settings.look = look
    for number in range(8):
        color = colorsys.hsv_to_rgb(number / 8 + 0.1, 0.9, 1)
        glow((number / 2 - 1.75, 0, 0), color, appearance="SQUARE", size=0.45, intensity=intensity)
    found, wanted = picture(), on_black()
    for column in range(2, 32, 4):
        assert_keeps_light(found[16, column], wanted[16, column])


def test_a_faint_glow_leaves_no_dark_halo_on_the_sky():
    transparent()
    glow(intensity=0.09)
    found = picture()
    assert_keeps_light(found, on_black())
    assert ((found[..., :3] + (1 - found[..., 3:]) * SKY) @ LUMINANCE).min() > 0.9 * SKY @ LUMINANCE


def test_keyed_exposure(tmp_path):
    scene = transparent()
    glow()
    key(scene, "view_settings.exposure", {1: -3, 2: 2})
    scene.frame_end, scene.render.filepath = 2, f"{tmp_path}/"
    bpy.ops.render.render(animation=True)
    for frame in (1, 2):
        scene.frame_set(frame)
        assert_keeps_light(read(tmp_path / f"{frame:04}.png"), on_black())


@pytest.mark.parametrize(("kind", "depth"), [("PNG", "16"), ("WEBP", "8"), ("TIFF", "8"), ("TARGA", "8")])
def test_image_formats(kind, depth):
    file = transparent().render.image_settings
    glow()
    wanted = on_black()
    file.file_format, file.color_depth, file.quality = kind, depth, 100
    assert_keeps_light(picture(), wanted)


def set_movie(scene, container, codec):
    file, movie = scene.render.image_settings, scene.render.ffmpeg
    if bpy.app.version >= (5, 0):
        file.media_type = "VIDEO"
    file.file_format, movie.format, movie.codec, movie.ffmpeg_prores_profile = "FFMPEG", container, codec, "4444"
    scene.frame_end = 1


@pytest.mark.parametrize("movie", [("QUICKTIME", "QTRLE"), ("QUICKTIME", "PRORES"), ("MKV", "FFV1"), ("WEBM", "WEBM")])
def test_movies(tmp_path, movie):
    scene = transparent()
    glow()
    wanted = on_black()
    set_movie(scene, *movie)
    scene.render.image_settings.color_mode, scene.render.filepath = "RGBA", f"{tmp_path}/"
    bpy.ops.render.render(animation=True)
    (path,) = tmp_path.iterdir()
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name, image.alpha_mode = "Non-Color", "CHANNEL_PACKED"
    found = as_light(np.reshape(image.pixels[:], (32, 32, 4)) * 255)
    assert found[0, 0, 3] < 0.01
    assert_keeps_light(found, wanted)


def test_openexr_stays_exact():
    transparent().render.image_settings.file_format = "OPEN_EXR"
    glow(appearance="SQUARE", intensity=2)
    assert render()[16, 16] == pytest.approx((2, 0.7, 0.16, 0), abs=1e-3)


@pytest.mark.parametrize("engine", ["cycles", "eevee"])
@pytest.mark.parametrize("has_tree", [False, True])
def test_pixels_without_additive_light_are_unchanged(engine, has_tree):
    scene = transparent(engine, 48)
    scene.render.filter_size = scene.cycles.filter_width = 1.5
    if has_tree:
        compositor(scene)
    card((-1.3, 0, 1.3), (6, 3, 1)), card((0, 0, 1.3), (0.8, 0.8, 0.8), alpha=0.4)
    card((1.3, 0, 1.3), (1, 1, 1))
    card((1.3, -1, 1), (1, 1, 1), 0.5).is_holdout = True
    make((-1.3, 0, 0), appearance="GLOW", blend="NORMAL", colors=[(0.1, 0.1, 0.1)])
    glow((0, 0, -1.4), size=1)
    found = picture()
    assert found[36:, :, 3].max() > 0.5
    np.testing.assert_array_equal(found[:31], as_blender_saves_it()[:31])


def test_a_shadow_catcher_keeps_its_shadow_and_the_light_over_it():
    scene = transparent(samples=16)
    card((0, 2, 0), (0, 0, 0), 9).is_shadow_catcher = True
    card((0, 1, 0), (0, 0, 0), 3.5).visible_camera = False
    for turn in (0, 0.05):
        scene.collection.objects.link(sun := bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN")))
        sun.rotation_euler.x = np.pi / 2 + turn
    glow((0, 0, -1), size=1)
    found, without = picture(), as_blender_saves_it()
    assert without[:16, :, 3].max() > 0.5
    np.testing.assert_array_equal(found[:16], without[:16])
    assert (found[..., 3] >= without[..., 3]).all()
    assert found[24, 16, 0] > 0.3


def test_light_over_an_opaque_object_is_unchanged():
    transparent()
    card((0, 1, 0), (0.1, 0.2, 0.3), 2), glow()
    np.testing.assert_array_equal(picture()[12:20, 12:20], on_black()[12:20, 12:20])


@pytest.mark.parametrize("wanted", ["use_pass_z", "use_pass_emit"])
@pytest.mark.parametrize("blend", ["NORMAL", "ADDITIVE"])
def test_dithered_materials(wanted, blend):
    setattr(transparent("eevee", samples=32).view_layers[0], wanted, True)
    glow(blend=blend, intensity=4)
    glow((1.5, 0, 1.5), size=0.1)
    assert_keeps_light(picture(), on_black())


def test_the_step_does_not_make_eevee_dither():
    transparent("eevee", samples=1, view="Standard")
    glow(appearance="SQUARE", color=(1, 1, 1), intensity=0.3)
    assert picture()[8:24, 8:24, 0] == pytest.approx(0.3, abs=0.01)


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="Blender 4 has one working space")
def test_another_working_space():
    bpy.ops.wm.set_working_color_space(working_space="ACEScg")
    transparent()
    glow()
    assert_keeps_light(picture(), on_black())


def test_the_users_alpha_over_still_adds_the_light_to_the_plate():
    scene = transparent(view="Standard")
    glow(appearance="SQUARE", color=(0.4, 0.2, 0.1), intensity=1)
    tree, layers, output = compositor(scene)
    over = tree.nodes.new("CompositorNodeAlphaOver")
    plate, front = (each for each in over.inputs if each.type == "RGBA")
    plate.default_value = (0.3, 0.3, 0.3, 1)
    tree.links.new(layers.outputs[0], front)
    tree.links.new(over.outputs[0], output)
    assert picture()[16, 16] == pytest.approx((0.7, 0.5, 0.4, 1), abs=0.005)


def test_bloom_from_particles_gains_alpha_and_that_from_a_lamp_does_not():
    bloom(transparent(size=64))
    emitter = glow(appearance="SQUARE", size=0.3, intensity=30)
    found, wanted = picture(), on_black()
    assert_keeps_light(found[:24], wanted[:24])
    emitter.location.x = 99
    card((0, 0, 0), (30, 30, 30), 0.3)
    assert picture()[:24, :, 3].max() == 0


def test_the_layers_and_scenes_that_the_compositor_reads():
    scene = transparent()
    collection("First", glow((-1, 0, 0), size=2))
    other = scene.copy()
    other.collection.children.unlink(bpy.data.collections["First"])
    emitter = glow((1, 0, 0), size=2)
    scene.collection.objects.unlink(emitter)
    other.collection.objects.link(emitter)
    scene.view_layers.new("Effects")
    scene.view_layers[0].layer_collection.children["First"].exclude = True
    tree, layers, output = compositor(scene)
    layers.layer = "Effects"
    second, over = tree.nodes.new("CompositorNodeRLayers"), tree.nodes.new("CompositorNodeAlphaOver")
    second.scene = other
    for node, socket in zip((layers, second), (each for each in over.inputs if each.type == "RGBA"), strict=True):
        tree.links.new(node.outputs[0], socket)
    tree.links.new(over.outputs[0], output)
    found = picture()
    scene.render.image_settings.color_mode = "RGB"
    wanted = picture()
    assert_keeps_light(found[:, :16], wanted[:, :16])
    assert_keeps_light(found[:, 16:], wanted[:, 16:])


@pytest.mark.parametrize("choice", ["first", "first in use", "named", "named and single"])
def test_without_a_compositor_the_same_view_layer_is_saved(choice):
    scene = transparent()
    scene.view_layers.new("Second")
    for number, layer in enumerate(scene.view_layers):
        collection(layer.name, glow((2 * number - 1, 0, 0), size=2), card((2 * number - 1, 0, 1.5), (1, 1, 1), 0.5))
        scene.view_layers[1 - number].layer_collection.children[layer.name].exclude = True
    scene.view_layers[0].use, scene.render.use_single_layer = choice != "first in use", "single" in choice
    options = {"layer": "Second"} if "named" in choice else {}
    found = picture(**options)
    scene.render.image_settings.color_mode = "RGB"
    wanted = picture(**options)
    assert_keeps_light(found[:8, :16] + 1e-6, wanted[:8, :16] + 1e-6)  # the card, or nothing
    if choice == "first in use":  # a script's render of several is left alone
        assert_keeps_light(found[8:], wanted[8:])


def test_a_farm_saves_the_first_of_several_view_layers(tmp_path):
    scene = transparent()
    collection("Effects", glow())
    scene.view_layers.new("Second").layer_collection.children["Effects"].exclude = True
    in_new_process(FARM, saved(tmp_path), tmp_path / "farm", extension=False)
    assert_keeps_light(read(tmp_path / "farm.png"), on_black())


def test_an_unused_first_view_layer_does_not_crash_a_render():
    scene = transparent()
    collection("Effects", glow())
    scene.view_layers.new("Second")
    scene.view_layers[0].use, scene.render.film_transparent = False, False
    scene.view_layers[0].layer_collection.children["Effects"].exclude = True
    assert picture()[16, 16, 0] > 0.5


def test_a_scene_strip_takes_the_edits_output_and_view():
    shot = transparent(view="Standard")
    glow()
    edit = bpy.data.scenes.new("Edit")
    edit.render.resolution_x = edit.render.resolution_y = 32
    edit.render.dither_intensity = 0
    shot.render.image_settings.file_format = "OPEN_EXR"
    edit.sequence_editor_create().strips.new_scene("Shot", shot, 2, 1)
    assert_keeps_light(picture(edit), on_black(edit))


def test_a_farm_with_no_gpu_keeps_the_light_and_can_ask_for_openexr(tmp_path, monkeypatch):
    transparent()
    glow(appearance="SQUARE", intensity=2, size=2)
    for name in ("__EGL_VENDOR_LIBRARY_FILENAMES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"):
        monkeypatch.setenv(name, os.devnull)
    in_new_process(FARM, saved(tmp_path), tmp_path / "farm", extension=False)
    assert_keeps_light(read(tmp_path / "farm.png"), on_black())
    assert load(tmp_path / "farm.exr")[16, 16] == pytest.approx((2, 0.7, 0.16, 0), abs=1e-3)
