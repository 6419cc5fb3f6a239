"""Turns sprites toward a scene strip's own camera, which geometry nodes are not told of."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy

from ..properties import detached
from ..properties.versions import strip_frames
from .builder import put

_NO_FRAME = -2_000_000  # before any that Blender has


def all_strips(scene: bpy.types.Scene) -> list[Any]:
    return list(scene.sequence_editor.strips_all) if scene.sequence_editor else []


def _shown(owner: Any, frame: int, channel: int | None = None) -> Iterator[Any]:
    """The strips of a sequencer or a meta strip that can show on a frame, from the top down."""
    playing = (each for each in owner.strips if strip_frames(each)[0] <= frame < strip_frames(each)[1])
    for strip in sorted(playing, key=lambda each: -each.channel):
        if strip.mute or owner.channels[strip.channel].mute or (channel is not None and strip.channel > channel):
            continue
        if strip.type == "MULTICAM":
            yield from _shown(owner, frame, min(strip.multicam_source, strip.channel - 1))
        elif strip.type == "META":
            yield from _shown(strip, frame)
        else:
            yield strip


@dataclass(frozen=True)
class Cuts:
    """Which camera an edit sees a scene through, from each of some of the edit's frames on."""

    edit: bpy.types.Scene
    cuts: dict[int, bpy.types.Object | None]

    @property
    def cameras(self) -> list[bpy.types.Object]:
        return [camera for camera in dict.fromkeys(self.cuts.values()) if camera]

    @classmethod
    def of(cls, scene: bpy.types.Scene, rendered: bpy.types.Scene) -> "Cuts | None":
        """From the scene that is being rendered or else, for a farm, from any other whose strips show this one."""
        # Blender turns a scene's sequencer off while a strip renders it. Otherwise nothing tells the two apart.
        for edit in (rendered, *(bpy.data.scenes if scene.render.use_sequencer else ())):
            strips = all_strips(edit)
            if edit != scene and any(
                each.type == "SCENE" and each.scene == scene and each.scene_camera for each in strips
            ):
                cuts = {}
                for frame in sorted({frame for each in strips for frame in strip_frames(each)}):
                    shown = (each for each in _shown(edit.sequence_editor, frame) if each.type == "SCENE")
                    cuts[frame] = next((each.scene_camera for each in shown if each.scene == scene), None)
                return cls(edit, cuts)
        return None

    @detached.editing_drivers()
    def apply(self, tree: Any) -> None:
        """Drives the camera's number from the edit's frame. The driver needs no Python."""
        for socket, camera in zip(tree.nodes["cameras"].inputs[2:], self.cameras, strict=False):
            put(socket, camera)
        curve = tree.nodes["camera"].outputs[0].driver_add("default_value")
        frame, is_alone = curve.driver.variables.new(), curve.driver.variables.new()
        frame.name, is_alone.name, is_alone.type = "edit_frame", "is_alone", "CONTEXT_PROP"
        frame.targets[0].id_type, frame.targets[0].id, frame.targets[0].data_path = "SCENE", self.edit, "frame_current"
        is_alone.targets[0].data_path = "render.use_sequencer"
        curve.driver.expression = f"{_NO_FRAME} if is_alone else edit_frame"
        curve.keyframe_points.clear()
        for modifier in list(curve.modifiers):
            curve.modifiers.remove(modifier)
        numbers = [None, *self.cameras]
        for start, camera in ({_NO_FRAME: None} | self.cuts).items():
            curve.keyframe_points.insert(start - 0.5, numbers.index(camera)).interpolation = "CONSTANT"
        curve.extrapolation = "CONSTANT"
