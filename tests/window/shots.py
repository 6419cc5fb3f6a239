"""Render jobs, with whatever else a user does while they run."""

import subprocess
import time
from pathlib import Path

import bpy
import numpy as np
import renders
import ui
from bl_ext.user_default.emberline import api, state
from bl_ext.user_default.emberline.render import failures
from bl_ext.user_default.emberline.timeline import sampler, tracks
from scenarios import red_sprite

SIZE = 32


def shot(frames=1):
    """A red square that a driver moves one pixel to the right on each frame. It takes a scratch scene to sample."""
    scene = bpy.context.scene
    renders.set_up("CYCLES", (SIZE, SIZE), 1)
    renders.aim_camera((0, -10, 0), (0, 0, 0))
    scene.camera.data.type, scene.camera.data.ortho_scale, scene.cycles.filter_width = "ORTHO", SIZE / 4, 0.01
    scene.frame_end, scene.render.filepath = frames, f"{Path.cwd()}/frames/"
    emitter = red_sprite(space="LOCAL")
    emitter.driver_add("location", 0).driver.expression = "frame / 4 - 3.5"
    bpy.context.preferences.view.render_display_type = "NONE"
    with ui.in_viewport():
        bpy.ops.ed.undo_push()
    return emitter


def left_edge(picture):
    return next((x for x, color in enumerate(picture[SIZE // 2]) if ui.is_red(color)), None)


def rendered_edges():
    return [left_edge(renders.load(path)) for path in sorted(Path("frames").iterdir())]


def tap(kind, **modifiers):
    ui.event(kind, "PRESS", **modifiers)
    ui.event(kind, "RELEASE", **modifiers)


def is_rendering():
    return bpy.app.is_job_running("RENDER")


def saving_during_an_animation():
    emitter = shot(24)
    api.add_emitter("Smoke", (0, 0, 99))
    path, saves, may_reach, reached = renders.save("shot"), [], [0], [0]

    def pace(scene, _depsgraph):
        """However slow the machine, the render goes on while each save does, and does not end before the last."""
        reached[0] = scene.frame_current
        while reached[0] >= may_reach[0]:
            time.sleep(0.005)

    def save_and_render_to(frame):
        count, may_reach[0] = len(saves), frame
        for _ in range(20):  # Blender can drop a simulated key that closely follows the same one
            tap("S", ctrl=True)
            yield from (0.1, 0.1)
            if len(saves) > count:
                return
        raise AssertionError("Ctrl+S saved nothing")

    def finish():
        may_reach[0] = 99
        yield from ui.wait_for(lambda: not is_rendering(), "The render never ends")
        yield from ui.settle()

    bpy.app.handlers.render_post.append(pace)
    bpy.app.handlers.save_post.append(lambda *_: saves.append(is_rendering()))
    tap("F12", ctrl=True)
    yield from ui.wait_for(lambda: reached[0], "The render never begins")
    for frame in range(3, 25, 3):
        yield from save_and_render_to(frame)
    yield from finish()
    assert saves == [True] * 8
    assert rendered_edges() == list(range(1, 25))
    assert failures.messages() == []
    assert left_edge(renders.on_farm(path, 17)) == 17
    assert len(bpy.context.scene.objects) == 4

    may_reach[0] = reached[0] = 0
    tap("F12", ctrl=True)
    yield from ui.wait_for(lambda: reached[0], "The render never begins")
    emitter.location.z = 1
    yield from ui.settle()
    yield from save_and_render_to(9)
    yield from finish()
    assert failures.messages() == [failures.SAVED_IN_RENDER]
    yield from save_and_render_to(0)
    assert failures.messages() == []


def saving_from_a_render_handler():
    """As add-ons do that keep a copy of each rendered file. They run on the render's thread."""
    shot(24)
    path = Path("copy.blend").resolve()
    bpy.app.handlers.render_pre.insert(0, lambda *_: bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True))
    assert left_edge((yield from renders.f12("handler"))) == 1
    assert left_edge(renders.on_farm(path, 17)) == 17


def unkeyed_edits_outlast_a_save():
    """Beside each kind of emitter for which a driver is made."""
    shot(6)
    scene, light = bpy.context.scene, bpy.data.objects["Light"]
    scene.keyframe_insert("gravity")
    variable = red_sprite().driver_add("location", 2).driver.variables.new()
    variable.type, variable.targets[0].data_path = "CONTEXT_PROP", "gravity[2]"
    shape = bpy.data.objects.new("Shape", bpy.data.curves.new("Shape", "FONT"))
    red_sprite(shape="MESH", shape_object=shape)
    bpy.data.scenes.new("Edit").sequence_editor_create().strips.new_scene(
        "Shot", scene, 1, 1
    ).scene_camera = scene.camera
    light.keyframe_insert("location")
    yield from ui.settle()
    light.location.x = 77
    yield from ui.settle()
    renders.save("unkeyed")
    yield from ui.settle()
    assert (light.location.x, failures.messages()) == (77, [])
    assert not bpy.context.window_manager.operator_properties_last("wm.obj_export").export_selected_objects


def a_busy_main_thread():
    shot()
    with ui.in_viewport():
        bpy.ops.render.render("INVOKE_DEFAULT")
    time.sleep(12)
    yield from ui.wait_for(lambda: not is_rendering(), "The render never ends")
    assert left_edge(renders.result("busy")) == 1

    # Undo waits for the job, which waits for the main thread. That must end, and the next render be right.
    tap("F12")
    tap("Z", ctrl=True)
    yield from ui.settle()
    yield from ui.wait_for(lambda: not is_rendering(), "The render never ends")
    with ui.in_viewport():
        bpy.ops.ed.redo()
    yield from ui.press("ESC")
    assert left_edge((yield from renders.f12("after_undo"))) == 1
    assert failures.messages() == []


def scene_strips():
    shot(6)
    scene, edit = bpy.context.scene, bpy.data.scenes.new("Edit")
    side = bpy.data.objects.new("Side", scene.camera.data)
    side.location, side.rotation_euler = (10, 0, 0), (np.pi / 2, 0, np.pi / 2)
    scene.collection.objects.link(side)
    strips = edit.sequence_editor_create().strips
    strips.new_scene("Front", scene, 1, 1)
    strips.new_scene("Side", scene, 1, 7).scene_camera = side
    ui.window().scene = edit
    yield from ui.settle()
    renders.set_up("CYCLES", (SIZE, SIZE), 1)
    edit.frame_end, edit.render.filepath, edit.view_settings.view_transform = 8, scene.render.filepath, "Standard"
    yield from renders.press_f12(ctrl=True)
    assert rendered_edges() == [1, 2, 3, 4, 5, 6, 14, 14]
    assert left_edge(renders.on_farm(renders.save("edit"), 8)) == 14
    assert len(scene.objects) == 4


def a_failure():
    """It is in the status bar and the Output panel, survives a sound frame, and fails the command line."""
    shot(250)
    flood = red_sprite((0, 0, 999), emission="RATE", rate=1e7, loop=True)
    flood.emberline.start_frame, flood.emberline.effect.name = 100, "Flood"
    yield from ui.open_sidebar()
    before = ui.screen()[:24]
    path = renders.save("failing")
    yield from ui.settle()
    ui.screen("failure_popup")
    yield from ui.press("ESC")
    assert left_edge((yield from renders.f12("failure"))) == 1
    assert len(failures.messages()) == 1

    def red(pixels):
        return ((pixels[..., 0] > 100) & (pixels[..., 0] > 1.5 * pixels[..., 1])).sum()

    assert red(ui.screen("failure_status")[:24]) > red(before) + 200
    bpy.ops.wm.save_userpref()
    for frame, status in ((5, 0), (200, 1)):
        done = subprocess.run(["blender", "-b", path, "-f", str(frame)], capture_output=True, text=True)
        assert (done.returncode, '"Flood"' in done.stderr) == (status, bool(status)), done.stdout + done.stderr
    assert rendered_edges()[0] == 5


def playback_samples_only_ahead():
    """With a keyed rate, which needs the whole past, and beside a handler that edits an object on each frame."""
    scene, emitter = bpy.context.scene, red_sprite(emission="RATE", rate=5, loop=True, life=(1, 1), size=(0.1, 0.1))
    for frame, emitter.emberline.rate in ((1, 1), (2000, 2)):
        emitter.keyframe_insert("emberline.rate", frame=frame)
    slate = bpy.data.objects.new("Slate", bpy.data.curves.new("Slate", "FONT"))
    scene.collection.objects.link(slate)
    requests, sample = [], sampler.sample
    tracks.sample = lambda *arguments: requests.extend(arguments[1]) or sample(*arguments)
    scene.frame_end = 2000
    for handlers in (bpy.app.handlers.frame_change_pre, bpy.app.handlers.frame_change_post):
        scene.frame_set(1000)
        yield from ui.settle()
        for has_slate in (False, True):
            if has_slate:
                handlers.insert(0, lambda scene, _: setattr(slate.data, "body", str(scene.frame_current)))
                scene.frame_set(scene.frame_current + 1)  # on which our own handlers move ahead of it
            requests.clear()
            last = scene.frame_current + 70
            tap("SPACE")
            yield from ui.wait_for(lambda last=last: scene.frame_current > last, "Nothing plays")
            yield from ui.press("SPACE")
            assert sum(each.last - each.first for each in requests) <= 3 * tracks.AHEAD, len(requests)


def dragging_the_playhead_with_a_driver_that_reads_the_scene():
    """Its scratch scene is then made and removed while Blender scrubs."""
    emitter, scene = api.add_emitter(None), bpy.context.scene
    variable = emitter.driver_add("location", 0).driver.variables.new()
    variable.targets[0].id_type, variable.targets[0].id, variable.targets[0].data_path = "SCENE", scene, "frame_end"
    timeline = ui.region(within="DOPESHEET_EDITOR")
    left, top = timeline.x + timeline.view2d.view_to_region(100, 0, clip=False)[0], timeline.y + timeline.height - 10
    yield from ui.drag((left, top), (left + 300, top))
    assert scene.frame_current > 150 and not state.sampling_failures
