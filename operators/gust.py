"""One keyed gust, for every effect in the scene."""

import math

import bpy
from bpy import props
from bpy.types import Context

from ..core.model.limits import FAR, MAX_SECONDS
from ..properties.stubs import FullContext, active_object, present
from ..timeline.clock import Clock
from .common import Undoable
from .triggers import animation_frame

_SWELL = ((0, 0), (0.25, 1), (0.6, 1), (1, 0))  # parts of the duration, and of the strength


class EMBERLINE_OT_add_gust(Undoable):
    """Add a Wind field that rises from the current frame, and dies down again"""

    bl_idname = "emberline.add_gust"
    bl_label = "Add Gust"

    strength: props.FloatProperty(
        name="Strength", description="The field's strength at its height", default=4, min=0, max=FAR, soft_max=20
    )
    seconds: props.FloatProperty(
        name="Duration", description="How long it blows", default=2, min=0.01, max=MAX_SECONDS, unit="TIME_ABSOLUTE"
    )
    heading: props.FloatProperty(name="Heading", description="The way that it blows, from the X axis", subtype="ANGLE")

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.unless(context.mode != "OBJECT", "A gust is added in Object mode")

    def run(self, context: FullContext) -> None:
        bpy.ops.object.effector_add(type="WIND", align="WORLD", rotation=(0, math.pi / 2, self.heading))
        gust, clock = active_object(context), Clock.of(context.scene)
        gust.name, field = "Gust", present(gust.field)
        field.flow = 0  # which would slow particles before the gust and after it
        for time, share in _SWELL:
            field.strength = share * self.strength
            field.keyframe_insert("strength", frame=animation_frame(context) + time * self.seconds * clock.fps)
