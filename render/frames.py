"""Which scenes a render or a save needs, and over which frames."""

from collections.abc import Iterable

import bpy
from bpy.types import Node, Scene, Strip

from ..properties.versions import compositor_nodes
from ..timeline.clock import current_frame
from . import strips

Frames = tuple[float, float]


def shot(scene: Scene) -> Frames:
    now = current_frame(scene)
    return min(scene.frame_start, now), max(scene.frame_end, now)


def _scenes_of(users: Iterable[Node | Strip]) -> list[Scene]:
    """Several types of node can name one."""
    return [scene for each in users if (scene := getattr(each, "scene", None))]


def with_others(wanted: Iterable[tuple[Scene, Frames]]) -> dict[Scene, Frames]:
    """Adds the scenes that these scenes' compositors and strips render."""
    found: dict[Scene, Frames] = {}
    pending = list(wanted)
    while pending:
        scene, frames = pending.pop()
        old = found.get(scene)
        found[scene] = frames = (min(old[0], frames[0]), max(old[1], frames[1])) if old else frames
        if frames != old:
            pending += [(other, frames) for other in _scenes_of(compositor_nodes(scene))]
            pending += [(other, shot(other)) for other in _scenes_of(strips.all_strips(scene))]
    return found


def whole_file() -> dict[Scene, Frames]:
    return with_others((scene, shot(scene)) for scene in bpy.data.scenes)
