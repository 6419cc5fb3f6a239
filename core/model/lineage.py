"""Everything that the law needs to know about one layer: it, its ancestors, and the shapes that they fill."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..law.shape_table import ROWS_PER_ELEMENT, shape_table
from .assets import Mesh
from .curves import CURVE_SAMPLES
from .layer import Layer, tile_count
from .settings import MAX_COLORS, Choice, CurveSetting, Palette, RampSetting, Toggle, declared

Switches = tuple[tuple[str, Any], ...]

_DECLARED = declared(Layer)
_SWITCHES = tuple(name for name, (setting, _) in _DECLARED.items() if isinstance(setting, Choice | Toggle))


@dataclass(frozen=True, eq=False)
class Lineage:
    """Inputs and tables are named "generation.setting", where generation 0 is the layer and 1 its parent."""

    layers: tuple[Layer, ...]
    shapes: tuple[Mesh | None, ...]

    @property
    def layer(self) -> Layer:
        return self.layers[0]

    @property
    def root(self) -> Layer:
        return self.layers[-1]

    @cached_property
    def features(self) -> tuple[Switches, ...]:
        """The checkboxes and menus, on which the law is specialised. No number is among them."""
        return tuple(tuple((name, getattr(layer, name)) for name in _SWITCHES) for layer in self.layers)

    def value(self, name: str) -> Any:
        """The value behind one of the law's layer inputs. A palette or a shape object gives its length."""
        generation, setting, *part = name.split(".")
        layer = self.layers[int(generation)]
        value = getattr(layer, setting)
        if setting == "shape_object":
            return len(self.table(name)) // ROWS_PER_ELEMENT
        if setting == "tiles":
            return tile_count(layer)
        if isinstance(_DECLARED[setting][0], Palette):
            return min(max(len(value), 1), MAX_COLORS)
        return value[int(part[0])] if part else value

    def table(self, name: str) -> NDArray[np.float32]:
        """Rows of vectors. A ramp's alpha is the table "generation.setting.alpha"."""
        generation, setting, *part = name.split(".")
        layer = self.layers[int(generation)]
        if setting == "shape_object":
            return shape_table(self.shapes[int(generation)], layer.shape == "CURVE")
        return _table(setting, getattr(layer, setting), bool(part))


@lru_cache(maxsize=1024)
def _table(name: str, value: Any, is_alpha: bool) -> NDArray[np.float32]:
    setting = _DECLARED[name][0]
    if isinstance(setting, CurveSetting | RampSetting):
        samples = np.array(value.samples, np.float32).reshape(CURVE_SAMPLES, -1)
        return np.broadcast_to(samples[:, 3:] if is_alpha else samples[:, :3], (CURVE_SAMPLES, 3)).copy()
    return np.array(value[:MAX_COLORS] or [(1, 1, 1)], np.float32)


_interned = lru_cache(maxsize=1024)(Lineage)


def lineage(ancestry: tuple[Layer, ...], meshes: Mapping[str, Mesh]) -> Lineage:
    """Equal settings give the same object, so it can be the key of a cache."""
    shapes = (meshes.get(layer.shape_object) if layer.shape in ("CURVE", "MESH") else None for layer in ancestry)
    return _interned(ancestry, tuple(shapes))
