"""What users stored with format version 1 opens whole. The files in `fixtures/` are never written again."""

import bpy
import numpy as np
from support import FIXTURES, api, assert_same

FRAME = 17.5


def expected(name):
    return api.Particles(**np.load(FIXTURES / name))


def test_a_version_1_blend():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "version_1.blend"))
    assert_same(api.particles(bpy.data.objects["Effect"], FRAME), expected("version_1_blend.npz"), 1e-3)


def test_a_version_1_preset():
    assert_same(
        api.particles(api.import_preset(FIXTURES / "version_1.json"), FRAME), expected("version_1_preset.npz"), 1e-3
    )
