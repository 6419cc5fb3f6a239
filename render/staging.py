"""Puts a scene's particles into it as ordinary geometry, for as long as a render or a save takes."""

from collections.abc import Sequence
from typing import Any

import bpy

from ..properties.groups import scene_setting
from ..timeline import copies, placements, tracks
from ..timeline.placements import Placement
from ..timeline.playback import Moment, Playing
from . import carriers, generated, visibility
from .carriers import Shutter
from .visibility import Visibility

TRANSPARENT_BOUNCES = 1024  # the most that Cycles takes
BEYOND = 10_000  # frames outside a saved shot that its still emitters are ready for
CONVERTED = "emberline_converted"

Frames = tuple[float, float]


def playing(scene: Any, group: Sequence[Placement], frames: Frames, beyond: int = 0) -> list[Playing]:
    """Over some frames, and the half shutter on either side of them. They are sampled afresh, so never stale."""
    margin = 1 + scene.render.motion_blur_shutter * scene.render.use_motion_blur
    found = []
    for is_still in (True, False):
        extra = margin + beyond * is_still
        moment = Moment(
            scene,
            [each for each in group if each.is_still == is_still],
            frames[0] - extra,
            tracks.Tracks(),
            frames[1] + extra,
        )
        found += moment.sample().playing(bpy.context.evaluated_depsgraph_get())[0]
    return [each for each in found if each.parts]


def scenery(scene: Any, found: Sequence[Playing]) -> Any:
    """A collection of what soft particles fade against, or None if none are soft."""
    if not any(part.layer.use_soft for each in found for part in each.parts):
        return None
    collection = generated.passing(bpy.data.collections.new(".Emberline Scenery"))
    for obj in {obj for layer in scene.view_layers for obj in visibility.roles(layer)}:
        is_surface = obj.type in ("MESH", "CURVE", "SURFACE", "FONT") or obj.instance_type == "COLLECTION"
        if is_surface and not obj.hide_render and obj.visible_camera and CONVERTED not in obj:
            collection.objects.link(obj)
    return collection


def allow_dense_layers(scene: Any) -> None:
    """Cycles stops a ray after 8 transparent surfaces. Raised once; what the user sets afterwards stands."""
    cycles = getattr(scene, "cycles", None)
    if cycles and scene.render.engine == "CYCLES" and scene_setting(scene, "former_bounces") < 0:
        scene.emberline.former_bounces = before = cycles.transparent_max_bounces
        cycles.transparent_max_bounces = TRANSPARENT_BOUNCES
        if before != TRANSPARENT_BOUNCES:
            print(f"Emberline: {bounces_notice(scene)}")


def bounces_notice(scene: Any) -> str:
    before, cycles = scene_setting(scene, "former_bounces"), getattr(scene, "cycles", None)
    if cycles is None or not 0 <= before < cycles.transparent_max_bounces == TRANSPARENT_BOUNCES:
        return ""
    return f"Cycles' Transparent Max Bounces went from {before} to {TRANSPARENT_BOUNCES}, for dense particles."


def stage(scene: Any, frames: Frames, beyond: int = 0) -> list[Any]:
    """Returns the carriers, which no viewport shows. Raises ValueError for what is past a limit."""
    chains = placements.chains(scene.objects, "hide_render")
    copies.reseed_copies()
    layers = [visibility.roles(layer) for layer in scene.view_layers] if chains else []
    groups: dict[Visibility, list[Placement]] = {}
    for chain in chains:
        if seen := Visibility.of(chain, layers):
            groups.setdefault(seen, []).append(Placement(chain))
    casts = [(seen, found) for seen, group in groups.items() if (found := playing(scene, group, frames, beyond))]
    surfaces = scenery(scene, [each for _, found in casts for each in found])

    made = []
    for number, (seen, found) in enumerate(casts):
        collection = generated.passing(bpy.data.collections.new(".Emberline"))
        made.append(carriers.build(f"{scene.name} {number}", found, scene, surfaces, Shutter.of(scene)))
        made[-1].hide_viewport = True
        collection.objects.link(made[-1])
        scene.collection.children.link(collection)
        seen.apply(made[-1], collection, scene)
    if made:
        allow_dense_layers(scene)
    if made or scene.is_property_set("emberline"):
        scene.emberline.render_data.clear()
        for carrier in made:
            scene.emberline.render_data.add().tree = carrier.modifiers[0].node_group
    return made
