"""A scene's time. Keys lie on animation frames, which differ from scene frames under time stretching."""

from dataclasses import dataclass

from bpy.types import Scene

from ..core.model.effect import Effect
from ..core.model.settings import as_typed


@dataclass(frozen=True)
class Clock:
    fps: float
    stretch: float  # animation frames to each scene frame

    @classmethod
    def of(cls, scene: Scene) -> "Clock":
        render = scene.render
        return cls(render.fps / as_typed(render.fps_base), render.frame_map_old / render.frame_map_new)

    def seconds(self, scene_frame: float) -> float:
        return scene_frame * self.stretch / self.fps

    def period(self, effect: Effect) -> float | None:
        """The length of the effect's exact loop in seconds."""
        return self.seconds(effect.loop_frames) if effect.use_loop else None


def current_frame(scene: Scene) -> float:
    """In double precision, which `frame_float` is not."""
    return scene.frame_current + scene.frame_subframe
