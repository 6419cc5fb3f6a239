"""Operators, undo, files, and turning the extension off and on."""

import bpy
import installed
import numpy as np
import pytest
from bl_ext.user_default.emberline import state
from support import (
    STREAM,
    activate,
    api,
    assert_same,
    count,
    curves_of,
    empty,
    in_new_process,
    key,
    layer_of,
    layers_of,
    make,
    reopen,
    seen,
    set_curve,
)

ops = bpy.ops.emberline


def test_add_places_a_selected_emitter_at_the_cursor(scene):
    scene.cursor.location = (1, 2, 3)
    ops.add_emitter(preset="Sparks")
    emitter = bpy.context.object
    assert (emitter.type, emitter.location[:], emitter.select_get()) == ("EMPTY", (1, 2, 3), True)
    assert count(emitter, 10) > 0


def test_any_empty_becomes_an_emitter(scene):
    scene.frame_start = 20
    shared = make().emberline.effect
    plain = activate(empty())
    plain.emberline.effect = shared
    assert (count(plain, 19), count(plain, 20)) == (0, 1)
    ops.new_effect()
    layer_of(plain).count = 5
    assert shared.emberline.layers[0].count == 1
    ops.use_preset(preset="Smoke")
    assert plain.emberline.effect.name == "Smoke"


def test_layer_operators():
    emitter = activate(make(name="A", use_size_curve=True, size_curve=[(0, 0.25), (1, 0.25)], volume=(1, 1, 1)))
    nodes = len(emitter.emberline.effect.nodes)
    ops.add_layer()
    ops.move_layer(direction="UP")
    emitter.emberline.effect.emberline.active_index = 1
    ops.duplicate_layer()
    assert [layer.name for layer in layers_of(emitter)] == ["Layer", "A", "A.001"]
    set_curve(layer_of(emitter, 2), "size_curve", [(0, 0.5), (1, 0.5)])
    found = api.particles(emitter, 1)
    assert found.size[1:].tolist() == [0.25, 0.5]
    assert (found.position[1] != found.position[2]).all()
    ops.add_item(list="colors")
    ops.add_item(list="colors")
    ops.remove_item(list="colors", index=0)
    assert len(layer_of(emitter, 2).colors) == 2
    ops.remove_layer()
    ops.remove_layer()
    assert len(emitter.emberline.effect.nodes) == nodes
    ops.remove_layer()
    assert not ops.remove_layer.poll()
    assert count(emitter, 1) == 0


def test_trigger_operators(scene):
    emitter = activate(make())
    for frame in (10, 30):
        scene.frame_set(frame)
        ops.key_trigger()
    api.trigger(emitter, 20.5)
    visited = []
    for forward in (False, False, False, True):
        ops.jump_to_trigger(next=forward)
        visited.append(scene.frame_current)
    assert visited == [21, 10, 10, 21]
    assert not ops.delete_trigger.poll()
    scene.frame_set(10)
    ops.delete_trigger()
    assert [point.co.x for point in curves_of(emitter)[0].keyframe_points] == [20.5, 30]


def test_undo_and_redo():
    name = make(**STREAM, volume=(1, 1, 1), size=0.1).name
    key(bpy.data.objects[name], "location", {1: (0, 0, 0), 20: (1, 0, 0)})
    pictures = []

    def step():
        pictures.append(seen(20))
        bpy.ops.ed.undo_push()

    step()
    layer_of(bpy.data.objects[name]).rate = 30
    step()
    key(bpy.data.objects[name], "location", {20: (0, 0, 1)})
    step()
    activate(bpy.data.objects[name])
    bpy.ops.object.duplicate()
    step()
    bpy.ops.object.delete()
    step()
    assert len({picture.tobytes() for picture in pictures}) == 4
    for operator, expected in [(bpy.ops.ed.undo, each) for each in pictures[-2::-1]] + [
        (bpy.ops.ed.redo, each) for each in pictures[1:]
    ]:
        operator()
        np.testing.assert_array_equal(seen(20), expected)


def test_a_deleted_emitter_is_gone_at_once(scene):
    emitter = make()
    assert seen().any()
    bpy.data.objects.remove(emitter)
    assert not seen(2).any()


def test_disabling_and_enabling():
    api.add_emitter("Smoke")
    before = seen(40)
    handlers = len(bpy.app.handlers.depsgraph_update_post)
    bpy.ops.preferences.addon_disable(module=installed.MODULE)
    try:
        assert not hasattr(bpy.types.Object, "emberline")
        assert len(bpy.app.handlers.depsgraph_update_post) < handlers
    finally:
        bpy.ops.preferences.addon_enable(module=installed.MODULE)
    assert before.any()
    np.testing.assert_array_equal(seen(40), before)


def test_a_new_texture_after_the_shaders_are_freed():
    for name in ("Sparks", "Portal", "Smoke"):
        api.add_emitter(name)
        assert seen(20).any()
        state.reset(state.Until.DISABLE)


def test_a_file_saved_without_the_extension_keeps_its_effects(tmp_path):
    before = api.particles(api.add_emitter("Smoke"), 40)
    path = reopen(tmp_path)
    script = "bpy.ops.wm.open_mainfile(filepath=sys.argv[1]); bpy.ops.wm.save_mainfile()"
    in_new_process(script, path, extension=False)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert_same(api.particles(bpy.data.objects["Smoke"], 40), before)


def test_other_objects_get_no_data():
    plain = empty()
    make()
    seen()
    assert not plain.is_property_set("emberline")


def test_a_script_can_end_with_the_extension_enabled():
    script = """
import pictures
installed.start_gpu()
api.add_emitter("Smoke")
pictures.picture(api, pictures.look_at((0, 9, 0)), pictures.perspective())
print("end")
"""
    assert "end" in in_new_process(script)


@pytest.mark.parametrize("is_enabled", [True, False])
def test_undo_after_a_save(tmp_path, is_enabled):
    """A save stages render data and makes no undo step. Left in place, that data crashed the undo."""
    name = make().name
    for size in (1, 2, 3):
        layer_of(bpy.data.objects[name]).size = (size, size)
        bpy.ops.ed.undo_push()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    if not is_enabled:
        bpy.ops.preferences.addon_disable(module=installed.MODULE)
    bpy.ops.ed.undo()
    bpy.ops.preferences.addon_enable(module=installed.MODULE)
    assert api.particles(bpy.data.objects[name], 1).size == pytest.approx([2])
    assert [tree.name for tree in bpy.data.node_groups] == [name]
