"""A data path names a layer by its position, so edits to the list must take the keys along."""

import bpy
import numpy as np
import pytest
from rendering import camera, render, set_up
from support import activate, add_layer, api, curves_of, empty, key_layer, layer_of, layers_of, make

RED, GREEN = [(0, 1, 0, 0, 1), (1, 1, 0, 0, 1)], [(0, 0, 1, 0, 1), (1, 0, 1, 0, 1)]


def three_layers():
    """On frame 11 their intensities are 2 by keys, 3 by a driver and 4, and the first is green by its ramp's keys."""
    emitter = activate(make(use_color_ramp=True))
    for intensity in (1, 4):
        add_layer(emitter, intensity=intensity)
    key_layer(layer_of(emitter), "intensity", {11: 2, 1: 9}, "BEZIER")
    key_layer(layer_of(emitter), "color_ramp", {11: GREEN, 1: RED})
    layer_of(emitter, 1).driver_add("intensity").driver.expression = "frame - 8"
    return emitter


def greens(emitter, frame=11):
    return api.particles(emitter, frame).color[:, 1].tolist()


def test_moving_and_removing():
    emitter = three_layers()
    bpy.ops.emberline.move_layer(direction="DOWN")
    assert greens(emitter) == [3, 2, 4]
    bpy.ops.emberline.move_layer(direction="DOWN")
    assert greens(emitter) == [3, 4, 2]
    emitter.emberline.effect.emberline.active_index = 0
    bpy.ops.emberline.remove_layer()
    assert greens(emitter) == [4, 2] and not emitter.emberline.effect.animation_data.drivers


def test_a_driver_that_reads_a_layer_goes_on_reading_it(scene):
    emitter, reader = three_layers(), empty()
    variable = reader.driver_add("location", 0).driver.variables.new()
    reader.animation_data.drivers[0].driver.type, target = "SUM", variable.targets[0]
    target.id_type, target.id, target.data_path = "NODETREE", emitter.emberline.effect, "emberline.layers[0].intensity"
    bpy.ops.emberline.move_layer(direction="DOWN")
    scene.frame_set(11)
    assert reader.location.x == 2


@pytest.mark.parametrize("in_a_strip", [False, True])
def test_a_duplicate_has_the_same_keys(in_a_strip):
    emitter = three_layers()
    curves_of(emitter.emberline.effect)[0].modifiers.new("NOISE").strength = 0.3
    if in_a_strip:
        data = emitter.emberline.effect.animation_data
        data.nla_tracks.new().strips.new("Strip", 1, data.action)
        data.action = None
    first, second, third = greens(emitter, 7)
    for emitter.emberline.effect.emberline.active_index in (1, 0):
        bpy.ops.emberline.duplicate_layer()
    assert greens(emitter, 7) == pytest.approx([first, first, second, second, third])


def test_layers_take_their_keys_into_another_effect():
    other, emitter = make(intensity=7), three_layers()
    layer_of(emitter, 1).is_selected = True
    bpy.ops.emberline.copy_layers(effect=other.emberline.effect.name)
    assert greens(other, 7.5) == [7, *greens(emitter, 7.5)[:2]] and greens(other) == [7, 2, 3]


@pytest.mark.parametrize("by_button", [False, True])
def test_a_copy_of_an_effect_leaves_the_originals_keys_alone(by_button):
    emitter = three_layers()
    other = api.add_emitter(emitter.emberline.effect)
    if by_button:
        bpy.ops.emberline.new_effect()
        assert emitter.emberline.effect.animation_data.action != other.emberline.effect.animation_data.action
    else:
        emitter.emberline.effect = emitter.emberline.effect.copy()
    bpy.ops.emberline.move_layer(direction="DOWN")
    assert (greens(emitter), greens(other)) == ([3, 2, 4], [2, 3, 4])


def test_removing_a_color():
    emitter = activate(make())
    key_layer(layer_of(emitter), "colors", {1: [(0, 1, 0), (0, 5, 0)], 11: [(0, 0, 0)] * 2})
    bpy.ops.emberline.remove_item(list="colors", index=0)
    assert greens(emitter) == [5] and len(curves_of(emitter.emberline.effect)) == 3


def test_a_curves_points_are_keyed_by_its_button(scene):
    emitter = activate(make(use_size_curve=True))
    for frame, height in ((1, 0.2), (11, 0.8)):
        scene.frame_set(frame)
        for point in layers_of(emitter).id_data.nodes[f"{layer_of(emitter).key}.size_curve"].mapping.curves[0].points:
            point.location.y = height
        bpy.ops.emberline.key_curve(curve="size_curve")
    assert api.particles(emitter, 6).size == pytest.approx([0.5])


def test_an_export_says_that_keys_are_left_out():
    assert api.to_text(three_layers())[1] == [
        f"{name}: keys and drivers are left out, and the current frame's values kept" for name in ("Layer", "Layer.001")
    ]


def test_showing_the_keys_changes_no_render_and_loses_none():
    emitter = three_layers()
    set_up("cycles", 4, 1)
    camera(width=0.5)
    before = render(11)
    activate(emitter)
    bpy.ops.emberline.show_keys()
    np.testing.assert_array_equal(render(11), before)
    bpy.data.batch_remove(emitter.children)
    bpy.data.orphans_purge(do_recursive=True)
    assert greens(emitter) == [2, 3, 4]
