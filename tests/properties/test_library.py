"""The bundled presets, the user's own, and assets."""

import bpy
import installed
import numpy as np
import pytest
from bl_ext.user_default.emberline.operators import asset_library
from bl_ext.user_default.emberline.properties import library
from PIL import Image
from support import activate, api, assert_same, count, datablocks, in_new_process, make, reopen, reset, seen

NAMED = "Sparks, Smoke, Campfire, Torch, Explosion, Muzzle Flash, Fireworks, Rocket Trail, Rain, Snow, Dust Motes"


def test_the_library_has_the_essentials():
    assert {*NAMED.split(", "), "Confetti", "Fountain", "Magic Spell", "Portal", "Falling Leaves"} <= set(api.library())


@pytest.mark.parametrize("name", api.library())
def test_a_preset_draws_and_survives_export_into_an_empty_file(name, tmp_path):
    emitter = api.add_emitter(name)
    assert len(emitter.emberline.effect.emberline.layers) > 1
    assert np.array(Image.open(library.find(name).with_suffix(".png"))).max() > 150
    frames = (2, 14, 50)
    before, picture = [api.particles(emitter, frame) for frame in frames], seen(14, 12)
    assert picture.any()
    assert api.export_preset(emitter, tmp_path / "a.json") == []
    reset()
    again = api.import_preset(tmp_path / "a.json")
    for frame, particles in zip(frames, before, strict=True):
        assert_same(api.particles(again, frame), particles)
    np.testing.assert_array_equal(seen(14, 12), picture)


def test_a_saved_preset_is_in_the_picker_and_outlasts_an_upgrade():
    name = "Mine: 50% / 火"
    activate(make(count=7, colors=[(0, 1, 0)], blend="NORMAL"))
    bpy.ops.emberline.save_preset(name=name)
    assert np.array(Image.open(library.find(name).with_suffix(".png")))[128, 128].tolist() == [0, 255, 0]
    for taken, message in ((name, "already have"), ("smoke", "bundled preset")):
        with pytest.raises(RuntimeError, match=message):
            bpy.ops.emberline.save_preset(name=taken)
    script = """
api.save_preset(api.add_emitter("Sparks"), "Mine")
installed.install()
assert api.user_library() == ["Mine"] and api.add_emitter("Mine").name == "Mine"
"""
    in_new_process(script)
    bpy.ops.emberline.add_emitter(preset=name)
    assert count(bpy.context.object, 1) == 7
    bpy.ops.emberline.remove_preset()
    assert api.user_library() == []
    assert installed.SCRATCH / "extensions" / "user_default" not in library.place_for("x", False).parents


@pytest.mark.parametrize("link", [False, True])
def test_an_effect_asset_is_appended_or_linked(link, tmp_path):
    emitter = activate(api.add_emitter("Torch"))
    bpy.ops.emberline.mark_asset()
    assert max(emitter.emberline.effect.preview.image_pixels_float[:][::4]) > 0.8
    before = seen(9, 1)
    bpy.data.objects.remove(emitter)
    path = reopen(tmp_path)
    reset()
    with bpy.data.libraries.load(path, link=link, assets_only=True) as (assets, wanted):
        wanted.node_groups = assets.node_groups
    (effect,) = wanted.node_groups
    api.add_emitter(effect)
    np.testing.assert_array_equal(seen(9, 1), before)


@pytest.fixture
def assets():
    asset_library.add()
    (entry,) = [each for each in bpy.context.preferences.filepaths.asset_libraries if each.name == "Emberline"]
    yield f"{entry.path}/presets.blend"
    asset_library.unregister()
    assert "Emberline" not in bpy.context.preferences.filepaths.asset_libraries
    asset_library.register()


def listed(path):
    with bpy.data.libraries.load(path, assets_only=True) as (found, _):
        return sorted(found.objects)


def test_the_asset_library_lists_every_preset_and_leaves_the_file_alone(assets):
    assert listed(assets) == api.library() and not any(datablocks()[kind] for kind in ("objects", "images"))
    activate(make())
    bpy.ops.emberline.save_preset(name="Mine: 火")
    assert "Mine: 火" in listed(assets)
    bpy.ops.emberline.remove_preset()
    assert listed(assets) == api.library()


@pytest.mark.parametrize("link", [False, True])
def test_an_asset_becomes_an_emitter_that_plays_from_the_current_frame(scene, assets, link):
    scene.frame_set(120)
    for _ in range(2):
        bpy.ops.wm.link(directory=f"{assets}/Object/", filename="Explosion", link=link)
    first, second = scene.objects
    assert first.library is None and first.emberline.seed != second.emberline.seed and not first.asset_data
    expected = api.add_emitter("Explosion")
    expected.emberline.seed = first.emberline.seed
    assert_same(api.particles(first, 130), api.particles(expected, 11), 1e-4)
