"""Whether an object's geometry can change with time. Blender cannot say: a Collision modifier always claims to."""

from collections.abc import Iterator

from bpy.types import ID, Collection, Modifier, NodesModifier, NodeTree, Object

from ..properties.channels import animated_paths
from ..properties.versions import modifier_datablocks
from .transforms import can_move

_TIMED = {
    "BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "FLUID", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "OCEAN",
    "PARTICLE_INSTANCE", "SOFT_BODY", "WAVE",
}  # fmt: skip
_TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput", "GeometryNodeBake"}


def _is_animated(datablock: ID | None) -> bool:
    data = getattr(datablock, "animation_data", None)
    return bool(data and (data.action or data.drivers or data.nla_tracks))


def _used_by(modifier: Modifier) -> Iterator[object]:
    yield from (getattr(modifier, each.identifier) for each in modifier.bl_rna.properties if each.type == "POINTER")
    if isinstance(modifier, NodesModifier):
        yield from modifier_datablocks(modifier)


def _changes(used: object, user: Object, seen: set[ID]) -> bool:
    if not isinstance(used, ID) or used in seen:
        return False
    seen.add(used)
    if isinstance(used, Object):
        if used.pose and (_is_animated(used) or any(bone.constraints for bone in used.pose.bones)):
            return True
        is_carried = user.parent == used and not (animated_paths(user) or user.constraints)
        return (not is_carried and (can_move(used) or can_move(user))) or can_deform(used, seen)
    if isinstance(used, Collection):
        return any(_changes(each, user, seen) for each in used.all_objects)
    if isinstance(used, NodeTree):
        within = [getattr(node, "node_tree", None) for node in used.nodes]
        within += [getattr(each, "default_value", None) for node in used.nodes for each in node.inputs]
        is_timed = any(node.bl_idname in _TIMED_NODES and not node.mute for node in used.nodes)
        return is_timed or _is_animated(used) or any(_changes(each, user, seen) for each in within)
    return _is_animated(used)


def can_deform(obj: Object, seen: set[ID] | None = None) -> bool:
    """It errs toward yes."""
    if _is_animated(obj.data) or _is_animated(getattr(obj.data, "shape_keys", None)):
        return True
    modifiers, seen = [each for each in obj.modifiers if each.show_viewport and each.type != "COLLISION"], seen or {obj}
    if modifiers and any(path.startswith("modifiers") for path in animated_paths(obj)):
        return True
    return any(each.type in _TIMED or any(_changes(it, obj, seen) for it in _used_by(each)) for each in modifiers)
