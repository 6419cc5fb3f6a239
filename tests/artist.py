"""Does what a user might, in a seeded random order. Each action leaves one undo step."""

import random

import bpy
import deformers
import installed
import numpy as np
import object_shots
import random_effects
import scenery
from bl_ext.user_default.emberline.core.model import settings as kinds
from bl_ext.user_default.emberline.core.model.controls import CONTROLLED
from bl_ext.user_default.emberline.core.model.layer import IMAGES, Layer
from bl_ext.user_default.emberline.operators import asset_library
from rendering import camera, render, set_up
from support import STREAM, activate, api, configure, image, key, key_layer, layers_of, make, reopen, reset

ops = bpy.ops.emberline

PRESETS = ("Blank", "Blank", "Blank", "Blank", "Smoke", "Sparks", "Laser", "Shield")
SHAPES = ("MESH", "CURVE", "FONT")
SETTINGS = {name: setting for name, (setting, _) in kinds.declared(Layer).items()}
PROPS = (
    lambda: scenery.plane(6, location=(0, 0, -1)), scenery.box, deformers.shape_key, deformers.armature,
    deformers.nodes, deformers.boolean, deformers.hooked_curve, object_shots.text, object_shots.moving_empty,
)  # fmt: skip


def in_scene(test):
    return sorted(filter(test, bpy.context.scene.objects), key=lambda obj: obj.name)


def is_emitter(obj):
    return obj.type == "EMPTY" and obj.emberline.effect


def emitters():
    return in_scene(is_emitter)


def props(*types):
    """Of these types, or of any."""
    found = in_scene(lambda obj: not (is_emitter(obj) or obj.instance_collection or obj.type == "CAMERA"))
    return [obj for obj in found if obj.type in types or not types]


def has_room():
    return len(in_scene(lambda obj: is_emitter(obj) or obj.instance_collection)) < 4


class Artist:
    def __init__(self, seed, folder):
        self.dice, self.folder, self.left = random.Random(seed), folder, []
        kit = bpy.data.collections.new("Kit")
        bpy.context.scene.collection.children.link(kit)
        kit.objects.link(emitter := make(**STREAM, life=1, speed=1, size=0.2))
        key(emitter, "location", {1: (0, 0, 0), 40: (1, 0, 1)})
        self.library = reopen(folder, "library.blend")
        reset().frame_end = 24  # each save prepares this range for a farm
        for _ in range(3):
            self.add_prop(None)
        self.add(None)
        bpy.ops.ed.undo_push()

    def emitter(self):
        return activate(self.dice.choice(emitters())) if emitters() else None

    def vector(self):
        return [self.dice.uniform(-2, 2) for _ in "xyz"]

    def add(self, _):
        if has_room():
            ops.add_emitter(preset=self.dice.choice(PRESETS))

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
        if has_room():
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
        if has_room():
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

    def frame(self):
        return self.dice.randint(1, 60)

    def often(self):
        return self.dice.random() < 0.7

    def prop(self, *types):
        return self.dice.choice(props(*types) or [None])

    def group(self):
        """The one collection of props, less or plus one of them."""
        group = bpy.data.collections.get("Group") or bpy.data.collections.new("Group")
        if obj := self.prop("MESH"):
            (group.objects.unlink if obj.name in group.objects else group.objects.link)(obj)
        return group

    def vary(self, layer, *names):
        for name in names:
            setting = SETTINGS[name]
            if name in IMAGES:
                pixels = np.random.default_rng(self.frame()).random((4, 4, 4))
                setattr(layer, name, made := image(pixels))
                made.pack()
            elif isinstance(setting, kinds.Choice):
                setattr(layer, name, self.dice.choice(setting.options)[0])
            elif isinstance(setting, kinds.Number | kinds.Toggle):
                configure(layer, **{name: random_effects.other_value(layer, name, self.dice)})

    def add_prop(self, _):
        if len(props()) < 8:
            self.dice.choice(PROPS)()

    def add_lamp_or_field(self, _):
        if len(props()) < 9 and self.dice.random() < 0.5:
            bpy.ops.object.light_add(type=self.dice.choice(["POINT", "SUN", "SPOT", "AREA"]), location=self.vector())
        elif len(props()) < 9:
            scenery.field(self.dice.choice(["FORCE", "WIND", "VORTEX", "TURBULENCE", "DRAG"]), self.vector())

    def move_prop(self, obj):
        obj.location = self.vector()
        if self.dice.random() < 0.4:
            obj.keyframe_insert("location", frame=self.frame())

    def edit_prop(self, obj):
        if obj.type == "MESH":
            self.dice.choice(obj.data.vertices).co.z += 0.3
            obj.data.update()
            obj.emberline.collider_kind = self.dice.choice(["SURFACE", "SURFACE", "SOLID", "KILL"])
        elif obj.type == "LIGHT":
            key(obj.data, "energy", {self.frame(): self.dice.uniform(1, 50)})
        elif obj.field and obj.field.type != "NONE":
            key(obj, "field.strength", {self.frame(): self.dice.uniform(-5, 5)})

    def hide_prop(self, obj):
        name = self.dice.choice(["hide_viewport", "hide_render"])
        setattr(obj, name, not getattr(obj, name))

    def delete_prop(self, obj):
        bpy.data.objects.remove(obj)

    def regroup(self, _):
        self.group()

    def make_collider(self, obj):
        if obj.type == "MESH" and obj.visible_get():
            activate(obj)
            ops.make_colliders()

    def emit_from(self, obj):
        if obj.type in SHAPES and obj.visible_get() and has_room():
            activate(obj)
            ops.emit_from_object()

    def disintegrate(self, obj):
        if obj.type == "MESH" and obj.visible_get():
            activate(obj)
            if ops.remove_disintegration.poll():
                ops.remove_disintegration()
            elif has_room():
                ops.disintegrate(count=200, seconds=self.dice.uniform(0.5, 2))

    def meet_the_scene(self, layer):
        configure(layer, use_collision=self.often(), use_force_fields=self.often(), gravity=(0, 0, -6))
        self.vary(layer, "on_ground", "use_sprite_radius")
        bpy.context.object.emberline.colliders = None if self.often() else self.group()

    def source(self, layer):
        layer.shape, layer.shape_object = self.dice.choice(["MESH", "MESH", "CURVE", "BOX"]), self.prop(*SHAPES)
        layer.shape_collection = None if self.often() else self.group()
        self.vary(layer, "emit_from", "use_in_place", "use_stick", "birth_order", "use_surface_color")

    def target(self, layer):
        layer.use_target, bpy.context.object.emberline.target = self.often(), self.prop()
        self.vary(layer, "target_mode")

    def beam(self, layer):
        layer.orientation = self.dice.choice(["BEAM", "BEAM", "BLADE", "BILLBOARD"])
        bpy.context.object.emberline.target = self.prop()
        self.vary(layer, "uv_mode", "beam_noise")

    def meshes(self, layer):
        layer.orientation, layer.mesh = "MESH", self.prop("MESH")
        layer.mesh_collection = self.group() if self.often() else None
        self.vary(layer, "use_cycle", "mesh_shape")

    def light(self, layer):
        layer.orientation = self.dice.choice(["LIGHT", "BILLBOARD", "STRETCHED"])
        layer.shading = self.dice.choice(["LIT", "LIT", "EMISSIVE", "OBJECT"])

    def pixel_tools(self, layer):
        switches = [name for name in random_effects.OF_PIXELS if name.startswith("use_")]
        self.vary(layer, *self.dice.sample(switches, 2), *self.dice.sample(random_effects.OF_PIXELS, 3))

    def any_setting(self, layer):
        self.vary(layer, *self.dice.sample(list(SETTINGS), 3))

    def key_any_setting(self, layer):
        name = self.dice.choice(list(random_effects.KEYABLE))
        if self.often() and isinstance(SETTINGS[name], kinds.Number):
            name = self.dice.choice(["size", "speed", "alpha", "intensity"])
        key_layer(layer, name, {self.frame(): random_effects.other_value(layer, name, self.dice)}, "BEZIER")

    def drive(self, layer):
        name = self.dice.choice(["rate", "alpha", "intensity"])
        if not layer.driver_remove(name):
            driver = layer.driver_add(name).driver
            variable = driver.variables.new()
            variable.type, variable.targets[0].id = "TRANSFORMS", self.prop()
            driver.expression = f"{getattr(layer, name) / 2:.2f} * (1.5 + sin(frame / 9 + var))"

    def link_control(self, _):
        ops.link_control(control=-1, setting=self.dice.choice(["size", "speed", self.dice.choice(list(CONTROLLED))]))

    def remove_control(self, emitter):
        if emitter.emberline.effect.emberline.controls:
            ops.remove_control()

    def time_scale(self, emitter):
        owner, value = self.dice.choice([emitter, bpy.context.scene]), self.dice.choice([0, 0.5, 1, 1, 1.7])
        key(owner, "emberline.time_scale", {1: 1, self.frame() + 1: value, 65: 1}, "BEZIER")

    def live_control(self, emitter):
        key(emitter, f"emberline.{self.dice.choice(['opacity', 'brightness'])}", {self.frame(): self.dice.random()})

    def clear_keys(self, emitter):
        self.dice.choice([emitter, emitter.emberline.effect, bpy.context.scene]).animation_data_clear()

    def drop_asset(self, _):
        if has_room():
            asset_library.write()
            path = asset_library.library.user_folder("assets") / "presets.blend"
            bpy.ops.wm.append(directory=f"{path}/Object/", filename=self.dice.choice(PRESETS[4:]))

    def mark_asset(self, emitter):
        self.unless_refused(api.mark_asset, emitter)

    def unless_refused(self, work, *arguments, **options):
        """Whether it was done. A refusal names its cause, where a fault would be any other error."""
        try:
            work(*arguments, **options)
        except api.PresetError as error:
            print("Refused:", error)
            return False
        return True

    def export(self, emitter):
        format, suffix = self.dice.choice([("THREE", "js"), ("GODOT", "tscn"), ("HTML", "html"), ("QUARKS", "json")])
        self.unless_refused(api.export_preset, emitter, self.folder / f"effect.{suffix}", format)

    def export_sheet(self, emitter):
        passes = {self.dice.choice(["emission", "normal", "motion"]): True}
        self.unless_refused(api.export_sheet, emitter, self.folder / "sheet.png", size=8, frames=2, **passes)

    def export_and_import(self, emitter):
        path, format = self.folder / "effect.json", self.dice.choice(["EMBERLINE", "WAWA"])
        if self.unless_refused(api.export_preset, emitter, path, format) and has_room():
            ops.import_preset(filepath=str(path))

    def paste_code(self, _):
        if has_room():
            api.from_text(
                f'<VFXEmitter emitter="a" settings={{{{ nbParticles: {self.frame()}, loop: true }}}} />', print
            )

    ON_EMITTER = (
        "edit", "edit", "layers", "move", "key", "key", "key_setting", "control", "control", "trigger", "duplicate",
        "delete", "delete", "remove_control", "time_scale", "live_control", "clear_keys", "mark_asset", "export",
        "export_sheet", "export_and_import",
    )  # fmt: skip
    ON_LAYER = (
        "meet_the_scene", "source", "target", "beam", "meshes", "light", "pixel_tools", "any_setting",
        "key_any_setting", "drive", "link_control",
    )  # fmt: skip
    ON_PROP = (
        "move_prop", "move_prop", "edit_prop", "edit_prop", "hide_prop", "delete_prop", "make_collider", "emit_from",
        "disintegrate",
    )  # fmt: skip
    OTHERS = (
        "add", "scrub", "scrub", "scrub", "scrub", "undo", "undo", "undo", "redo", "save", "reload", "link", "clear",
        "switch_scene", "render", "toggle", "add_prop", "add_lamp_or_field", "regroup", "drop_asset", "paste_code",
    )  # fmt: skip

    def subject(self, name):
        if name in self.ON_PROP:
            return self.prop()
        emitter = self.emitter()
        if emitter and name in self.ON_LAYER:
            return self.dice.choice(list(layers_of(emitter)) or [None])
        return emitter

    def act(self):
        """Every action is dealt once before any is dealt again, so that a short run tries them all."""
        if not self.left:
            self.left = [*self.ON_EMITTER, *self.ON_LAYER, *self.ON_PROP, *self.OTHERS]
            self.dice.shuffle(self.left)
        name = self.left.pop() if emitters() else "add"
        subject = None if name in self.OTHERS else self.subject(name)
        print(name, subject and subject.name)  # pytest shows this after a failure
        if subject or name in self.OTHERS:
            getattr(self, name)(subject)
            if name not in ("undo", "redo"):
                bpy.ops.ed.undo_push()
