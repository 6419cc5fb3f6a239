"""Adding emitters, and giving them effects."""

import math
from contextlib import suppress
from typing import cast

import bpy
from bpy.types import Context, CopyScaleConstraint, CopyTransformsConstraint, Object, PoseBone, Scene, SpaceView3D
from mathutils import Matrix, Vector

from .. import api
from ..core.model.menus import EVENTS, SHAPE_TYPES
from ..gpu_draw.capture import Capture
from ..properties import effects
from ..properties.groups import is_editable
from ..properties.library import BLANK
from ..properties.stubs import FullContext, active_object, full_context
from ..properties.typed import effect_of, emitter_props, layers_of
from ..render import aovs, hooks
from ..timeline import replay
from ..timeline.clock import Clock
from .common import OnEmitter, Undoable, select_only
from .picker import preset_property


def _has_faces(obj: Object) -> bool:
    try:
        return bool((mesh := obj.to_mesh()) and mesh.polygons)
    finally:
        obj.to_mesh_clear()


def _follow(emitter: Object, source: Object) -> None:
    """A curve would carry a child along its path. A shape has its object's scale already, so that is cancelled."""
    emitter.location = (0, 0, 0)
    unscale = cast(CopyScaleConstraint, emitter.constraints.new("COPY_SCALE"))
    unscale.name, unscale.target, unscale.power, unscale.use_offset = "Cancel Shape's Scale", source, -1, True
    unscale.owner_space = unscale.target_space = "LOCAL"
    follow = cast(CopyTransformsConstraint, emitter.constraints.new("COPY_TRANSFORMS"))
    follow.name, follow.target, follow.mix_mode = "Follow Shape", source, "BEFORE_FULL"


def _blade_of(sword: Object) -> dict[str, Vector]:
    """Its longest axis, from the end that is nearer to what holds it."""
    corners, scale = [Vector(each) for each in sword.bound_box], sword.matrix_basis.to_scale()
    middle, size = (corners[0] + corners[6]) / 2 * scale, (corners[6] - corners[0]) * scale
    half, axis = Vector(), max(range(3), key=lambda each: abs(size[each]))
    half[axis] = size[axis] / 2
    grip = Vector()
    if sword.parent and sword.parent_type == "BONE":
        grip = (sword.matrix_parent_inverse @ sword.matrix_basis).inverted_safe().translation * scale
    hilt, tip = sorted((middle - half, middle + half), key=lambda end: (end - grip).length)
    return {"blade_start": hilt, "blade_end": tip}


def _attach(emitter: Object, armature: Object, bone: PoseBone) -> None:
    """Puts the emitter on the bone's tip, emitting along the bone."""
    emitter.parent, emitter.parent_type, emitter.parent_bone = armature, "BONE", bone.name
    # Rigs are often imported at a scale of 0.01, which should not shrink the effect.
    scale = (armature.matrix_world @ bone.matrix).median_scale or 1
    emitter.matrix_parent_inverse = Matrix(((1, 0, 0), (0, 0, 1), (0, -1, 0))).to_4x4() @ Matrix.Scale(1 / scale, 4)
    emitter.location = (0, 0, 0)


def start_now(scene: Scene, emitter: Object) -> None:
    """A one-shot effect plays from the current frame."""
    if math.isfinite(replay.length(emitter)):
        emitter_props(emitter).start_frame = math.floor(scene.frame_current * Clock.of(scene).stretch)


def hold_fullest_moment(scene: Scene, emitter: Object) -> None:
    """Of a one-shot effect, which has hardly begun on the current frame."""
    if not bpy.app.background and math.isfinite(replay.length(emitter)):
        with suppress(ValueError):  # past a limit, which the Effect panel reports
            capture = Capture(emitter, scene)
            replay.hold(emitter, scene, (capture.fullest_frame() - capture.start) / capture.frames_per_second)


def _added(context: FullContext, preset: str) -> Object:
    emitter = api.add_emitter(None if preset == BLANK else preset, context.scene.cursor.location)
    start_now(context.scene, emitter)
    return emitter


def _show(context: FullContext, emitter: Object) -> None:
    space = context.space_data
    if isinstance(space, SpaceView3D) and space.local_view:
        context.view_layer.update()
        emitter.local_view_set(space, True)
    select_only(context, emitter)
    hold_fullest_moment(context.scene, emitter)


class EMBERLINE_OT_add_emitter(Undoable):
    """Add an emitter at the 3D cursor, or on the active pose bone"""

    bl_idname = "emberline.add_emitter"
    bl_label = "Add Emitter"

    preset: preset_property()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.unless(context.mode not in ("OBJECT", "POSE"), "Emitters are added in Object or Pose mode")

    def run(self, context: FullContext) -> None:
        emitter = _added(context, self.preset)
        if bone := context.active_pose_bone if context.mode == "POSE" else None:
            _attach(emitter, active_object(context), bone)
            bpy.ops.object.mode_set(mode="OBJECT")
        _show(context, emitter)


class EMBERLINE_OT_emit_from_object(Undoable):
    """Add an emitter that follows the active mesh, curve or text, and emits from all over it"""

    bl_idname = "emberline.emit_from_object"
    bl_label = "Emit from Object"

    preset: preset_property()

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_shape = context.mode == "OBJECT" and context.object and context.object.type in SHAPE_TYPES
        return cls.unless(not is_shape, "Select a mesh, a curve or a text in Object mode")

    def run(self, context: FullContext) -> None:
        source = active_object(context)
        has_faces = _has_faces(source.evaluated_get(context.evaluated_depsgraph_get()))
        if not self.properties.is_property_set("preset", ghost=False):
            self.preset = BLANK
        emitter = _added(context, self.preset)
        _follow(emitter, source)
        own = {
            "shape": "MESH" if has_faces else "CURVE",
            "shape_object": source,
            "offset": (0, 0, 0),
            "local_volume": True,
        }
        if self.preset == BLANK:
            own |= {"direction_mode": "NORMAL" if has_faces else "RANGE", "rate": 500, "speed": (0.2, 0.5)}
        stand_ins = {layer.shape_object for layer in layers_of(effect_of(emitter))} - {None}
        for layer in layers_of(effect_of(emitter)):
            if layer.mesh in stand_ins:  # it shows the preset's own source, which this object replaces
                effects.assign(layer, mute=True)
            elif layer.orientation == "BLADE":
                effects.assign(layer, **_blade_of(source))
            elif layer.emission not in EVENTS:
                effects.assign(layer, **own)
        _show(context, emitter)
        if stand_ins and source.library is None:
            source.hide_render = True
            source.hide_set(True)
            self.report({"INFO"}, f'"{source.name}" is hidden, since the particles take its place')


class OnEmpty(Undoable):
    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        return cls.unless(obj is None or obj.type != "EMPTY" or obj.library, "The active object is not a local empty")


class EMBERLINE_OT_use_preset(OnEmpty):
    """Give this emitter a new effect made from a preset"""

    bl_idname = "emberline.use_preset"
    bl_label = "Use Preset"

    preset: preset_property()

    def run(self, context: FullContext) -> None:
        effect = effects.blank() if self.preset == BLANK else api.load_effect(self.preset)
        emitter_props(active_object(context)).effect = effect


class EMBERLINE_OT_new_effect(OnEmpty):
    """Give this emitter an effect of its own: a copy of the current one, or a blank one"""

    bl_idname = "emberline.new_effect"
    bl_label = "New Effect"

    def run(self, context: FullContext) -> None:
        own = emitter_props(active_object(context))
        own.effect = effects.copy(own.effect) if own.effect else effects.blank()


class EMBERLINE_OT_convert(OnEmitter):
    """Make an ordinary object of this emitter's particles, for Alembic or USD, and hide the emitter"""

    bl_idname = "emberline.convert"
    bl_label = "Convert to Object"

    def run(self, context: FullContext) -> None:
        obj = api.convert(active_object(context))
        context.view_layer.update()
        select_only(context, obj)


class EMBERLINE_OT_add_aovs(Undoable):
    """Add passes for the particles' age, coverage and emission to this view layer"""

    bl_idname = "emberline.add_aovs"
    bl_label = "Add AOVs"

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        context = full_context(context)
        return is_editable(context.scene) and bool(aovs.missing(context.view_layer))

    def run(self, context: FullContext) -> None:
        aovs.add(context.view_layer)


class EMBERLINE_OT_check_render(Undoable):
    """Prepare every scene's particles as a save does, to see whether the errors are mended"""

    bl_idname = "emberline.check_render"
    bl_label = "Check Again"
    bl_options = {"REGISTER"}  # noqa: RUF012

    def run(self, context: FullContext) -> None:
        if left := hooks.check():
            self.report({"WARNING"}, left[0])
        else:
            self.report({"INFO"}, "Every effect is ready to render")


CLASSES = (
    EMBERLINE_OT_add_aovs,
    EMBERLINE_OT_check_render,
    EMBERLINE_OT_convert,
    EMBERLINE_OT_add_emitter,
    EMBERLINE_OT_emit_from_object,
    EMBERLINE_OT_use_preset,
    EMBERLINE_OT_new_effect,
)
