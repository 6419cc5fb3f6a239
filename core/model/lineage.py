"""A layer with its ancestors, and the meshes that they emit from: all that its particles depend on in an effect."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..caching import while_in_use
from ..environment.environment import Environment, Meets
from ..objects.tables import NO_OBJECTS, LayerObjects, Uses
from .assets import Mesh
from .keys import LayerKeys
from .layer import Layer
from .menus import OBJECT_SHAPES
from .settings import Choice, Toggle, declared
from .working_space import WorkingSpace

# By name: a layer's checkboxes and menus, the working space, which settings vary if its lineage has keys, what it
# meets if its lineage has a replay, and what it uses of objects. The law is specialised on them, and on no number.
Features = tuple[tuple[str, bool | str | WorkingSpace | frozenset[str] | Meets | Uses | None], ...]

_FEATURES = tuple(name for name, (setting, _) in declared(Layer).items() if isinstance(setting, Choice | Toggle))


@dataclass(frozen=True, eq=False)
class Lineage:
    """Generation 0 is the layer itself, 1 is its parent, and so on."""

    layers: tuple[Layer, ...]
    shapes: tuple[Mesh | None, ...]
    working_space: WorkingSpace | None = None
    keys: tuple[LayerKeys, ...] = ()  # for every generation, or for none
    environment: Environment | None = None  # if some generation meets any of it
    objects: tuple[LayerObjects, ...] = ()  # for every generation, or for none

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
    def meets(self) -> tuple[Meets, ...]:
        return tuple(self.environment.met_by(each) if self.environment else Meets() for each in self.layers)

    @cached_property
    def replayed(self) -> tuple[Layer, ...]:
        """The generations that are stepped."""
        return tuple(each for each, own in zip(self.layers, self.meets, strict=True) if each.flows or own != Meets())

    @cached_property
    def is_timed(self) -> bool:
        """Whether some generation reads an object that changes."""
        return any(each.is_timed for each in self.objects)

    @cached_property
    def has_bounds(self) -> bool:
        """Whether its sprites stay within the boxes of its steady law."""
        is_placed = any(each.source or each.target for each in self.objects)
        return not (self.replayed or is_placed or self.layer.orientation in ("BEAM", "BLADE"))

    @property
    def is_transient(self) -> bool:
        """Whether it holds tables that serve only for a while, so that no cache should keep it alive."""
        return bool(self.keys or self.environment or self.objects)

    @cached_property
    def features(self) -> tuple[Features, ...]:
        found = self.steady_features
        if self.keys:
            found = tuple((*own, ("varying", keys.varying)) for own, keys in zip(found, self.keys, strict=True))
        if self.replayed:
            found = tuple((*own, ("meets", meets)) for own, meets in zip(found, self.meets, strict=True))
        if self.objects:
            found = tuple(
                (
                    *own,
                    ("use_ground", layer.use_ground and not (layer.use_target and objects.target)),
                    ("uses", objects.uses),
                    ("is_timed", self.is_timed),
                    ("is_retimed", objects.is_retimed),
                )
                for own, layer, objects in zip(found, self.layers, self.objects, strict=True)
            )
        return found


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
    environment: Environment | None = None,
    objects: tuple[LayerObjects, ...] = (),
) -> Lineage:
    """Equal settings give the same object, so it can be the key of a cache."""
    if environment and (ancestry[-1].space == "LOCAL" or all(environment.met_by(each) == Meets() for each in ancestry)):
        environment = None
    keys = keys if any(each.values for each in keys) else ()
    shapes = (meshes.get(layer.shape_object) if layer.shape in OBJECT_SHAPES else None for layer in ancestry)
    objects = objects if any(each is not NO_OBJECTS for each in objects) else ()
    if keys or environment or objects:
        return _keyed(ancestry, tuple(shapes), working_space, keys, environment, objects)
    return _steady(ancestry, tuple(shapes), working_space)
