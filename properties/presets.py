"""Turns a preset into Blender data, and back."""

from collections.abc import Callable
from typing import Any

import bpy

from ..core.model.assets import Mesh, Preset
from ..core.model.effect import Effect
from ..core.model.layer import Layer
from ..formats.errors import FieldError, one_line
from . import assets, effects


def create(preset: Preset) -> Any:
    """The preset's effect as a node group. Raises FieldError, having made nothing, if an image is unusable."""
    images: dict[str, Any] = {}
    made = []
    for name, texture in preset.textures.items():
        images[name] = assets.find_image(texture)
        if images[name] is None:
            images[name] = bpy.data.images.new(name, 1, 1)
            made.append(images[name])
            try:
                assets.fill_image(images[name], texture)
            except ValueError as error:
                bpy.data.batch_remove(made)
                raise FieldError(f"textures.{name}", str(error)) from None
    objects = {name: assets.new_mesh_object(name, mesh) for name, mesh in preset.meshes.items()}

    def datablocks(layer: Layer) -> dict[str, Any]:
        found = {name: objects.get(getattr(layer, name)) for name in ("mesh", "shape_object")}
        return found | {"texture": images.get(layer.texture), "material": bpy.data.materials.get(layer.material)}

    return effects.new_effect(preset.effect, datablocks)


def web_pictures(tree: Any) -> dict[str, Any]:
    return {
        group.texture.name_full: assets.web_pixels(group.texture) for group in tree.emberline.layers if group.texture
    }


def gather(tree: Any, seed: int, read_meshes: Callable[[Effect], dict[str, Mesh]]) -> Preset:
    """An effect with copies of all that it uses. Raises FieldError if an image cannot be embedded."""
    effect = effects.read_effect(tree)
    preset = Preset(effect, meshes=read_meshes(effect), seed=seed)
    for index, (layer, group) in enumerate(zip(preset.effect.layers, tree.emberline.layers, strict=True)):
        if layer.texture and layer.texture not in preset.textures:
            try:
                preset.textures[layer.texture] = assets.read_texture(group.texture)
            except (ValueError, OSError) as error:
                raise FieldError(f"layers[{index}].texture", str(error)) from None
    return preset


def missing_materials(preset: Preset) -> list[str]:
    own = [layer for layer in preset.effect.layers if layer.shading == "MATERIAL" and layer.material]
    return [
        one_line(f'{layer.name}: this file has no material "{layer.material}"')
        for layer in own
        if layer.material not in bpy.data.materials
    ]
