"""Writes a preset."""

import base64

from ...core.model.assets import Preset
from .. import meshes
from ..datatypes import JsonObject
from .constants import FORMAT, VERSION
from .values import encode_settings


def encode(preset: Preset) -> JsonObject:
    """Every setting is written, so that the file's meaning never depends on a default."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "name": preset.effect.name,
        "seed": preset.seed,
        **encode_settings(preset.effect),
        "layers": [encode_settings(layer) for layer in preset.effect.layers],
        "meshes": {name: meshes.encode(mesh) for name, mesh in preset.meshes.items()},
        "textures": {
            name: {
                "data": base64.b64encode(texture.data).decode(),
                "color_space": texture.color_space,
                "alpha_mode": texture.alpha_mode,
            }
            for name, texture in preset.textures.items()
        },
    }
