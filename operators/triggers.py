"""Keying, deleting, reseeding and visiting triggers."""

import math

from bpy import props
from bpy.types import Context, Event, Object, Scene

from .. import api
from ..properties.groups import is_emitter
from ..properties.stubs import FullContext, OperatorResult, active_object, full_context
from ..timeline import triggers
from ..timeline.clock import Clock, current_frame
from .common import OnEmitter

MAX_KEYS = 10_000


def animation_frame(context: Context) -> float:
    scene = full_context(context).scene
    return current_frame(scene) * Clock.of(scene).stretch


def _emitters(context: Context) -> list[Object]:
    """The active emitter, and the other selected ones."""
    chosen = dict.fromkeys([context.object, *context.selected_objects])
    return [obj for obj in chosen if is_emitter(obj) and obj.library is None]


class OnKeyable(OnEmitter):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and cls.unless(
            active_object(context).library, "The emitter is linked; override it first"
        )


class EMBERLINE_OT_key_trigger(OnKeyable):
    """Fire the selected emitters once, at the current frame"""

    bl_idname = "emberline.key_trigger"
    bl_label = "Key Trigger"

    def run(self, context: FullContext) -> None:
        for emitter in _emitters(context):
            api.trigger(emitter, current_frame(context.scene))


class EMBERLINE_OT_delete_trigger(OnKeyable):
    """Delete the selected emitters' trigger keys at the current frame"""

    bl_idname = "emberline.delete_trigger"
    bl_label = "Delete Trigger"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and cls.unless(
            triggers.find_key(active_object(context), animation_frame(context)) is None,
            "No trigger is keyed at this frame",
        )

    def run(self, context: FullContext) -> None:
        for emitter in _emitters(context):
            triggers.remove(emitter, animation_frame(context))


class EMBERLINE_OT_reseed_shot(OnKeyable):
    """Give the latest shot another random pattern, and leave the others as they are"""

    bl_idname = "emberline.reseed_shot"
    bl_label = "Reseed Shot"

    def run(self, context: FullContext) -> None:
        key = triggers.latest_key(active_object(context), animation_frame(context))
        if key is None:
            raise ValueError("No trigger key of the active action fired the latest shot")
        triggers.reseed(key)


class EMBERLINE_OT_jump_to_trigger(OnEmitter):
    """Go to the emitter's next or previous shot"""

    bl_idname = "emberline.jump_to_trigger"
    bl_label = "Jump to Trigger"

    next: props.BoolProperty(name="Next", description="Go forward rather than back", default=True)

    def run(self, context: FullContext) -> None:
        scene = context.scene
        stretch = Clock.of(scene).stretch
        shots = triggers.shots(active_object(context), max(scene.frame_end, scene.frame_current) * stretch)
        # A shot between two frames first shows on the later one.
        frames = [math.ceil(frame / stretch - 1e-4) for frame in (shots.frames if shots else ())]
        frames = [
            frame for frame in frames if (frame > scene.frame_current if self.next else frame < scene.frame_current)
        ]
        if frames:
            scene.frame_set(frames[0 if self.next else -1])
        else:
            self.report({"INFO"}, "No more triggers in this direction")


class EMBERLINE_OT_trigger_on_markers(OnKeyable):
    """Key a trigger on each selected timeline marker"""

    bl_idname = "emberline.trigger_on_markers"
    bl_label = "Key on Selected Markers"

    take_turns: props.BoolProperty(
        name="Take Turns", description="Share the markers out among the selected emitters, rather than firing them all"
    )
    lead: props.FloatProperty(
        name="Frames Early",
        description="Fire this long before each marker, for an effect that takes time to reach its peak",
        min=-10_000,
        max=10_000,
        soft_min=0,
        step=100,
    )

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        return full_context(context).window_manager.invoke_props_dialog(self)

    def run(self, context: FullContext) -> None:
        frames = sorted({marker.frame - self.lead for marker in context.scene.timeline_markers if marker.select})
        if not frames:
            raise ValueError("No timeline marker is selected")
        emitters = sorted(_emitters(context), key=lambda obj: obj.name)
        for turn, emitter in enumerate(emitters):
            for frame in frames[turn :: len(emitters)] if self.take_turns else frames:
                api.trigger(emitter, frame)


class EMBERLINE_OT_trigger_at_interval(OnKeyable):
    """Key evenly spaced triggers. By default they run from the current frame to the end of the playback range"""

    bl_idname = "emberline.trigger_at_interval"
    bl_label = "Key at Interval"

    start: props.FloatProperty(name="Start", description="The frame of the first trigger", options={"SKIP_SAVE"})
    end: props.FloatProperty(name="End", description="The last frame that may have one", options={"SKIP_SAVE"})
    interval: props.FloatProperty(
        name="Interval", description="Frames between triggers", default=12, min=0.05, step=100
    )

    def _fill_in(self, scene: Scene) -> None:
        if not self.properties.is_property_set("start"):
            self.start = scene.frame_current
        if not self.properties.is_property_set("end"):
            self.end = scene.frame_preview_end if scene.use_preview_range else scene.frame_end

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        self._fill_in(full_context(context).scene)
        return full_context(context).window_manager.invoke_props_dialog(self)

    def run(self, context: FullContext) -> None:
        self._fill_in(full_context(context).scene)
        count = math.floor((self.end - self.start) / self.interval + 1e-4) + 1
        if not 1 <= count <= MAX_KEYS:
            raise ValueError("The end is before the start" if count < 1 else f"That is more than {MAX_KEYS:,} triggers")
        for emitter in _emitters(context):
            for index in reversed(range(count)):  # the last frame is the one that can be refused
                api.trigger(emitter, self.start + index * self.interval)


CLASSES = (
    EMBERLINE_OT_key_trigger,
    EMBERLINE_OT_delete_trigger,
    EMBERLINE_OT_reseed_shot,
    EMBERLINE_OT_jump_to_trigger,
    EMBERLINE_OT_trigger_on_markers,
    EMBERLINE_OT_trigger_at_interval,
)
