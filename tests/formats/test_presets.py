"""Emberline's own preset files."""

import base64
import json

import bpy
import numpy as np
import pytest
from random_effects import random_emitter
from support import activate, api, assert_same, datablocks, image, layer_of, make, reset, seen, widget, write


def exported(emitter, path):
    assert api.export_preset(emitter, path) == []
    return json.loads(path.read_bytes())


@pytest.mark.parametrize("seed", range(0, 16, 2))
def test_random_effects_come_back_unchanged(seed, tmp_path):
    emitter = api.add_emitter(random_emitter(seed, layers=3).emberline.effect)
    emitter.emberline.effect.name = 'Effet 火 "1"'
    before, document = api.particles(emitter, 15), exported(emitter, tmp_path / "a.json")
    reset()
    again = api.import_preset(tmp_path / "a.json")
    assert_same(api.particles(again, 15), before)
    assert exported(again, tmp_path / "b.json") == document


def test_widget_options_come_back(tmp_path):
    emitter = make(use_size_curve=True, use_color_ramp=True, life=1, emission="RATE", rate=100)
    mapping, ramp = widget(layer_of(emitter), "size_curve").mapping, widget(layer_of(emitter), "color_ramp").color_ramp
    mapping.clip_max_y, mapping.extend = 5, "EXTRAPOLATED"
    mapping.curves[0].points[1].location = (0.9, 4)
    mapping.curves[0].points.new(0.5, 0.5).handle_type = "AUTO_CLAMPED"
    ramp.color_mode, ramp.hue_interpolation = "HSV", "FAR"
    for color in ((1, 0, 0, 1), (0, 1, 0, 0.5)):
        ramp.elements.new(0.5).color = color
    before = api.particles(emitter, 25)
    assert before.size.max() > 4
    api.export_preset(emitter, tmp_path / "a.json")
    assert_same(api.particles(api.import_preset(tmp_path / "a.json"), 25), before)


@pytest.mark.parametrize("kind", ["painted", "float", "file", "packed"])
def test_textures_and_meshes_are_embedded(kind, tmp_path):
    texture = image(np.random.default_rng(1).random((8, 8, 4)), is_float=kind == "float")
    if kind in ("file", "packed"):
        texture.save(filepath=str(tmp_path / "t.png"))
        texture = bpy.data.images.load(str(tmp_path / "t.png"))
    if kind == "packed":
        texture.pack()
    bpy.ops.mesh.primitive_monkey_add()
    bpy.context.object.modifiers.new("Smooth", "SUBSURF")
    emitter = make(size=3, appearance="TEXTURE", texture=texture, orientation="MESH", mesh=bpy.context.object)
    before, was_dirty = seen(), texture.is_dirty
    document = exported(emitter, tmp_path / "a.json")
    assert texture.is_dirty == was_dirty
    (tmp_path / "t.png").unlink(missing_ok=True)
    reset()
    again = api.import_preset(tmp_path / "a.json")
    assert before.any()
    np.testing.assert_allclose(seen(), before, atol=1e-5)
    assert exported(again, tmp_path / "b.json") == document


def test_the_file_is_readable(tmp_path):
    api.export_preset(make(size=(0.1, 0.3), name="[a,\n b]"), tmp_path / "a.json")
    text = (tmp_path / "a.json").read_text(encoding="utf-8")
    assert '"size": [0.1, 0.3],' in text
    assert json.loads(text)["layers"][0]["name"] == "[a,\n b]"


def test_adding_a_preset_twice_shares_its_images():
    api.add_emitter("Smoke")
    images = len(bpy.data.images)
    api.add_emitter("Smoke")
    assert len(bpy.data.images) == images > 0


def native(layer=(), **top):
    return json.dumps({"format": "emberline", "version": 1, "layers": [dict(layer)]} | top)


NOT_AN_IMAGE = {"t": {"data": base64.b64encode(b"not an image").decode()}}
BAD_MESH = {"m": {"vertices": [[0, 0, 0]] * 3, "triangles": [[0, 1, 3]], "uvs": [[0] * 6]}}
BAD_FILES = [
    ("", "not valid JSON"),
    (native()[:-9], "not valid JSON"),
    ("[1]", "expected an object"),
    ("{}", "not a preset"),
    ("[" * 100_000, "nested too deeply"),
    (native(version=3), "version: the file is format 3"),
    (native({"rate": "fast"}), r'layers\[0\].rate: expected a number, found "fast"'),
    (native({"rate": float("nan")}), r"layers\[0\].rate: .* found NaN"),
    (native({"count": 10**400}), r"layers\[0\].count: expected a number from 0 to 10,000,000"),
    (native({"count": 1.5}), "count: expected a whole number"),
    (native({"life": [1]}), "life: expected a list of 2"),
    (native({"lief": [1, 2]}), 'lief: unknown field; did you mean "life"'),
    (native({"a\nb": 1}), r"a\\nb: unknown field"),
    (native({"blend": "SCREEN"}), "blend: unknown value"),
    (native({"size_curve": {"points": [[0, 0, "AUTO"]]}}), "size_curve.points"),
    (native({"texture": "t"}), 'texture: "t" is not in "textures"'),
    (native({"texture": "t"}, textures=NOT_AN_IMAGE), "textures.t: not an image"),
    (native({"mesh": "m"}, meshes=BAD_MESH), r"meshes.m.triangles\[0\]\[2\]"),
    (native(layers=[{}] * 65), "layers: expected a list of 0 to 64"),
    ('{"particles": [{"name": "a"}], "emitters": [{"emitter": "b"}]}', r'emitters\[0\].emitter: no pool .* "b"'),
]


@pytest.mark.parametrize(("text", "message"), BAD_FILES, ids=[message for _, message in BAD_FILES])
def test_a_bad_file_is_named_and_changes_nothing(text, message, tmp_path):
    make()
    before = datablocks()
    with pytest.raises(api.PresetError, match=f"^bad.json: .*{message}") as caught:
        api.import_preset(write(tmp_path / "bad.json", text))
    assert "\n" not in str(caught.value)
    assert datablocks() == before


def test_the_import_operator_shows_one_line(tmp_path):
    with pytest.raises(RuntimeError, match=r"^Error: gone.json: No such file or directory\s*$"):
        bpy.ops.emberline.import_preset(filepath=str(tmp_path / "gone.json"))


def test_a_failed_export_leaves_the_old_file(tmp_path):
    lost = bpy.data.images.new("Lost", 1, 1)
    lost.source, lost.filepath = "FILE", str(tmp_path / "lost.png")
    target = write(tmp_path / "a.json", "old")
    with pytest.raises(api.PresetError, match=r'a.json: layers\[0\].texture: the image "Lost" cannot be read'):
        api.export_preset(make(texture=lost), target)
    (tmp_path / "folder.json").mkdir()
    with pytest.raises(api.PresetError, match=r"folder.json is a folder"):
        api.export_preset(make(), tmp_path / "folder.json")
    assert target.read_text(encoding="utf-8") == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.json", "folder.json"]


def test_the_operators_export_and_import(tmp_path):
    emitter = activate(api.add_emitter("Sparks"))
    assert bpy.ops.emberline.export_preset(filepath=str(tmp_path / "a.json")) == {"FINISHED"}
    assert bpy.ops.emberline.import_preset(filepath=str(tmp_path / "a.json")) == {"FINISHED"}
    assert bpy.context.object != emitter
    assert_same(api.particles(bpy.context.object, 9), api.particles(emitter, 9))
