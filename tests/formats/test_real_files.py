"""Files as people really have them, and files that are hostile."""

import base64
import json
import struct
import zlib

import bpy
import installed
import jsonschema
import numpy as np
import pytest
from bl_ext.user_default.emberline.formats import files, images
from bl_ext.user_default.emberline.formats.native.schema import schema
from hypothesis import given, settings
from hypothesis import strategies as st
from random_effects import random_emitter
from support import api, assert_same, count, datablocks, image, layer_of, make, reset, seen, write

CLEAN = {
    "particles": [{"name": "искры", "settings": {"renderMode": "billboard", "gravity": [0, -9.8, 0]}}],
    "emitters": [
        {
            "emitter": "искры",
            "settings": {"nbParticles": 50, "speed": [1, 2], "directionMax": [1, 1, 1], "colorStart": ["gold"]},
        }
    ],
}
TEXT = json.dumps(CLEAN, indent=2, ensure_ascii=False)
SCRIPT = """// from the demo
{
  particles: [{ name: 'искры', settings: { renderMode: "billboard", gravity: [0, -9.8, 0,], /* unused */ }, }],
  emitters: [{ emitter: 'искры', settings: { nbParticles: 50, speed: [1., +2],
    directionMax: [1, 1, 1], colorStart: [0xffd700] } },],
}"""
SPELLINGS = {
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "UTF-16 BE": b"\xfe\xff" + TEXT.encode("utf-16-be"),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "JavaScript": SCRIPT.encode(),
    "JavaScript in UTF-16": SCRIPT.replace("\n", "\r\n").encode("utf-16"),
    "a statement": f"export const effect = {TEXT};\n".encode(),
    "a JSX prop": f"settings={{{TEXT}}}".encode(),
    "a numeric string": TEXT.replace("50", '"50"').encode(),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_clean_files_particles(name, tmp_path):
    expected = api.particles(api.import_preset(write(tmp_path / "clean.json", TEXT)), 12)
    (tmp_path / "эффекты 火").mkdir()
    (tmp_path / "эффекты 火" / "ü.json").write_bytes(SPELLINGS[name])
    emitter = api.import_preset(tmp_path / "эффекты 火" / "ü.json")
    assert len(expected) > 5
    assert (emitter.name, layer_of(emitter).name) == ("ü", "искры")
    assert_same(api.particles(emitter, 12), expected)


def test_reversed_ranges_fill_the_same_range():
    emitter = api.from_text(
        "{spawnMode: 'burst', speed: [5, 1], size: [4, 2], "
        "directionMin: [1, 0, 0], directionMax: [1, 0, 0], fadeSize: [0, 1]}"
    )
    found = api.particles(emitter, 1)
    assert (
        found.velocity[:, 0].min(),
        found.velocity[:, 0].max(),
        found.size.min(),
        found.size.max(),
    ) == pytest.approx((1, 5, 1, 2), abs=0.03)


def test_the_debug_panels_flat_object_both_ways():
    flat = {
        "duration": 4,
        "nbParticles": 2000,
        "loop": False,
        "speed": [5, 20],
        "colorStart": ["#ff8000"],
        "size": [0.01, 1],
    }
    emitter = api.from_text(f"\N{CLIPBOARD} Values saved to clipboard: {json.dumps(flat)}")
    text, lost = api.to_text(emitter, "WAWA_FLAT")
    assert json.loads(text).items() >= flat.items()
    assert len(json.loads(text)) == 18
    assert "pool's settings" in lost[-1]


@pytest.mark.parametrize("name", ["../secret.png", "link.png", "{folder}/../secret.png", "\0"])
def test_nothing_outside_the_presets_folder_is_read(name, tmp_path):
    (tmp_path / "secret.png").write_bytes(images.png(np.zeros((2, 2, 4), np.uint8)))
    folder = tmp_path / "inside"
    folder.mkdir()
    if name == "link.png":
        try:
            (folder / name).symlink_to(tmp_path / "secret.png")
        except OSError as error:  # Windows lets only administrators and Developer Mode make one
            pytest.skip(f"cannot make a symbolic link: {error}")
    document = CLEAN | {"particles": [CLEAN["particles"][0] | {"alphaMap": name.format(folder=folder)}]}
    notes = []
    api.import_preset(write(folder / "a.json", json.dumps(document)), notes.append)
    assert not bpy.data.images
    assert "not a file in the preset's folder" in notes[0]


def test_names_write_nothing_outside_the_folder(tmp_path):
    (tmp_path / "inside").mkdir()
    emitter = make(name="../../x", appearance="TEXTURE", texture=image([[(1, 1, 1, 1)]], "../y.png"))
    api.export_preset(emitter, tmp_path / "inside" / "a.json", "WAWA")
    assert sorted(path.name for path in tmp_path.rglob("*")) == [
        "a.0.png",
        "a.json",
        "a.r3f.jsx",
        "a.three.js",
        "inside",
    ]


def test_a_failed_export_replaces_none_of_its_files(tmp_path):
    (tmp_path / "a.r3f.jsx").mkdir()
    old = [write(tmp_path / name, "old") for name in ("a.json", "a.0.png")]
    with pytest.raises(api.PresetError):
        api.export_preset(make(appearance="GLOW"), tmp_path / "a.json", "WAWA")
    assert [path.read_text(encoding="utf-8") for path in old] == ["old", "old"]


def test_huge_files_and_images_are_refused_unread(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(api.PresetError, match="larger than the limit of 128 MB"):
        api.import_preset(tmp_path / "big.json")
    header = b"IHDR" + struct.pack(">2I5B", 60_000, 60_000, 8, 6, 0, 0, 0)
    bomb = base64.b64encode(b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header))).decode()
    with pytest.raises(api.PresetError, match=r"textures\.t: 60000 by 60000 pixels"):
        api.from_text(
            json.dumps(
                {"format": "emberline", "version": 1, "layers": [{"texture": "t"}], "textures": {"t": {"data": bomb}}}
            )
        )


@pytest.mark.parametrize("format", ["JPEG", "TARGA", "OPEN_EXR"])
def test_other_image_formats_are_embedded(format, tmp_path):
    made = image(np.full((6, 10, 4), (0.2, 0.5, 0.8, 1)))
    made.file_format = format
    made.save(filepath=str(tmp_path / "t"))
    emitter = make(appearance="TEXTURE", texture=bpy.data.images.load(str(tmp_path / "t")))
    before, (text, _) = seen(), api.to_text(emitter)
    assert images.size_of(base64.b64decode(json.loads(text)["textures"]["t"]["data"])) == (10, 6)
    reset()
    api.from_text(text)
    np.testing.assert_allclose(seen(), before, atol=1e-3)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 3)):
            yield from places(value[key], (*path, key))


def mutated(document, path, new):
    if not path:
        return new
    copy = document.copy()
    copy[path[0]] = mutated(document[path[0]], path[1:], new)
    if new is ... and len(path) == 1:
        del copy[path[0]]
    return copy


JUNK = st.sampled_from(
    [
        ...,
        None,
        True,
        -1,
        0,
        1,
        2,
        1e-30,
        1e6,
        1e308,
        10**30,
        float("nan"),
        float("inf"),
        "",
        "x\0",
        "\ud800",
        "1",
        "DEATH",
        [],
        {},
        [[]],
        [1, 2],
        [0, 0, 0],
    ]
)


@pytest.fixture(scope="module")
def valid():
    reset()
    emitter = random_emitter(4, layers=2, shape="CURVE", texture=image(np.ones((2, 2, 4))))
    bpy.ops.mesh.primitive_plane_add()
    layer_of(emitter).mesh = bpy.context.object
    plain = make(orientation="MESH", mesh=bpy.context.object, use_rotation=True)
    return [json.loads(api.to_text(*each)[0]) for each in ((emitter,), (plain, "WAWA"))]


@settings(max_examples=300)
@given(data=st.data())
def test_a_mutated_preset_imports_or_is_refused(valid, data):
    document = data.draw(st.sampled_from(valid))
    for _ in range(data.draw(st.integers(1, 3))):
        document = (
            mutated(document, data.draw(st.sampled_from(list(places(document))[1:] or [("x",)])), data.draw(JUNK))
            if document
            else document
        )
    before = datablocks()
    try:
        emitter = api.from_text(json.dumps(document), lambda note: None)
    except api.PresetError as error:
        assert "\n" not in str(error)
        assert datablocks() == before
    else:
        api.from_text(api.to_text(emitter)[0], lambda note: None)  # whatever opens can be saved, and opens again
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.node_groups])


@given(data=st.data())
def test_damaged_bytes_import_or_are_refused(data, tmp_path_factory):
    raw = bytearray(data.draw(st.sampled_from(list(SPELLINGS.values()))))
    at = data.draw(st.integers(0, len(raw) - 1))
    raw[at : at + data.draw(st.sampled_from([0, 1, 9, 9999]))] = data.draw(st.binary(max_size=4))
    path = tmp_path_factory.mktemp("damaged") / "a.json"
    path.write_bytes(raw)
    try:
        assert count(api.import_preset(path, lambda note: None), 5) >= 0
    except api.PresetError as error:
        assert str(error).startswith("a.json: ")


def test_the_published_schema_is_current_and_agrees_with_the_reader(valid):
    assert json.loads((installed.ROOT / "docs" / "preset.schema.json").read_text(encoding="utf-8")) == schema()
    validator = jsonschema.Draft202012Validator(schema())
    for document in (
        valid[0],
        *(json.loads(path.read_text(encoding="utf-8")) for path in (installed.ROOT / "presets").glob("*.json")),
    ):
        validator.validate(document)
    for path, value in (
        (("layers", 0, "rate"), -1),
        (("layers", 0, "blend"), "X"),
        (("layers", 0, "life"), [1]),
        (("version",), 3),
    ):
        assert not validator.is_valid(mutated(valid[0], path, value))
