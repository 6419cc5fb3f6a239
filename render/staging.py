"""Puts a scene's particles into it as ordinary geometry, for a render or a save."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import bpy
from bpy.types import Collection, NodeTree, Object, Scene

from ..core.schedule.spans import ScheduleError
from ..properties.groups import read_scene
from ..properties.stubs import present
from ..properties.typed import scene_props
from ..timeline import copies, placements, scripted
from ..timeline.placements import CONVERTED, Placement
from ..timeline.playback import Moment
from ..timeline.tracks import Tracks
from . import generated, pool, render_objects, visibility
from .frames import Frames
from .render_objects import Scheduled, Surroundings
from .shapes import RenderShapes
from .strips import Cuts
from .visibility import Visibility

TRANSPARENT_BOUNCES = 1024  # the most that Cycles takes
_MOST_BATCHES = 8
BEYOND = 10_000  # frames outside a saved shot that its still emitters are ready for


def scenery(scene: Scene, collection: Collection) -> Collection:
    """Fills a collection with what soft particles fade against."""
    layers = (*scene.view_layers, *map(placements.set_layer, placements.with_sets(scene)[1:]))
    for obj in dict.fromkeys(obj for layer in layers for obj in visibility.roles(layer)):
        is_surface = obj.type in ("MESH", "CURVE", "SURFACE", "FONT") or obj.instance_type == "COLLECTION"
        if is_surface and not obj.hide_render and obj.visible_camera and CONVERTED not in obj and not pool.is_ours(obj):
            collection.objects.link(obj)
    return collection


def allow_dense_layers(scene: Scene) -> None:
    """Cycles stops a ray after 8 transparent surfaces. Raised once; what the user sets afterwards stands."""
    cycles = getattr(scene, "cycles", None)
    if cycles and str(scene.render.engine) == "CYCLES" and read_scene(scene).former_bounces < 0:
        scene_props(scene).former_bounces = before = cycles.transparent_max_bounces
        cycles.transparent_max_bounces = TRANSPARENT_BOUNCES
        if before != TRANSPARENT_BOUNCES:
            print(f"Emberline: {bounces_notice(scene)}")


def bounces_notice(scene: Scene) -> str:
    before, cycles = read_scene(scene).former_bounces, getattr(scene, "cycles", None)
    if cycles is None or not 0 <= before < cycles.transparent_max_bounces == TRANSPARENT_BOUNCES:
        return ""
    return f"Cycles' Transparent Max Bounces went from {before} to {TRANSPARENT_BOUNCES}, for dense particles."


def _by_visibility(scene: Scene, left_out: Sequence[Scene]) -> dict[Visibility, list[Placement]]:
    """A background set's emitters are among them, since they play by this scene's clock, camera and engine."""
    groups: dict[Visibility, list[Placement]] = {}
    layers: dict[Scene | None, list[dict[Object, visibility.Role]]] = {}
    for chain, background in placements.chains_with_sets(scene, "hide_render").items():
        if background not in layers:
            seen = [placements.set_layer(background)] * len(scene.view_layers) if background else scene.view_layers
            layers[background] = list(map(visibility.roles, seen))
        if background not in left_out and (shown := Visibility.of(placement := Placement(chain), layers[background])):
            groups.setdefault(shown, []).append(placement)
    return groups


@dataclass
class Outcome:
    failures: list[str] = field(default_factory=list)
    render_objects: list[Object] = field(default_factory=list)


class Staging:
    """One preparation of some scenes. It first takes down the last one, and samples afresh, so nothing is stale."""

    def __init__(self, rendered: Scene, is_save: bool = False) -> None:
        pool.release()
        copies.reseed_copies()
        self._rendered, self._is_save = rendered, is_save
        self.pool, self.copies = pool.Pool(), generated.Copies()
        self._tracks = Tracks(RenderShapes(self.pool))
        self.sampling_seconds = 0.0

    def _moment(self, scene: Scene, group: Sequence[Placement], frames: Frames, beyond: int = 0) -> Moment:
        """Over some frames, and the half shutter on either side of them."""
        margin = beyond + 1 + (scene.render.motion_blur_shutter if scene.render.use_motion_blur else 0)
        return Moment(scene, group, frames[0] - margin, self._tracks, frames[1] + margin)

    def scheduled(self, scene: Scene, group: Sequence[Placement], frames: Frames, beyond: int = 0) -> list[Scheduled]:
        """Raises ValueError for what cannot be rendered."""
        moment = self._moment(scene, group, frames, beyond).sample()
        return Scheduled.all_of(moment.playing(bpy.context.evaluated_depsgraph_get())[0])

    def _effect(self, scene: Scene, group: Sequence[Placement], frames: Frames, beyond: int) -> list[Scheduled]:
        still, moving = [each for each in group if each.is_still], [each for each in group if not each.is_still]
        try:
            found = self.scheduled(scene, still, frames, beyond)
        except ValueError:  # it may be only the frames outside the shot that are too heavy
            found = self.scheduled(scene, still, frames)
        return found + self._in_batches(scene, moving, frames, _MOST_BATCHES)

    def _in_batches(self, scene: Scene, group: Sequence[Placement], frames: Frames, most: int) -> list[Scheduled]:
        """A crowd has a span for each piece of each track, which can be more than one schedule holds."""
        try:
            return self.scheduled(scene, group, frames)
        except ScheduleError:
            if most == 1 or len(group) == 1:
                raise
        halves = group[: len(group) // 2], group[len(group) // 2 :]
        return [each for half in halves for each in self._in_batches(scene, half, frames, most // 2)]

    def _effects(
        self, scene: Scene, group: Sequence[Placement], frames: Frames, beyond: int, failures: list[str]
    ) -> list[Scheduled]:
        """One effect's failure leaves the others whole."""
        began = time.perf_counter()
        causes = self._moment(scene, [each for each in group if not each.is_still], frames).sample_each()
        effects: dict[NodeTree, list[Placement]] = {}
        for placement in group:
            effects.setdefault(placement.tree, []).append(placement)
        found = []
        for tree, members in effects.items():
            try:
                found += [] if tree in causes else self._effect(scene, members, frames, beyond)
            except ValueError as error:
                causes[tree] = str(error)
        failures += [f'The effect "{tree.name}" is missing from renders. {cause}' for tree, cause in causes.items()]
        failures += filter(None, map(scripted.failure, group))
        self.sampling_seconds += time.perf_counter() - began
        return found

    def _sets_left_out(self, scene: Scene, failures: list[str]) -> list[Scene]:
        """The first release's render objects show in a linked set too. Hiding them works, but is not saved."""
        old = {each: found for each in placements.with_sets(scene) if (found := pool.from_first_release(each))}
        for background, objects in old.items():
            for obj in objects:
                obj.hide_render = not self._is_save
            if self._is_save:
                failures.append(
                    f'A farm shows the particles of the set "{background.name}" only as its own file has them. '
                    f'Open "{present(background.library).filepath}", and save it again'
                )
        return list(old) if self._is_save else []

    def stage(self, scene: Scene, frames: Frames, beyond: int = 0) -> Outcome:
        outcome, surfaces = Outcome(), None
        for seen, group in _by_visibility(scene, self._sets_left_out(scene, outcome.failures)).items():
            if members := self._effects(scene, group, frames, beyond, outcome.failures):
                if surfaces is None and any(each.drawable.layer.use_soft for each in members):
                    surfaces = scenery(scene, self.pool.collection())
                render_object, collection = self.pool.linked_object(scene)
                around = Surroundings(scene, surfaces, Cuts.of(scene, self._rendered), follows_links=True)
                render_objects.fill(render_object, members, around, self.copies)
                seen.apply(render_object, collection, scene)
                pool.show_only_in(render_object, scene, seen.keyed)
                outcome.render_objects.append(render_object)
        if outcome.render_objects:
            allow_dense_layers(scene)
        return outcome
