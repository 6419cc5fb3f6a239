"""The geometries, materials, textures and images that a document's systems refer to."""

import hashlib
import json
import uuid
from typing import Literal, get_args

import numpy as np

from ...core.evaluation.drawables import used_objects
from ...core.model.assets import Preset
from ...core.model.layer import Layer
from ..datatypes import JsonObject, Pictures
from ..threejs.conversions import BLENDING, SIDES, mask_of, picture
from ..threejs.losses import Losses
from . import values
from .behaviors import RenderMode, render_mode

Table = Literal["geometries", "materials", "textures", "images"]

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], float)
_SAMPLING: JsonObject = {
    "colorSpace": "srgb",
    "flipY": False,
    "generateMipmaps": True,
    "minFilter": 1008,  # LinearMipmapLinearFilter
    "magFilter": 1006,  # LinearFilter
}


class Resources:
    """Each method returns a UUID. It comes from the entry's contents, so equal entries are written once."""

    def __init__(self, preset: Preset, pictures: Pictures, lost: Losses) -> None:
        self._meshes, self._pictures, self._lost = preset.meshes, pictures, lost
        self.tables: dict[Table, dict[str, JsonObject]] = {name: {} for name in get_args(Table)}

    def add(self, table: Table, entry: JsonObject) -> str:
        key = str(uuid.UUID(bytes=hashlib.sha256(json.dumps(entry).encode()).digest()[:16]))
        self.tables[table][key] = {"uuid": key, **entry}
        return key

    def material(self, layer: Layer, is_shown: bool) -> str:
        material: JsonObject = {
            "type": "MeshBasicMaterial",
            "transparent": True,
            "depthWrite": False,
            "visible": is_shown,
            "blending": BLENDING[layer.blend],
            "side": SIDES[layer.sides],
        }
        mask = "BAND" if layer.use_trail else mask_of(layer)
        if mask != "SQUARE":
            pixels = picture(layer, self._pictures, mask)
            if max(pixels.shape) > values.MAX_SIDE:
                self._lost.add(layer, f"the Texture is scaled down to {values.MAX_SIDE} pixels")
            image = self.add("images", values.image(pixels.swapaxes(0, 1) if layer.use_trail else pixels))
            material["map"] = self.add("textures", {"image": image, **_SAMPLING})
        return self.add("materials", material)

    def particle_geometry(self, layer: Layer) -> str:
        mode = render_mode(layer)
        corners, uvs = np.pad(_SQUARE - 0.5, ((0, 0), (0, 1))), _SQUARE
        if mode == RenderMode.MESH and "mesh" in used_objects(layer):
            mesh = self._meshes[layer.mesh]
            corners = mesh.vertices[mesh.triangles.ravel()].astype(float) / mesh.longest_side
            uvs = mesh.uvs.astype(float)
        if layer.use_proportions:
            corners = (corners - layer.pivot) * layer.proportions
        if mode == RenderMode.STRETCHED:  # the library stretches along X, back from the particle
            corners = np.column_stack([-corners[:, 1] - 0.5, corners[:, 0], corners[:, 2]])
        return self.add("geometries", values.geometry(corners, uvs))
