"""Deforming sources, Disintegrate, targets and debris in the window."""

from pathlib import Path

import bpy
import object_examples
import renders
import ui
from bl_ext.user_default.emberline import api, state
from colliding import is_wet as is_red
from directing import select
from scenarios import open_sections


def rising_bar():
    """A shape key lifts it from Z = -2 to Z = 2 over 48 frames. It leaves red particles for half of that."""
    with ui.in_viewport():
        bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, -2), scale=(1, 0.05, 0.05))
    bar = bpy.context.view_layer.objects.active
    bar.shape_key_add()
    lift = bar.shape_key_add()
    for point in lift.data:
        point.co.z += 4
    lift.driver_add("value").driver.expression = "(frame - 1) / 48"
    layer = select(api.add_emitter(None, (5, 5, 5)))[0]
    layer.shape, layer.shape_object, layer.use_in_place = "MESH", bar, True
    layer.rate, layer.life, layer.speed, layer.size = 5000, (1, 1), (0, 0), (0.15, 0.15)
    layer.colors[0].color, layer.appearance, layer.blend = (1, 0, 0), "SQUARE", "NORMAL"
    bpy.context.scene.view_settings.view_transform = "Standard"
    return bar


def a_deforming_source_plays_and_follows_a_drag():
    bar, scene = rising_bar(), bpy.context.scene
    yield from ui.look((0, -9, 0))
    scene.frame_set(31)
    yield from ui.settle()
    assert [is_red(0, z) for z in (-1.8, -1, 0, 1)] == [False, True, True, False]
    with ui.in_viewport():
        bpy.ops.screen.animation_play()
        yield
    yield from ui.wait_for(lambda: scene.frame_current > 80, "It does not play", 120)
    with ui.in_viewport():
        bpy.ops.screen.animation_cancel(restore_frame=True)
    for obj in scene.objects:
        obj.select_set(obj == bar)
    bpy.context.view_layer.objects.active = bar
    yield from ui.move(400, 400)
    yield from ui.press("G")
    yield from ui.write("x2")
    assert is_red(2, -1) and not is_red(0, -1), "The particles wait for the drag to end"
    yield from ui.press("RET")
    yield from ui.rest()
    ui.space().shading.type = "MATERIAL"
    yield from ui.wait_for(lambda: state.rendered_viewports and is_red(2, -1), "The geometry never shows", 120)
    bar.location.x = -2
    yield 1
    yield from ui.wait_for(lambda: state.rendered_viewports and is_red(-2, -1), "It is stale", 120)
    assert not (state.drawing_failures or state.sampling_failures)


def in_render_animation_and_on_a_farm():
    rising_bar()
    scene = bpy.context.scene
    renders.set_up("CYCLES")
    renders.aim_camera((0, -12, 0), (0, 0, 0))
    scene.frame_start, scene.frame_end, scene.render.filepath = 29, 31, str(Path("frames_#").resolve())
    yield from renders.press_f12(ctrl=True)
    scene.frame_set(31)
    yield from renders.check_f12_and_farm("deforming", 300)
    still = renders.load("deforming.png")
    assert ui.changed(still, renders.load("frames_31.png")) == 0 < ui.changed(still, renders.load("frames_29.png"))


def disintegrate_by_hand():
    yield from ui.open_sidebar()
    with ui.in_viewport():
        bpy.ops.mesh.primitive_monkey_add(size=3)
        bpy.ops.ed.undo_push()
    yield from ui.look((0, -9, 0))
    ui.screen("disintegrate_button")
    yield from ui.search("Disintegrate")
    emitter, scene = bpy.context.view_layer.objects.active, bpy.context.scene
    assert emitter.name == "Suzanne Disintegration"
    scene.frame_set(20)
    ui.space().shading.type = "MATERIAL"
    yield from ui.wait_for(lambda: state.rendered_viewports, "The geometry never shows", 200)
    yield from ui.settle()
    ui.screen("disintegrate")
    emitter.emberline.start_frame = 21
    yield from ui.settle()
    assert bpy.data.node_groups["Suzanne Dissolve"].nodes["Front"].outputs[0].default_value == 0
    ui.space().shading.type = "SOLID"
    yield from ui.move(400, 400)
    yield from ui.press("Z", ctrl=True)
    assert "Suzanne Disintegration" not in bpy.data.objects and not bpy.data.objects["Suzanne"].material_slots
    yield from ui.rest()


def example_shots():
    """Each with the panel that it is about."""
    yield from ui.open_sidebar()
    panels = (
        ("Body Disintegration", "shape"), ("Lightning", "display"), ("Homing Missiles", "motion"),
        ("Debris", "display"), ("Logo Reveal", "motion"), ("Campfire", "color"),
    )  # fmt: skip
    yield from open_sections(lambda section: section == "target")
    for build, (name, section) in zip(object_examples.SHOTS, panels, strict=True):
        bpy.data.batch_remove(list(bpy.data.objects))
        bpy.context.scene.animation_data_clear()
        bpy.context.scene.emberline.time_scale = 1
        with ui.in_viewport():
            best = build()
        view, emitters = ui.space().region_3d, [each for each in bpy.data.objects if each.emberline.effect]
        view.view_perspective, view.view_camera_zoom, view.view_camera_offset = "CAMERA", 6, (0.1, 0)
        select(bpy.data.objects[name])
        bpy.context.window_manager.emberline_section = section
        bpy.context.scene.frame_set(best)
        yield from ui.move(*ui.sidebar(20, 300))
        yield from ui.settle()
        for _ in range(14):
            ui.event("WHEELDOWNMOUSE", "PRESS")
        yield from ui.settle()
        ui.screen(f"example_{build.__name__}")
        shown = ui.viewport()
        for each in emitters:
            each.emberline.opacity = 0
        yield from ui.settle()
        assert ui.changed(ui.viewport(), shown) > 300, build.__name__
        assert not (state.drawing_failures or state.sampling_failures)
