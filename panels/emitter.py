"""The panels for the emitter itself: its effect, its triggers and its keyable factors."""

import math
from contextlib import suppress
from functools import partial

import bpy
from bpy.types import Context, Depsgraph, Object, Scene, SpaceView3D, UILayout

from .. import state
from ..core.evaluation.particles import live_count
from ..core.model.menus import SHAPE_TYPES
from ..core.schedule.spans import ScheduleError
from ..gpu_draw.accumulator import lacks_depth
from ..operators import picker
from ..operators.common import paragraph
from ..operators.disintegrate import dissolved
from ..properties.groups import is_emitter
from ..properties.library import BLANK
from ..properties.stubs import active_object, full_context, present
from ..properties.typed import effect_of, effect_props, emitter_props, layers_of, scene_props
from ..render import staging
from ..timeline import physical, placements, replay, scripted, tracks, triggers, watch
from ..timeline.clock import current_frame
from ..timeline.playback import Moment
from . import controls, environment, objects, view_state
from .common import ForEmitter, Sidebar, counted
from .failures import draw_failures
from .menus import ICON


def _draw_count(layout: UILayout, scene: Scene, emitter: Object, depsgraph: Depsgraph) -> None:
    own = [each for each in placements.in_scene(scene) if each.chain == (emitter,)]
    # A replay in numpy would slow every redraw, so the count is that of the effect alone.
    alone = Moment(scene, own, current_frame(scene), tracks.shown, edited=emitter, meets="NOTHING")
    playing, lacking = alone.playing(depsgraph)
    watch.sample_soon(scene, lacking)
    counts = []
    for query, drawable in (
        (each.query, drawable) for each in playing for drawable in each.drawables if not drawable.is_trail
    ):
        with suppress(ScheduleError):  # drawing reports it
            counts.append(live_count(drawable, query))
    total = sum(count.live for count in counts)
    layers = (layer for each in playing for drawable in each.drawables for layer in drawable.lineage.layers)
    is_exact = all(count.is_exact for count in counts)
    listed = partial(physical.listed, scene, emitter_props(emitter).colliders)
    is_exact &= not any(
        (it.use_collision and listed()[0]) or (it.use_force_fields and it.use_ground and listed()[1]) for it in layers
    )
    about = "" if is_exact else "About "
    row = layout.row()
    row.label(text=about + counted(total, "live particle"), icon=ICON)
    if math.isfinite(replay.length(emitter)):
        row.prop(bpy.context.window_manager, view_state.REPEAT, text="", icon="FILE_REFRESH")
    uid = effect_of(emitter).session_uid
    for failure in (state.sampling_failures.get(uid), state.drawing_failures.get(uid), *map(scripted.failure, own)):
        if failure:
            paragraph(layout, failure, "ERROR")


def _draw_picker(layout: UILayout, context: Context) -> None:
    row = layout.row(align=True)
    row.prop(context.window_manager, picker.CATEGORY, text="")
    row.prop(context.window_manager, picker.SEARCH, text="", icon="VIEWZOOM")
    layout.template_icon_view(context.window_manager, picker.PROPERTY, show_labels=True, scale=7, scale_popup=5)
    row = layout.row(align=True)
    if preset := picker.picked(context):
        present(row.operator("emberline.add_emitter", text=f"Add {preset}", icon="ADD")).preset = preset
        present(row.operator("emberline.use_preset", text="", icon="UV_SYNC_SELECT")).preset = preset
    row.operator("emberline.remove_preset", text="", icon="TRASH")


class EMBERLINE_PT_effect(Sidebar):
    bl_label = "Effect"

    def draw(self, context: Context) -> None:
        layout, obj = self.split_layout(), context.object
        if not is_emitter(obj):
            _draw_picker(layout, context)
            if obj and obj.type in SHAPE_TYPES:
                preset = picker.picked(context) or BLANK
                text = f"Emit {preset} from {obj.name}"
                present(
                    layout.operator("emberline.emit_from_object", text=text, icon="OUTLINER_OB_MESH")
                ).preset = preset
            if obj:
                environment.draw_object(layout, full_context(context).scene, obj)
            if obj and obj.type == "MESH" and not dissolved(obj):
                layout.operator("emberline.disintegrate", icon="MOD_EXPLODE")
        if obj is None or not (obj.type == "EMPTY" or is_emitter(obj)):
            return
        row = layout.row(align=True)
        row.template_ID(emitter_props(obj), "effect", new="emberline.new_effect")
        if is_emitter(obj):
            row.popover("EMBERLINE_PT_library", text="", icon="PRESET")
            row.menu("EMBERLINE_MT_effect", text="", icon="DOWNARROW_HLT")
            context = full_context(context)
            _draw_count(layout, context.scene, obj, present(context.view_layer.depsgraph))


class EMBERLINE_PT_library(bpy.types.Panel):
    """Pick a preset, to add or to give to this emitter"""

    bl_label = "Library"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"

    def draw(self, context: Context) -> None:
        _draw_picker(present(self.layout), context)


class EMBERLINE_PT_triggers(ForEmitter):
    bl_label = "Triggers"

    def draw(self, context: Context) -> None:
        layout, emitter = self.split_layout(), active_object(context)
        row = layout.row(align=True)
        present(row.operator("emberline.jump_to_trigger", text="", icon="PREV_KEYFRAME")).next = False
        row.operator("emberline.key_trigger", text="Key", icon="KEY_HLT")
        row.operator("emberline.delete_trigger", text="Delete", icon="KEY_DEHLT")
        present(row.operator("emberline.jump_to_trigger", text="", icon="NEXT_KEYFRAME")).next = True
        row.menu("EMBERLINE_MT_triggers", text="", icon="DOWNARROW_HLT")
        shots = triggers.shots(emitter, full_context(context).scene.frame_end)
        if shots is None:
            layout.prop(emitter_props(emitter), "start_frame")
        else:
            text = counted(len(shots.frames), "shot")
            layout.label(text=f"{text}, repeating" if shots.endless else text)


class EMBERLINE_PT_emitter(ForEmitter):
    bl_label = "Emitter"

    def draw(self, context: Context) -> None:
        layout, emitter = self.split_layout(keyable=True), active_object(context)
        if any(each.use_target or each.orientation == "BEAM" for each in layers_of(effect_of(emitter))):
            objects.draw_target(layout, emitter, "Target")
        column, own = layout.column(align=True), emitter_props(emitter)
        for name in ("time_scale", "opacity", "brightness"):
            column.prop(own, name)
        row = column.row(align=True)
        row.prop(own, "recolor")
        row.prop(own, "recolor", index=3, text="", slider=True)
        controls.draw_values(column, emitter)


class EMBERLINE_PT_at_birth(ForEmitter):
    bl_label = "At Birth"
    bl_parent_id = "EMBERLINE_PT_emitter"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Context) -> None:
        layout, own = self.split_layout(keyable=True), emitter_props(active_object(context))
        layout.prop(own, "emitting")
        column = layout.column(align=True)
        for name in ("rate", "size", "speed", "life"):
            column.prop(own, name)
        layout.prop(own, "tint")
        layout.prop(own, "seed")


class EMBERLINE_PT_looping(ForEmitter):
    bl_label = "Looping"
    bl_order = 1
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Context) -> None:
        layout, effect = self.split_layout(), effect_props(effect_of(active_object(context)))
        layout.prop(effect, "use_restart")
        row = layout.row(heading="Exact Loop")
        row.prop(effect, "use_loop", text="")
        length = row.row()
        length.active = effect.use_loop
        length.prop(effect, "loop_frames", text="")


class EMBERLINE_PT_output(Sidebar):
    bl_label = "Output"
    bl_order = 2

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(placements.in_scene(full_context(context).scene))

    def draw(self, context: Context) -> None:
        layout, scene = self.split_layout(), full_context(context).scene
        draw_failures(layout)
        if notice := staging.bounces_notice(scene):
            paragraph(layout, notice, "INFO")
        space = context.space_data
        if (
            isinstance(space, SpaceView3D)
            and lacks_depth(scene, space)
            and space.as_pointer() not in state.rendered_viewports
        ):
            paragraph(layout, "Turn overlays on for objects to hide particles in this view.", "INFO")
        row = layout.row(align=True)
        row.use_property_split = False  # which would cut the label short
        row.prop(scene_props(scene), "time_scale", text="Scene Time Scale")
        row.prop_decorator(scene_props(scene), "time_scale")
        layout.prop(scene_props(scene), "preview")
        layout.prop(scene_props(scene), "use_geometry")
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator_menu_enum("emberline.playblast", "format", text="Playblast", icon="RENDER_ANIMATION")
        layout.operator("emberline.add_aovs", icon="RENDERLAYERS")
        layout.operator("emberline.convert", icon="OUTLINER_OB_MESH")


CLASSES = (
    EMBERLINE_PT_library,
    EMBERLINE_PT_effect,
    objects.EMBERLINE_PT_disintegration,
    EMBERLINE_PT_emitter,
    EMBERLINE_PT_at_birth,
    EMBERLINE_PT_triggers,
    EMBERLINE_PT_looping,
    EMBERLINE_PT_output,
)
