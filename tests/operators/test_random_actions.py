"""A seeded random sequence of user actions. Set EMBERLINE_ACTIONS=2000 for the long run."""

import gc
import os

import bpy
import numpy as np
import pictures
from artist import Artist, emitters
from bl_ext.user_default.emberline.timeline import tracks
from support import FRONT, api, assert_same

ACTIONS = int(os.environ.get("EMBERLINE_ACTIONS", "72"))
SEED = int(os.environ.get("EMBERLINE_SEED", "1"))
CHECK_EVERY = 12


def drawn():
    return pictures.picture(api, FRONT, pictures.orthographic(8), (32, 32), linear=True)


def particles_or_refusal(emitter):
    try:
        return api.particles(emitter, bpy.context.scene.frame_current)
    except ValueError as error:
        return str(error)


def state():
    return drawn(), {obj.name: particles_or_refusal(obj) for obj in emitters()}


def test_particles_always_equal_a_freshly_opened_copys(tmp_path, capfd):
    artist, copies = Artist(SEED, tmp_path), []
    handlers = len(bpy.app.handlers.depsgraph_update_post)
    for step in range(1, ACTIONS + 1):
        artist.act()
        picture = drawn()
        assert not [
            each.name
            for scene in bpy.data.scenes
            for each in (scene, *scene.objects, *scene.collection.children_recursive)
            if each.name.startswith(".")
        ]
        if step % CHECK_EVERY == 0:
            copies.append((str(tmp_path / f"{step}.blend"), picture, state()[1]))
            bpy.ops.wm.save_as_mainfile(filepath=copies[-1][0], copy=True, compress=True)
    assert len(bpy.app.handlers.depsgraph_update_post) == handlers
    gc.collect()
    assert sum(isinstance(each, tracks.Sampled) for each in gc.get_objects()) < 30
    assert sum(picture.any() for _, picture, _ in copies) > len(copies) / 3
    for path, picture, particles in copies:
        bpy.ops.wm.open_mainfile(filepath=path)
        fresh_picture, fresh = state()
        np.testing.assert_allclose(fresh_picture, picture, atol=1e-3, err_msg=path)
        assert fresh.keys() == particles.keys()
        for name in fresh:
            if isinstance(fresh[name], str) or isinstance(particles[name], str):
                assert fresh[name] == particles[name]
            else:
                assert_same(fresh[name], particles[name])
    assert "Traceback" not in capfd.readouterr().err
