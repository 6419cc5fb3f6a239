"""A seeded random sequence of actions, with playback, renders and saves overlapping, in a shot that is not all ours.

It is run twice: with emitters, and as a twin that has plain empties and no extension. After every action each writes
down all that is not Emberline's, for the test to compare.
"""

import json
import os
import random
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path

import bpy
import renders
import ui
from bl_ext.user_default.emberline import api
from bl_ext.user_default.emberline.render import failures
from bpy.app.handlers import persistent
from scenarios import red_sprite
from shots import SIZE, is_rendering, tap

ACTIONS, SEED = int(os.environ.get("EMBERLINE_ACTIONS") or 120), int(os.environ.get("EMBERLINE_SEED") or 1)
MODULE, LAST, MOST = "bl_ext.user_default.emberline", 16, 4
PROPS = ("Plane", "Cone", "Wind")
objects = lambda: bpy.data.objects  # noqa: E731 (opening a file replaces `bpy.data`)


class OtherAddOn:
    """Keeps a slate, stops playback on a chosen frame, and holds a render between frames until it is let go."""

    def __init__(self):
        self.scenes, self.stop_at, self.may_end = set(), None, threading.Event()
        self.is_animation, self.run_until, self.held_at = False, 1, 0
        for name in ("frame_change_post", "depsgraph_update_post", "render_post"):
            getattr(bpy.app.handlers, name).append(persistent(lambda *given, name=name: getattr(self, name)(*given)))

    def frame_change_post(self, scene, depsgraph):
        self.scenes.add(scene.name)
        if depsgraph.mode == "VIEWPORT":
            objects()["Slate"].data.body = str(scene.frame_current)
            if scene.frame_current == self.stop_at:
                self.stop_at = None
                with ui.in_viewport():
                    bpy.ops.screen.animation_cancel(restore_frame=False)

    def depsgraph_update_post(self, scene, _depsgraph):
        self.scenes.add(scene.name)

    def render_post(self, scene, _depsgraph):
        frame = scene.frame_current if self.is_animation else LAST
        while frame >= self.run_until and not self.may_end.is_set():
            self.held_at = frame
            time.sleep(0.005)


class Artist:
    def __init__(self, has_emitters):
        self.has_emitters, self.dice, self.made = has_emitters, random.Random(SEED), 0
        self.render_left, self.checked = None, 0
        scene = bpy.context.scene
        renders.set_up("CYCLES", (SIZE, SIZE), 1)
        renders.aim_camera((0, -10, 50), (0, 0, 50))
        scene.cycles.transparent_max_bounces = 1024  # which the first Cycles render would do
        scene.frame_end, scene.frame_step, scene.render.filepath = LAST, 1, f"{Path.cwd()}/frames/"
        scene.view_settings.view_transform, bpy.context.preferences.view.render_display_type = "Standard", "NONE"
        bpy.context.preferences.filepaths.save_version = 0
        with ui.in_viewport():
            bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, 0, 2))
            bpy.ops.rigidbody.object_add()
            bpy.ops.object.text_add()
        self.add_props()
        objects()["Text"].name, scene.rigidbody_world.point_cache.frame_end = "Slate", LAST
        # It fills the picture, so that every rendered frame shows whether it had its particles.
        beacon = red_sprite((0, 0, 50), size=(20, 20), space="LOCAL") if has_emitters else self.empty()
        beacon.name, beacon.location = "Beacon", (0, 0, 50)
        beacon.constraints.new("LIMIT_LOCATION")
        self.other = OtherAddOn()
        self.replay()
        self.path = renders.save("work")
        self.push()

    def add_props(self):
        """A collider, a mesh that deforms, a force field, and a collection that is in no scene."""
        with ui.in_viewport():
            bpy.ops.mesh.primitive_plane_add(size=8, location=(0, 0, -2))
            bpy.ops.mesh.primitive_cone_add(vertices=5)
            bpy.ops.object.effector_add(type="WIND")
        objects()["Plane"].modifiers.new("Collision", "COLLISION")
        objects()["Cone"].modifiers.new("Wave", "WAVE")
        (rocks := bpy.data.collections.new("Rocks")).objects.link(objects()["Cone"])
        rocks.use_fake_user = True

    def empty(self):
        bpy.context.collection.objects.link(made := objects().new("Empty", None))
        return made

    def push(self):
        # An undo that reads the scene again outdates its rigid-body cache, and Blender does so if any byte differs.
        bpy.context.scene["step"] = self.dice.random()
        with ui.in_viewport():
            bpy.ops.ed.undo_push()

    def replay(self):
        for frame in range(1, LAST + 1):
            bpy.context.scene.frame_set(frame)

    def emitters(self):
        return sorted((obj for obj in bpy.context.scene.objects if obj.name.startswith("FX")), key=lambda obj: obj.name)

    def vector(self):
        return [self.dice.uniform(-2, 2) for _ in "xyz"]

    def name(self, obj):
        self.made += 1
        obj.name = f"FX {self.made:04}"

    def add(self, _):
        preset = self.dice.choice([None, None, "Smoke", "Sparks"])
        if len(self.emitters()) < MOST:
            self.name(api.add_emitter(preset) if self.has_emitters else self.empty())

    def duplicate(self, emitter):
        if len(self.emitters()) < MOST:
            bpy.context.collection.objects.link(copy := emitter.copy())
            self.name(copy)

    def delete(self, emitter):
        emitter.location.x += 1
        objects().remove(emitter)

    def move(self, emitter):
        emitter.location = self.vector()

    def key(self, emitter):
        emitter.location = self.vector()
        emitter.keyframe_insert("location", frame=self.dice.randint(1, LAST))

    def parent(self, emitter):
        emitter.parent = self.dice.choice([None, objects()["Cube"], objects()["Light"]])

    def hide(self, emitter):
        name = self.dice.choice(["hide_viewport", "hide_render"])
        setattr(emitter, name, not getattr(emitter, name))

    def edit(self, emitter):
        name, value = self.dice.choice(["life", "size", "speed", "use_soft", "mute"]), self.dice.uniform(0.1, 0.5)
        if self.has_emitters:
            layer = emitter.emberline.effect.emberline.layers[0]
            setattr(layer, name, not getattr(layer, name) if name in ("use_soft", "mute") else (0.1, value))

    def key_rate(self, emitter):
        value, frame = self.dice.random(), self.dice.randint(1, LAST)
        path = "emberline.rate" if self.has_emitters else "empty_display_size"
        if self.has_emitters:
            emitter.emberline.rate = value
            layer = emitter.emberline.effect.emberline.layers[0]
            layer.gravity[0] = value
            layer.keyframe_insert("gravity", frame=frame)
        emitter.keyframe_insert(path, frame=frame)

    def use_feature(self, emitter):
        cone, is_on = objects()["Cone"], self.dice.random() < 0.8
        settings = self.dice.choice(
            [
                {"use_collision": is_on, "use_force_fields": is_on},
                {"shape": "MESH" if is_on else "BOX", "shape_object": cone, "use_in_place": True},
                {"use_target": is_on},
                {"orientation": "BEAM" if is_on else "BILLBOARD"},
                {"orientation": "LIGHT" if is_on else "BILLBOARD"},
                {"orientation": "MESH", "mesh_collection": bpy.data.collections["Rocks"] if is_on else None},
                {"use_erosion": is_on, "use_gradient": is_on},
            ]
        )
        if self.has_emitters:
            emitter.emberline.target = objects()["Plane"]
            for name, value in settings.items():
                setattr(emitter.emberline.effect.emberline.layers[0], name, value)

    def direct(self, emitter):
        """By a time scale, a control or a driver."""
        way, value, frame = self.dice.randrange(3), self.dice.uniform(0.5, 1.5), self.dice.randint(1, LAST)
        if not self.has_emitters:
            return
        own, layer = emitter.emberline, emitter.emberline.effect.emberline.layers[0]
        if way == 0:
            own.time_scale = value
            own.keyframe_insert("time_scale", frame=frame)
        elif way == 1 and own.controls:
            own.controls[0].value = value
            own.controls[0].keyframe_insert("value", frame=frame)
        elif way == 1:
            api.link_control(api.add_control(own.effect, "Size", value), layer, "size")
        else:
            layer.driver_add("intensity").driver.expression = f"{value:.2f} + frame / 20"

    def move_prop(self, _):
        objects()[self.dice.choice(PROPS)].location = self.vector()

    def disintegrate(self, _):
        if "Embers" not in objects():
            made = api.disintegrate(objects()["Cone"], start=1, count=50) if self.has_emitters else self.empty()
            made.name, made.location = "Embers", (0, 0, 0)
        elif self.has_emitters:
            api.remove_disintegration(objects()["Cone"])
        else:
            objects().remove(objects()["Embers"])

    def export(self, _):
        format = self.dice.choice(["EMBERLINE", "WAWA", "QUARKS", "THREE", "GODOT", "SHEET", "ASSET"])
        emitter = self.dice.choice(self.emitters() or [None])
        if not (emitter and self.has_emitters):
            return
        path = Path.cwd() / {"THREE": "effect.js", "GODOT": "effect.tscn", "SHEET": "effect.png"}.get(format, "it.json")
        with suppress(api.PresetError):  # such as a sheet of a muted layer
            if format == "ASSET":
                api.mark_asset(emitter)
            elif format == "SHEET":
                api.export_sheet(emitter, path, size=8, frames=2)
            else:
                api.export_preset(emitter, path, format)

    def paste(self, _):
        text = f'{{"nbParticles": {self.dice.randint(1, 50)}, "loop": true}}'
        if len(self.emitters()) < MOST:
            self.name(api.from_text(text, print) if self.has_emitters else self.empty())

    def change_mass(self, _):
        objects()["Cube"].rigid_body.mass = self.dice.uniform(1, 2)

    def scrub(self, _):
        """Not to frame 2: where a rigid body is in a file opened on it is a race within Blender, with no add-on too."""
        frame = self.dice.randint(1, LAST)
        bpy.context.scene.frame_set(3 if frame == 2 else frame)

    def play(self, _):
        """From the start, and saving as it goes. A render may begin on the frame that it stops on."""
        self.other.stop_at, is_saving = self.dice.randint(3, LAST), self.dice.random() < 0.5
        bpy.context.scene.frame_set(1)
        with ui.in_viewport():
            bpy.ops.screen.animation_play()
        while self.other.stop_at:
            if is_saving:
                self.save(None)
            yield 0.05
        if self.dice.random() < 0.3:
            self.render(None)

    def save(self, _):
        self.other.run_until = min(self.other.run_until + 4, LAST)  # a render goes on meanwhile
        bpy.ops.wm.save_mainfile()

    def render(self, _):
        self.other.is_animation, self.render_left = self.dice.random() < 0.4, self.dice.randint(0, 5)
        self.other.may_end.clear()
        self.other.run_until, self.other.held_at = 1, 0
        shutil.rmtree("frames", ignore_errors=True)
        with ui.in_viewport():
            bpy.ops.render.render("INVOKE_DEFAULT", animation=self.other.is_animation, write_still=True)
        assert is_rendering()

    def end_render(self):
        self.other.may_end.set()
        while is_rendering():
            yield 0.02
        yield from (0.05, 0.01)
        self.render_left = None
        paths = sorted(Path("frames").iterdir())
        assert len(paths) == (LAST if self.other.is_animation else 1)
        for path in paths:
            assert ui.is_red(renders.load(path)[1, 1]) == self.has_emitters, path
            self.checked += 1
        assert set(failures.messages()) <= {failures.SAVED_IN_RENDER}, failures.messages()
        if self.other.is_animation:  # the viewport was evaluated on whichever frames the render had reached
            self.replay()

    def undo(self, _):
        yield from self.keys("Z", ctrl=True)

    def redo(self, _):
        yield from self.keys("Z", ctrl=True, shift=True)

    def keys(self, kind, **modifiers):
        tap("ESC")  # a message
        tap(kind, **modifiers)
        yield from (0.01, 0.01)

    def reload(self, _):
        self.save(None)
        bpy.ops.wm.open_mainfile(filepath=str(self.path), load_ui=False)
        yield from ui.move(401, 400)

    def toggle(self, _):
        if self.has_emitters:
            bpy.ops.preferences.addon_disable(module=MODULE)
            bpy.ops.preferences.addon_enable(module=MODULE)

    ON_EMITTER = ("duplicate", "delete", "move", "key", "parent", "hide", "edit", "key_rate", "use_feature", "direct")
    ALWAYS = (*ON_EMITTER, "add", "add", "save", "save", "change_mass", "move_prop", "paste")
    BESIDE_A_STILL = (*ALWAYS, "scrub", "scrub")  # Blender refuses to play during a render
    ALL = (*BESIDE_A_STILL, "play", "play", "render", "render", "undo", "undo", "redo", "reload", "toggle")
    ALL += ("disintegrate", "export")

    def act(self):
        is_busy = self.render_left is not None
        name = self.dice.choice(
            (self.ALWAYS if self.other.is_animation else self.BESIDE_A_STILL) if is_busy else self.ALL
        )
        while is_busy and name != "save" and self.other.held_at < self.other.run_until:
            yield 0.005  # Blender can crash by itself when an edit meets a render that is reading the scene
        if name not in self.ON_EMITTER or self.emitters():
            yield from getattr(self, name)(self.dice.choice(self.emitters()) if name in self.ON_EMITTER else None) or ()
        yield 0.001
        if self.render_left == 0:
            yield from self.end_render()
            self.push()
        elif self.render_left is not None:
            self.render_left -= 1
        elif name not in ("undo", "redo", "save", "reload"):
            self.push()
        return name

    def state(self):
        scene = bpy.context.scene
        bpy.context.view_layer.update()
        cache = scene.rigidbody_world.point_cache

        def described(obj):
            place = [round(each, 4) for each in obj.matrix_world.translation] if obj.visible_get() else None
            users = None if obj.name in PROPS else obj.users  # effects refer to these
            return [place, users, obj.select_get(), [each.name for each in obj.users_collection]]

        return {
            "objects": {obj.name: described(obj) for obj in scene.objects},
            "collections": [each.name for each in scene.collection.children_recursive],
            "scenes": [[each.name for each in bpy.data.scenes], sorted(self.other.scenes)],
            "properties": sorted(set(scene.keys()) - {"emberline"}),
            "frame": [scene.frame_current, scene.frame_subframe, objects()["Slate"].data.body],
            "cache": [cache.info, cache.is_outdated],
            "camera": [scene.camera.name, ui.space().camera.name],
        }


def _with_geometry():
    """Leaves a Rendered viewport time to get its geometry, unless there is nothing to show."""
    deadline = time.monotonic() + 2
    while not bpy.context.scene.background_set and time.monotonic() < deadline:
        yield 0.05
    return bool(bpy.context.scene.background_set)


def in_a_rendered_viewport():
    """It has no twin, so it checks only the renders, and that nothing is left over."""
    artist, shown = Artist(has_emitters=True), 0
    bpy.context.scene.cycles.preview_samples, bpy.context.scene.render.preview_pixel_size = 1, "8"
    ui.space().shading.type = "RENDERED"
    artist.save(None)
    for _ in range(ACTIONS // 2):
        yield from artist.act()
        if artist.render_left is None:
            ui.area().tag_redraw()
            shown += yield from _with_geometry()
    if artist.render_left is not None:
        yield from artist.end_render()
    assert shown > ACTIONS / 8
    ui.space().shading.type = "SOLID"
    yield from ui.wait_for(lambda: len(bpy.data.scenes) == 1, "The geometry stays")


def _run(has_emitters):
    artist = Artist(has_emitters)
    with Path("states.jsonl").open("w") as log:
        for step in range(ACTIONS):
            name = yield from artist.act()
            print(
                json.dumps([step, name, artist.state() if artist.render_left is None else None]), file=log, flush=True
            )
    if artist.render_left is not None:
        yield from artist.end_render()
    assert artist.checked > ACTIONS / 20


def with_emitters():
    yield from _run(has_emitters=True)


def twin():
    bpy.ops.preferences.addon_disable(module=MODULE)
    yield from _run(has_emitters=False)
