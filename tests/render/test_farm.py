"""A saved file renders where the extension is not installed."""

import bpy
import numpy as np
import rigs
from rendering import NODE, camera, load, render, set_up
from support import STREAM, api, in_new_process, in_scenes, layer_of, make, reopen, reset


def test_two_processes_match_a_single_pass(tmp_path):
    scene = set_up("cycles", 48, 2)
    api.add_emitter("Smoke")
    emitter = api.add_emitter("Sparks")
    rigs.bone(emitter)
    api.trigger(emitter, 12)
    camera((0, -8, 1))
    scene.frame_start, scene.frame_end, scene.render.filepath = 20, 25, f"{tmp_path}/single/"
    scene.render.use_motion_blur = True
    bpy.ops.render.render(animation=True)
    path = reopen(tmp_path)
    for frames in ((20, 21, 22), (25, 24, 23)):
        in_new_process(NODE, path, tmp_path / "farm", *frames, extension=False)
    for frame in range(20, 26):
        single, farmed = (load(tmp_path / folder / f"{frame:04}.exr")[..., :3] for folder in ("single", "farm"))
        assert single.max() > 0.2
        assert np.abs(single - farmed).mean() < 0.01 * single.mean()


def test_a_still_emitter_renders_outside_the_saved_range(tmp_path):
    set_up("cycles", 16, 1)
    make(**STREAM, life=1, volume=(2, 1, 2), size=0.2)
    camera(width=4)
    in_new_process(NODE, reopen(tmp_path), tmp_path, 5000, extension=False)
    np.testing.assert_allclose(load(tmp_path / "5000.exr"), render(5000), atol=1e-3)


def test_the_files_size_does_not_follow_the_particle_count(tmp_path):
    emitter = make(**STREAM, life=2)
    rigs.keys(emitter)
    sizes = []
    for layer_of(emitter).rate in (20_000, 500_000):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), compress=False)
        sizes.append((tmp_path / "a.blend").stat().st_size)
    assert sizes[1] < 1.02 * sizes[0] < 3e6


def test_saving_and_opening_leave_nothing_in_the_scene(tmp_path):
    api.add_emitter("Sparks")
    before = in_scenes()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    for _ in range(2):
        assert in_scenes() == before
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))


def test_a_linked_collection_is_not_rendered_twice(tmp_path):
    kit = bpy.data.collections.new("Kit")
    bpy.context.scene.collection.children.link(kit)
    kit.objects.link(make(size=9, intensity=0.5))
    path = reopen(tmp_path)
    scene = reset()
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    scene.collection.children.link(wanted.collections[0])
    set_up("cycles", 4, 1)
    camera(width=1)
    assert render()[..., 0].mean() == 0.5
