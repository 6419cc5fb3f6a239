"""A seeded random sequence of user actions. Set EMBERLINE_ACTIONS=2000 for the long run."""

import gc
import os
import random

import bpy
import installed
import numpy as np
import pictures
from bl_ext.user_default.emberline.timeline import tracks
from rendering import camera, render, set_up
from support import FRONT, STREAM, activate, api, assert_same, key, key_layer, layers_of, make, reopen, reset

ACTIONS = int(os.environ.get("EMBERLINE_ACTIONS", "120"))
SEED = int(os.environ.get("EMBERLINE_SEED", "1"))
CHECK_EVERY = 12
ops = bpy.ops.emberline


class Artist:
    def __init__(self, seed, folder):
        self.dice, self.folder = random.Random(seed), folder
        kit = bpy.data.collections.new("Kit")
        bpy.context.scene.collection.children.link(kit)
        kit.objects.link(emitter := make(**STREAM, life=1, speed=1, size=0.2))
        key(emitter, "location", {1: (0, 0, 0), 40: (1, 0, 1)})
        self.library = reopen(folder, "library.blend")
        reset()
        bpy.ops.ed.undo_push()

    def emitter(self):
        found = [obj for obj in bpy.context.scene.objects if obj.type == "EMPTY" and obj.emberline.effect]
        return activate(self.dice.choice(sorted(found, key=lambda obj: obj.name))) if found else None

    def vector(self):
        return [self.dice.uniform(-2, 2) for _ in "xyz"]

    def add(self, _):
        if len(bpy.context.scene.objects) < 6:
            ops.add_emitter(preset=self.dice.choice(["Blank", "Blank", "Blank", "Smoke", "Sparks"]))

    def edit(self, emitter):
        if layers_of(emitter):
            layer = self.dice.choice(layers_of(emitter))
            name = self.dice.choice(["life", "speed", "size", "mute", "loop", "prewarm"])
            setattr(
                layer,
                name,
                not getattr(layer, name)
                if isinstance(getattr(layer, name), bool)
                else (0.1, self.dice.uniform(0.2, 1.5)),
            )

    def layers(self, emitter):
        operator = self.dice.choice(
            [ops.add_layer, ops.duplicate_layer, ops.move_layer] if len(layers_of(emitter)) < 3 else [ops.remove_layer]
        )
        if operator.poll():
            operator()

    def move(self, emitter):
        emitter.location = self.vector()

    def key(self, emitter):
        path, value = self.dice.choice(
            [
                ("location", self.vector()),
                ("emberline.rate", self.dice.random()),
                ("emberline.life", 0.5 + self.dice.random()),
            ]
        )
        key(emitter, path, {self.dice.randint(1, 60): value}, "BEZIER")

    def key_setting(self, emitter):
        if layers_of(emitter):
            name, value = self.dice.choice([("gravity", self.vector()), ("rate", 30), ("life", (0.3, 0.6))])
            key_layer(self.dice.choice(layers_of(emitter)), name, {self.dice.randint(1, 60): value}, "BEZIER")

    def control(self, emitter):
        if own := emitter.emberline.controls:
            own[0].value = self.dice.uniform(0.5, 2)
            if self.dice.random() < 0.5:
                own[0].keyframe_insert("value", frame=self.dice.randint(1, 60))

    def trigger(self, _):
        ops.key_trigger()

    def duplicate(self, _):
        if len(bpy.context.scene.objects) < 6:
            bpy.ops.object.duplicate()

    def delete(self, _):
        bpy.ops.object.delete()

    def scrub(self, _):
        bpy.context.scene.frame_set(self.dice.randint(1, 70))

    def undo(self, _):
        if bpy.ops.ed.undo.poll():
            bpy.ops.ed.undo()

    def redo(self, _):
        if bpy.ops.ed.redo.poll():
            bpy.ops.ed.redo()

    def save(self, _):
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "work.blend"))

    def reload(self, _):
        reopen(self.folder, "work.blend")

    def link(self, _):
        if len(bpy.context.scene.objects) < 6:
            bpy.ops.wm.link(directory=f"{self.library}/Collection/", filename="Kit", instance_collections=True)

    def clear(self, _):
        bpy.data.batch_remove([obj for obj in bpy.context.scene.objects if obj.instance_collection])

    def switch_scene(self, _):
        if len(bpy.data.scenes) < 2:
            bpy.ops.scene.new(type="LINK_COPY")
        bpy.context.window.scene = self.dice.choice(bpy.data.scenes)

    def render(self, _):
        set_up("cycles", 8, 1)
        if bpy.context.scene.camera is None:
            camera()
        assert np.isfinite(render()).all()

    def toggle(self, _):
        bpy.ops.preferences.addon_disable(module=installed.MODULE)
        bpy.ops.preferences.addon_enable(module=installed.MODULE)

    NEED_ONE = (
        "edit",
        "edit",
        "layers",
        "move",
        "key",
        "key",
        "key_setting",
        "control",
        "trigger",
        "duplicate",
        "delete",
    )
    OTHERS = (
        "add",
        "add",
        "scrub",
        "scrub",
        "undo",
        "undo",
        "redo",
        "save",
        "reload",
        "link",
        "clear",
        "switch_scene",
        "render",
        "toggle",
    )

    def act(self):
        name = self.dice.choice(self.NEED_ONE + self.OTHERS)
        emitter = self.emitter() if name in self.NEED_ONE else None
        if emitter or name in self.OTHERS:
            getattr(self, name)(emitter)
            if name not in ("undo", "redo"):
                bpy.ops.ed.undo_push()


def drawn():
    return pictures.picture(api, FRONT, pictures.orthographic(8), (32, 32), linear=True)


def state():
    scene = bpy.context.scene
    return drawn(), {
        obj.name: api.particles(obj, scene.frame_current)
        for obj in scene.objects
        if obj.type == "EMPTY" and obj.emberline.effect
    }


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
            assert_same(fresh[name], particles[name])
    assert "Traceback" not in capfd.readouterr().err
