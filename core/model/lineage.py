"""A layer with its ancestors, and the meshes that they emit from: all that its particles depend on in an effect."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from .assets import Mesh
from .layer import Layer
from .menus import OBJECT_SHAPES
from .settings import Choice, Toggle, declared
from .working_space import WorkingSpace

# A layer's checkboxes and menus, and the working space, by name. The law is specialised on them, and on no number.
Features = tuple[tuple[str, bool | str | WorkingSpace | None], ...]

_FEATURES = tuple(name for name, (setting, _) in declared(Layer).items() if isinstance(setting, Choice | Toggle))


@dataclass(frozen=True, eq=False)
class Lineage:
    """Generation 0 is the layer itself, 1 is its parent, and so on."""

    layers: tuple[Layer, ...]
    shapes: tuple[Mesh | None, ...]
    working_space: WorkingSpace | None = None

    @property
    def layer(self) -> Layer:
        return self.layers[0]

    @property
    def root(self) -> Layer:
        return self.layers[-1]

    @cached_property
    def features(self) -> tuple[Features, ...]:
        space = ("working_space", self.working_space)
        return tuple((*((name, getattr(layer, name)) for name in _FEATURES), space) for layer in self.layers)


def longest_life(layers: Sequence[Layer]) -> tuple[float, float]:
    """How long after a birth in the last layer its descendants in the first can live.

    It is in two terms: the lives, which the emitter's factor multiplies, and the delays, which it does not.
    """
    lives = max(layers[0].life) + sum(
        max(parent.life) for child, parent in itertools.pairwise(layers) if child.emission != "BIRTH"
    )
    return lives, sum(child.delay for child in layers[:-1])


_interned = lru_cache(maxsize=1024)(Lineage)


def lineage(ancestry: tuple[Layer, ...], meshes: Mapping[str, Mesh], working_space: WorkingSpace | None) -> Lineage:
    """Equal settings give the same object, so it can be the key of a cache."""
    shapes = (meshes.get(layer.shape_object) if layer.shape in OBJECT_SHAPES else None for layer in ancestry)
    return _interned(ancestry, tuple(shapes), working_space)
