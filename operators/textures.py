"""The textures of the bundled presets, for any layer to use."""

from pathlib import Path
from typing import NamedTuple

import bpy
from bpy import props

from .. import state
from ..core.model.assets import Texture
from ..core.model.layer import Layer
from ..formats import presets as formats
from ..properties import editing, effects, library, presets
from ..properties.stubs import FullContext, active_object, present
from ..properties.typed import effect_of
from ..state import Until
from .icons import Icons
from .layers import OnLayer

_FLIPBOOK = ("use_flipbook", "columns", "rows", "tiles", "flipbook_mode", "flipbook_rate", "use_tile_blend")

_icons = state.container(Until.DISABLE, Icons())


class Bundled(NamedTuple):
    texture: Texture
    layer: Layer  # one that uses it


@state.cached(1)
def bundled() -> dict[str, Bundled]:
    found: dict[str, Bundled] = {}
    for path in library.bundled().values():
        preset = formats.load(path, print)
        for layer in preset.effect.layers:
            if layer.texture:
                found.setdefault(layer.texture, Bundled(preset.textures[layer.texture], layer))
    return dict(sorted(found.items()))


def icon(name: str) -> int:
    if not (path := Path(bpy.app.tempdir, f"emberline {name}.png")).exists():
        path.write_bytes(bundled()[name].texture.data)
    return _icons.of(path)


class EMBERLINE_OT_use_texture(OnLayer):
    """Give the layer this bundled texture, with its flipbook's tiles"""

    bl_idname = "emberline.use_texture"
    bl_label = "Use Texture"

    name: props.StringProperty(name="Texture", options={"HIDDEN"})

    def run(self, context: FullContext) -> None:
        if self.name not in bundled():
            raise ValueError(f"No bundled texture is named {self.name!r}; there are {', '.join(bundled())}")
        (texture, like), tree = bundled()[self.name], effect_of(active_object(context))
        layer, image = present(effects.active_layer(tree)), presets.images({self.name: texture})[self.name]
        values = {"appearance": "TEXTURE", "texture": image} | {name: getattr(like, name) for name in _FLIPBOOK}
        effects.assign(layer, **values)
        editing.copy_to_selected(tree, *values)
