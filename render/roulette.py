"""Keeps Cycles from ending rays at the clear parts of sprites, for as long as a scene is staged.

Cycles ends dimmed rays at random. Where it ends one, even a clear surface is written to the data passes, and in fog the
whole sprite is noisier than what is around it. Following every ray is slower, so other shots go without.
"""

import bpy
from bpy.types import Material, Scene, World

_FORMER = "emberline_former_min_bounces"  # on a scene: the user's own value
_BOUNCES = 64
_PASSES = (
    "z", "mist", "position", "normal", "vector", "uv", "object_index", "material_index",
    "cryptomatte_object", "cryptomatte_material", "cryptomatte_asset",
)  # fmt: skip


def _has_volume(owner: Material | World | None) -> bool:
    output = owner.node_tree.get_output_node("CYCLES") if owner and owner.users and owner.node_tree else None
    return output is not None and output.inputs["Volume"].is_linked


def _would_show(scene: Scene) -> bool:
    has_passes = any(getattr(layer, f"use_pass_{name}") for layer in scene.view_layers if layer.use for name in _PASSES)
    return has_passes or any(map(_has_volume, (scene.world, *bpy.data.materials))) or len(bpy.data.volumes) > 0


def put_off(scene: Scene) -> None:
    cycles = getattr(scene, "cycles", None)
    if cycles and cycles.min_transparent_bounces < _BOUNCES and _would_show(scene):
        scene[_FORMER], cycles.min_transparent_bounces = cycles.min_transparent_bounces, _BOUNCES


def restore(scene: Scene) -> None:
    """Unless the user has set it since."""
    former, cycles = scene.pop(_FORMER, None), getattr(scene, "cycles", None)
    if former is not None and cycles and cycles.min_transparent_bounces == _BOUNCES:
        cycles.min_transparent_bounces = former
