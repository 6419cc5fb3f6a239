"""What EEVEE's motion blur needs. Cycles blurs from the `velocity` attribute, and needs none of it."""

from dataclasses import dataclass

import bpy

from ..properties.stubs import present
from ..timeline.clock import Clock
from .builder import put


@dataclass(frozen=True)
class Shutter:
    frames: float
    lead: float  # added to a time within the shutter, it gives one just past the frame being rendered
    steps: int

    @classmethod
    def of(cls, scene: bpy.types.Scene) -> "Shutter | None":
        render = scene.render
        if not render.use_motion_blur or "EEVEE" not in render.engine:
            return None
        frames = render.motion_blur_shutter
        lead = 0.5 + {"START": -0.5, "CENTER": 0, "END": 0.5}[render.motion_blur_position] * min(frames, 0.999)
        return cls(frames, lead, present(scene.eevee).motion_blur_steps)

    def set_timing(self, nodes: bpy.types.Nodes, scene: bpy.types.Scene) -> None:
        """On the value nodes of a render object's tree."""
        clock = Clock.of(scene)
        timing = {"step": clock.stretch, "lead": self.lead, "offset": scene.frame_subframe * clock.stretch}
        for node, value in (timing | {"seconds": 1 / clock.fps / clock.stretch}).items():
            put(nodes[node].outputs[0], value)
