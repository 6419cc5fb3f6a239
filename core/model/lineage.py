"""A layer with its ancestors, and the meshes that they emit from: all that its particles depend on in an effect."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..caching import while_in_use
from .assets import Mesh
from .keys import LayerKeys
from .layer import Layer
from .menus import OBJECT_SHAPES
from .settings import Choice, Toggle, declared
from .working_space import WorkingSpace

# By name: a layer's checkboxes and menus, the working space and, if its lineage has keys, which settings vary.
# The law is specialised on them, and on no number.
Features = tuple[tuple[str, bool | str | WorkingSpace | frozenset[str] | None], ...]

_FEATURES = tuple(name for name, (setting, _) in declared(Layer).items() if isinstance(setting, Choice | Toggle))


@dataclass(frozen=True, eq=False)
class Lineage:
    """Generation 0 is the layer itself, 1 is its parent, and so on."""

    layers: tuple[Layer, ...]
    shapes: tuple[Mesh | None, ...]
    working_space: WorkingSpace | None = None
    keys: tuple[LayerKeys, ...] = ()  # for every generation, or for none

    @property
    def layer(self) -> Layer:
        return self.layers[0]

    @property
    def root(self) -> Layer:
        return self.layers[-1]

    def varying(self, generation: int = 0) -> Collection[str]:
        return self.keys[generation].values.keys() if self.keys else ()

    @cached_property
    def steady_features(self) -> tuple[Features, ...]:
        """As if no setting varied."""
        space = ("working_space", self.working_space)
        return tuple((*((name, getattr(layer, name)) for name in _FEATURES), space) for layer in self.layers)

    @cached_property
    def features(self) -> tuple[Features, ...]:
        if not self.keys:
            return self.steady_features
        pairs = zip(self.steady_features, self.keys, strict=True)
        return tuple((*own, ("varying", keys.varying)) for own, keys in pairs)


def lived_through(layers: Sequence[Layer]) -> list[int]:
    """The generations whose lives can follow one another."""
    return [0, *(generation for generation, child in enumerate(layers[:-1], 1) if child.emission != "BIRTH")]


def longest_life(layers: Sequence[Layer]) -> tuple[float, float]:
    """How long after a birth in the last layer its descendants in the first can live.

    It is in two terms: the lives, which the emitter's factor multiplies, and the delays, which it does not.
    """
    lives = sum(max(layers[generation].life) for generation in lived_through(layers))
    return lives, sum(child.delay for child in layers[:-1])


_steady, _keyed = lru_cache(maxsize=1024)(Lineage), while_in_use(Lineage)


def lineage(
    ancestry: tuple[Layer, ...],
    meshes: Mapping[str, Mesh],
    working_space: WorkingSpace | None,
    keys: tuple[LayerKeys, ...] = (),
) -> Lineage:
    """Equal settings give the same object, so it can be the key of a cache."""
    shapes = (meshes.get(layer.shape_object) if layer.shape in OBJECT_SHAPES else None for layer in ancestry)
    if any(each.values for each in keys):
        return _keyed(ancestry, tuple(shapes), working_space, keys)
    return _steady(ancestry, tuple(shapes), working_space)
