"""What users stored with each format version opens whole. The files in `fixtures/` are never written again.

Blender 4.5 saved them, so that every version can open them. Version 2's preset is the effect of its .blend file.
"""

import json

import bpy
import numpy as np
import pytest
from scenery import primitive
from support import FIXTURES, api, assert_same, collection

FRAME = 17.5

every_version = pytest.mark.parametrize("version", ["version_1", "version_2"])


def expected(name):
    return api.Particles(**np.load(FIXTURES / f"{name}.npz"))


def opened(version, name="Effect"):
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / f"{version}.blend"))
    return bpy.data.objects[name]


def imported(version):
    """Version 2's names a collection, which a preset does not hold."""
    collection("Rocks", primitive("cube"))
    return api.import_preset(FIXTURES / f"{version}.json", pytest.fail)


@every_version
def test_a_blend(version):
    assert_same(api.particles(opened(version), FRAME), expected(f"{version}_blend"), 1e-3)


@every_version
def test_a_preset(version):
    assert_same(api.particles(imported(version), FRAME), expected(f"{version}_preset"), 1e-3)


def test_a_disintegration():
    assert_same(api.particles(opened("version_2", "Embers"), FRAME), expected("version_2_embers"), 1e-3)
    api.remove_disintegration(bpy.data.objects["Ball"])
    assert "Embers" not in bpy.data.objects


@pytest.mark.parametrize("load", [opened, imported])
def test_settings_that_move_no_particle_are_kept_too(load):
    stored, found = json.loads((FIXTURES / "version_2.json").read_text()), json.loads(api.to_text(load("version_2"))[0])
    assert found["controls"] == stored["controls"] and found["textures"].keys() == stored["textures"].keys()
    for old, new in zip(stored["layers"], found["layers"], strict=True):
        assert {name: new[name] for name in old} == old
