"""Turns an emitter's particles into an ordinary object that the artist owns."""

from typing import Any

from ..timeline.placements import Placement
from . import carriers, generated, staging


def _own_copies(tree: Any, copies: dict[Any, Any]) -> Any:
    """A copy of a generated node group or material, using copies of the generated ones within it."""
    if tree not in copies:
        copies[tree] = copy = generated.release(tree.copy())
        copy.name = tree.name.lstrip(".")
        for node in getattr(copy, "nodes", ()):
            if node.type == "GROUP":
                node.node_tree = _own_copies(node.node_tree, copies)
            elif node.type == "SET_MATERIAL" and generated.is_kept(material := node.inputs["Material"].default_value):
                node.inputs["Material"].default_value = _own_copies(material, copies)
    return copies[tree]


def convert(emitter: Any, scene: Any) -> Any:
    """For the scene's frame range. The emitter is hidden, so that nothing is drawn twice."""
    found = staging.playing(scene, [Placement((emitter,))], (scene.frame_start, scene.frame_end))
    if not any(part.spans(each.when).total for each in found for part in each.parts):
        raise ValueError(f'"{emitter.name}" has no particles in the scene\'s frame range')
    scenery = staging.scenery(scene, found)
    try:
        obj = carriers.build("converted", found, scene, scenery, carriers.Shutter.of(scene))
        for datablock in filter(None, (obj, obj.data, scenery)):
            generated.release(datablock).name = f"{emitter.name} {'Scenery' if datablock == scenery else 'Particles'}"
        obj.modifiers[0].node_group = _own_copies(obj.modifiers[0].node_group, {})
    finally:
        generated.remove_passing()
        generated.remove_unused()
    obj[staging.CONVERTED] = True
    editable = [each for each in emitter.users_collection if each.library is None and each.override_library is None]
    for collection in editable or [scene.collection]:
        collection.objects.link(obj)
    staging.allow_dense_layers(scene)
    emitter.hide_render = emitter.hide_viewport = True
    return obj
