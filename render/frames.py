"""Which scenes a render or a save needs, and over which frames."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..properties.versions import compositor_nodes
from ..timeline.clock import current_frame
from . import strips

Frames = tuple[float, float]


def shot(scene: bpy.types.Scene) -> Frames:
    now = current_frame(scene)
    return min(scene.frame_start, now), max(scene.frame_end, now)


def with_others(wanted: Iterable[tuple[Any, Frames]]) -> dict[Any, Frames]:
    """Adds the scenes that these scenes' compositors and strips render."""
    found: dict[Any, Frames] = {}
    pending = list(wanted)
    while pending:
        scene, frames = pending.pop()
        old = found.get(scene)
        found[scene] = frames = (min(old[0], frames[0]), max(old[1], frames[1])) if old else frames
        if frames != old:
            pending += [(node.scene, frames) for node in compositor_nodes(scene) if getattr(node, "scene", None)]
            pending += [(it.scene, shot(it.scene)) for it in strips.all_strips(scene) if getattr(it, "scene", None)]
    return found


def whole_file() -> dict[Any, Frames]:
    return with_others((scene, shot(scene)) for scene in bpy.data.scenes)
