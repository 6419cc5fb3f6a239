"""Turns sprites toward a scene strip's own camera, which geometry nodes are not told of."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import bpy
from bpy.types import MetaStrip, MulticamStrip, NodeTree, Object, Scene, SceneStrip, SequenceEditor, Strip

from ..properties import detached
from ..properties.stubs import add_driver, present
from ..properties.versions import strip_frames
from .builder import put

_NO_FRAME = -2_000_000  # before any that Blender has


def all_strips(scene: Scene) -> list[Strip]:
    return list(scene.sequence_editor.strips_all) if scene.sequence_editor else []


def _shown(owner: SequenceEditor | MetaStrip, frame: int, channel: int | None = None) -> Iterator[Strip]:
    """The strips of a sequencer or a meta strip that can show on a frame, from the top down."""
    playing = (each for each in owner.strips if strip_frames(each)[0] <= frame < strip_frames(each)[1])
    for strip in sorted(playing, key=lambda each: -each.channel):
        if strip.mute or owner.channels[strip.channel].mute or (channel is not None and strip.channel > channel):
            continue
        if isinstance(strip, MulticamStrip):
            yield from _shown(owner, frame, min(strip.multicam_source, strip.channel - 1))
        elif isinstance(strip, MetaStrip):
            yield from _shown(strip, frame)
        else:
            yield strip


def _showing(scene: Scene, strips: Iterable[Strip]) -> Iterator[SceneStrip]:
    return (each for each in strips if isinstance(each, SceneStrip) and each.scene == scene)


@dataclass(frozen=True)
class Cuts:
    """Which camera an edit sees a scene through, from each of some of the edit's frames on."""

    edit: Scene
    cuts: dict[int, Object | None]

    @property
    def cameras(self) -> list[Object]:
        return [camera for camera in dict.fromkeys(self.cuts.values()) if camera]

    @classmethod
    def of(cls, scene: Scene, rendered: Scene) -> "Cuts | None":
        """From the scene that is being rendered or else, for a farm, from any other whose strips show this one."""
        # Blender turns a scene's sequencer off while a strip renders it. Otherwise nothing tells the two apart.
        for edit in (rendered, *(bpy.data.scenes if scene.render.use_sequencer else ())):
            strips = all_strips(edit)
            if edit != scene and any(each.scene_camera for each in _showing(scene, strips)):
                cuts = {}
                for frame in sorted({frame for each in strips for frame in strip_frames(each)}):
                    shown = _showing(scene, _shown(present(edit.sequence_editor), frame))
                    cuts[frame] = next((each.scene_camera for each in shown), None)
                return cls(edit, cuts)
        return None

    @detached.editing_drivers()
    def apply(self, tree: NodeTree) -> None:
        """Drives the camera's number from the edit's frame. The driver needs no Python."""
        for socket, camera in zip(tree.nodes["cameras"].inputs[2:], self.cameras, strict=False):
            put(socket, camera)
        curve = add_driver(tree.nodes["camera"].outputs[0], "default_value")
        driver = present(curve.driver)
        frame, is_alone = driver.variables.new(), driver.variables.new()
        frame.name, is_alone.name, is_alone.type = "edit_frame", "is_alone", "CONTEXT_PROP"
        frame.targets[0].id_type, frame.targets[0].id, frame.targets[0].data_path = "SCENE", self.edit, "frame_current"
        is_alone.targets[0].data_path = "render.use_sequencer"
        driver.expression = f"{_NO_FRAME} if is_alone else edit_frame"
        curve.keyframe_points.clear()
        for modifier in list(curve.modifiers):
            curve.modifiers.remove(modifier)
        numbers = [None, *self.cameras]
        for start, camera in ({_NO_FRAME: None} | self.cuts).items():
            present(curve.keyframe_points.insert(start - 0.5, numbers.index(camera))).interpolation = "CONSTANT"
        curve.extrapolation = "CONSTANT"
