"""Adding effects from the menu, copying layers, and the pickers."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.emberline.operators import picker
from bl_ext.user_default.emberline.panels import summaries
from bl_ext.user_default.emberline.properties import effects, library
from mathutils import Vector
from support import activate, add_layer, api, configure, datablocks, layer_of, layers_of, make

ops = bpy.ops.emberline


@pytest.mark.parametrize(("preset", "start"), [("Explosion", 120), ("Campfire", 1)])
def test_only_a_one_shot_effect_from_the_menu_starts_on_the_current_frame(scene, preset, start):
    scene.frame_set(120)
    ops.add_emitter(preset=preset)
    assert (bpy.context.object.emberline.start_frame, api.add_emitter(preset).emberline.start_frame) == (start, 1)


def test_emitting_from_a_mesh_follows_its_place_turn_and_later_scale():
    bpy.ops.mesh.primitive_cube_add(location=(3, 1, 2), rotation=(0.3, 0.5, 1))
    cube = bpy.context.object
    cube.scale = (2, 1, 0.5)
    ops.emit_from_object()
    emitter = bpy.context.object
    layer_of(emitter).speed = (0, 0)
    for cube.scale in ((2, 1, 0.5), (1, 3, 3)):
        bpy.context.view_layer.update()
        inverse, places = np.array(cube.matrix_world.inverted()), api.particles(emitter, 20).position
        assert len(places) > 100
        assert np.abs(places @ inverse[:3, :3].T + inverse[:3, 3]).max(axis=1) == pytest.approx(1, abs=1e-3)


def test_emitting_a_preset_from_a_curve():
    bpy.ops.curve.primitive_bezier_circle_add(radius=2)
    ops.emit_from_object(preset="Torch")
    found = api.particles(bpy.context.object, 20)
    assert np.hypot(*found.position[found.age < 0.1, :2].T) == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("way", [1, -1])
def test_a_sword_trail_runs_from_the_hand_to_the_tip(way):
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    bpy.ops.mesh.primitive_cube_add(location=(way * 0.8, 0, 0))
    sword = bpy.context.object
    sword.parent, sword.parent_type, sword.parent_bone, sword.scale = rig, "BONE", "Bone", (0.6, 0.05, 0.01)
    ops.emit_from_object(preset="Sword Trail")
    bpy.context.view_layer.update()
    layer = layer_of(emitter := bpy.context.object)
    ends = [emitter.matrix_world @ Vector(each) for each in (layer.blade_start, layer.blade_end)]
    np.testing.assert_allclose(ends, [(way * 0.2, 0, 1), (way * 1.4, 0, 1)], atol=1e-5)
    assert sword.visible_get() and not sword.hide_render


def test_a_text_gives_way_to_its_logo():
    bpy.ops.object.text_add()
    words = bpy.context.object
    ops.emit_from_object(preset="Logo Reveal")
    assert words.hide_render and not words.visible_get()
    assert np.ptp(api.particles(bpy.context.object, 60).position[:, 0]) == pytest.approx(words.dimensions.x, abs=0.02)


def test_a_bone_is_a_target():
    bpy.ops.object.armature_add(location=(2, 0, 0), rotation=(0, np.pi / 2, 0))
    rig, emitter = bpy.context.object, activate(make(use_target=True, life=1))
    assert not ops.target_bone.poll()
    emitter.emberline.target = rig
    ops.target_bone(bone="Bone")
    np.testing.assert_allclose(api.particles(emitter, 24.9999).position, [(3, 0, 0)], atol=1e-3)


def test_a_gust_gives_its_impulse_and_then_leaves_particles_alone(scene):
    """4 N on 1 kg, for 2 s less half of its 0.5 s rise and 0.8 s fall."""
    emitter = make(use_force_fields=True, life=9, speed=1, direction=(0, 0, 1))
    scene.frame_set(25)
    ops.add_gust(heading=np.pi / 2)
    found = [api.particles(emitter, frame).velocity[0] for frame in (24, 80, 150)]
    np.testing.assert_allclose(found, [(0, 0, 1), (0, 5.4, 1), (0, 5.4, 1)], atol=0.02)


def test_a_duplicate_with_the_same_seed_has_the_same_particles():
    emitter = activate(make(count=5, volume=(1, 1, 1)))
    ops.duplicate_layer(keep_seed=True)
    ops.duplicate_layer()
    first, same, other = api.particles(emitter, 1).position.reshape(3, 5, 3)
    assert (first == same).all() and not (first == other).any()


def test_a_sub_emitter_is_copied_to_another_effect_with_its_parent():
    source, target = make(life=0.5, speed=2), make()
    add_layer(
        source,
        emission="DEATH",
        parent=layer_of(source),
        count=4,
        speed=1,
        use_size_curve=True,
        size_curve=[(0, 2), (1, 1)],
    )
    source.emberline.effect.emberline.active_index, target.emberline.seed = 1, source.emberline.seed
    activate(source)
    ops.copy_layers(effect=target.emberline.effect.name)
    assert [each.mute for each in layers_of(target)] == [False, True, False]
    original, copied = api.particles(source, 30), api.particles(target, 30)
    assert len(original) == 4
    for name in ("position", "size"):
        assert (getattr(copied, name)[1:] == getattr(original, name)).all()


def test_a_section_is_copied_to_the_ticked_layers_alone():
    emitter = activate(make(colors=[(1, 0, 0), (0, 1, 0)], use_color_ramp=True, size=3))
    effects.widgets.find(layer_of(emitter), "color_ramp").color_ramp.elements.new(0.3).color = (0, 0, 1, 1)
    add_layer(emitter)
    add_layer(emitter).is_selected = True
    ops.copy_section(section="color")
    active, left, ticked = map(effects.read_layer, layers_of(emitter))
    assert (ticked.colors, ticked.use_color_ramp, ticked.color_ramp) == (active.colors, True, active.color_ramp)
    assert ticked.size == (1, 1) and left.colors == ((1, 1, 1),)


def test_a_script_that_sets_a_mesh_changes_nothing_else():
    bpy.ops.mesh.primitive_cube_add()
    layer = configure(layer_of(api.add_emitter()), orientation="MESH", mesh=bpy.context.object)
    assert (layer.appearance, layer.blend, layer.shading) == ("GLOW", "ADDITIVE", "EMISSIVE")


def test_a_bundled_texture_comes_with_its_tiles_and_is_shared():
    flames = layers_of(api.add_emitter("Torch"))["Flame"]
    layer, images = layer_of(activate(make())), datablocks()["images"]
    ops.use_texture(name="Flame")
    assert (layer.appearance, layer.texture, layer.columns, layer.rows) == (
        "TEXTURE",
        flames.texture,
        flames.columns,
        flames.rows,
    )
    assert layer.use_flipbook and datablocks()["images"] == images


def test_the_picker_filters_by_category_and_by_words():
    manager = bpy.context.window_manager
    assert sorted(name for names in library.CATEGORIES.values() for name in names) == sorted(api.library())
    for manager.emberline_category, manager.emberline_search, first in (
        ("Magic", "", "Aura"),
        ("All", "FIRE fl", "Fireflies"),
        ("Magic", "rain", "Blank"),
    ):
        assert picker.picked(bpy.context) == first
    picker.pick(bpy.context, "Rain")
    assert picker.picked(bpy.context) == "Rain"


def test_the_list_sums_a_layer_up():
    emitter = make(emission="RATE", rate=2500, delay=0.5, duration=2, colors=[(0.5, 0, 0), (0.5, 0.5, 0)])
    layer = effects.read_layer(layer_of(emitter))
    assert (summaries.count(layer), summaries.timing(layer, "")) == ("2.5k/s", "0.5\N{EN DASH}2.5 s")
    assert summaries.color(layer) == pytest.approx((1, 0.5, 0))
