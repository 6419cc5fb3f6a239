"""What an edit, an undo, a file load and disabling the extension each drop.

These tests look through the modules' own globals, so they also find what was never declared to `state`.
"""

import sys
import weakref
from contextlib import contextmanager

import bpy
import installed
import pictures
import pytest
import rigs
from bl_ext.user_default.emberline import state
from bl_ext.user_default.emberline.render import failures
from bl_ext.user_default.emberline.timeline import placements, tracks
from support import FRONT, STREAM, api, make, seen

PACKAGES = ("timeline", "gpu_draw", "operators", "panels", "properties", "render", "state", "api")
# Tables of pure values that depend on no file and hold nothing of Blender's.
PURE = ("properties.widgets.", "render.program.")
# The exit status must outlast disabling.
EXIT_STATUS = "render.failures._process"

# What belongs to the running Blender, and not to a file.
OUTLASTS_A_LOAD = {
    "gpu_draw.depth_stamp._changes",
    "gpu_draw.handler._handles",
    "gpu_draw.resources._buffers",
    "gpu_draw.sources._compiles",
    "gpu_draw.view_transform._arrays",
    "operators.command_line._handles",
    "operators.picker._listing",
    "operators.selecting._keys",
    "properties.detached._held",
    "render.generated._templates",
    "render.viewport._handles",
    "timeline.watch._edits",
}


def is_ours(kind):
    return kind.__module__.startswith(installed.MODULE)


def is_filled(value):
    if isinstance(value, dict | list | set | weakref.WeakKeyDictionary | int):
        return bool(value)
    if hasattr(value, "cache_info"):
        return value.cache_info().currsize > 0
    if is_ours(type(value)):
        return any(map(is_filled, vars(value).values()))
    return isinstance(value, bpy.types.bpy_struct)


def filled(with_caches):
    """The names of the globals that hold something. Constants are named in capitals."""
    found = set()
    for module_name, module in list(sys.modules.items()):
        within = module_name.removeprefix(f"{installed.MODULE}.")
        if within == module_name or not within.startswith(PACKAGES):
            continue
        for name, value in vars(module).items():
            if name.startswith("__") or name.isupper() or isinstance(value, type):
                continue
            if hasattr(value, "cache_info") and not (with_caches and value.__module__ == module_name):
                continue
            if is_filled(value):
                found.add(f"{within}.{name}")
    return {name for name in found if not name.startswith((*PURE, EXIT_STATUS))}


@contextmanager
def disabled():
    bpy.ops.preferences.addon_disable(module=installed.MODULE)
    try:
        yield
    finally:
        bpy.ops.preferences.addon_enable(module=installed.MODULE)


@pytest.fixture
def busy_file(scene, tmp_path):
    """A file that has been sampled, drawn and saved, with a failure of drawing, of rendering and of a frame handler."""
    scene.view_settings.view_transform, scene.frame_end = "AgX", 30
    bpy.ops.emberline.add_emitter(preset="Smoke")
    rigs.bone(make(**STREAM))
    make(**STREAM, duration=0, life=3600, use_rate_curve=True).emberline.start_frame = -5000
    moved = make()

    def move(scene, _depsgraph):
        moved.location.x = scene.frame_current

    bpy.app.handlers.frame_change_pre.append(move)
    scene.frame_set(9)
    bpy.app.handlers.frame_change_pre.remove(move)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "busy.blend"))
    seen(20)
    pictures.picture(api, FRONT, pictures.perspective(), (16, 16))
    assert filled(with_caches=False) >= {
        "state.drawing_failures",
        "state.render_failures",
        "timeline.placements._found",
        "timeline.scripted._moved",
        "timeline.tracks.shown",
        *OUTLASTS_A_LOAD,
    }
    return tmp_path / "busy.blend"


def test_disabling_leaves_nothing(busy_file):
    with disabled():
        assert filled(with_caches=True) == set()


def test_disabling_leaves_no_handlers():
    with disabled():
        lists = [each for name in dir(bpy.app.handlers) if isinstance(each := getattr(bpy.app.handlers, name), list)]
        assert not [handler for each in lists for handler in each if is_ours(handler)]


def test_loading_leaves_nothing_of_the_last_file(busy_file):
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not failures.messages()
    state.render_failures.pop(bpy.context.scene.session_uid)  # the new file's own, which is empty
    assert filled(with_caches=False) == OUTLASTS_A_LOAD


def test_loading_reads_the_new_files_failures(busy_file):
    before = failures.messages()
    bpy.ops.wm.open_mainfile(filepath=str(busy_file))
    assert failures.messages() == before != []


def test_a_load_that_fails_keeps_the_failures(busy_file, tmp_path):
    (tmp_path / "broken.blend").write_text("BLENDER")
    with pytest.raises(RuntimeError):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "broken.blend"))
    assert failures.messages()


def test_an_undo_drops_tracks_but_not_failures(busy_file):
    bpy.ops.ed.undo()
    assert not (tracks.shown or placements.any_known())
    assert failures.messages()


def test_an_edit_drops_placements_but_not_tracks(busy_file):
    bpy.data.node_groups["Smoke"].emberline.layers[0].rate = 1
    before = placements.known(bpy.context.scene)
    bpy.context.view_layer.update()
    assert before and set(before).isdisjoint(placements.known(bpy.context.scene))
    assert tracks.shown
