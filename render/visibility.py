"""How an emitter is to be seen in renders, and giving a carrier the same."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..timeline.channels import animated_paths

_RAYS = (
    "visible_camera",
    "visible_diffuse",
    "visible_glossy",
    "visible_transmission",
    "visible_volume_scatter",
    "visible_shadow",
)


class Role(NamedTuple):
    """In one view layer."""

    holdout: bool
    indirect_only: bool


def _roles(layer: Any, holdout: bool, indirect_only: bool) -> Iterator[tuple[Any, Role]]:
    if layer.collection.hide_render:
        return
    if not layer.exclude:
        yield from (
            (obj, Role(layer.holdout or holdout, layer.indirect_only or indirect_only))
            for obj in layer.collection.objects
        )
    for child in layer.children:
        yield from _roles(child, layer.holdout or holdout, layer.indirect_only or indirect_only)


def roles(view_layer: Any) -> dict[Any, Role]:
    """The objects that a view layer renders, unless they are hidden themselves."""
    found: dict[Any, Role] = {}
    for obj, role in _roles(view_layer.layer_collection, False, False):
        found[obj] = Role(*map(max, role, found.get(obj, role)))
    return found


class Visibility(NamedTuple):
    """Emitters with equal ones can share a carrier."""

    roles: tuple[Role | None, ...]  # for each view layer
    rays: tuple[bool, ...]
    is_holdout: bool
    keyed: tuple[Any, ...]  # the objects whose render visibility is animated

    @classmethod
    def of(cls, chain: tuple[Any, ...], layers: list[dict[Any, Role]]) -> "Visibility | None":
        keyed = tuple(obj for obj in chain if "hide_render" in animated_paths(obj))
        in_layers = tuple(layer.get(chain[0]) for layer in layers)
        if any(obj.hide_render and obj not in keyed for obj in chain) or all(role is None for role in in_layers):
            return None
        rays = tuple(all(getattr(obj, ray) for obj in chain) for ray in _RAYS)
        return cls(in_layers, rays, any(obj.is_holdout for obj in chain), keyed)

    def apply(self, carrier: Any, collection: Any, scene: Any) -> None:
        """`collection` holds only the carrier, and is a child of the scene's."""
        carrier.is_holdout = self.is_holdout
        for ray, is_seen in zip(_RAYS, self.rays, strict=True):
            setattr(carrier, ray, is_seen and getattr(carrier, ray))
        for view_layer, role in zip(scene.view_layers, self.roles, strict=True):
            layer = view_layer.layer_collection.children[collection.name]
            if role is None:
                layer.exclude = True
            elif any(role):
                layer.holdout, layer.indirect_only = role
        if self.keyed:
            driver = carrier.driver_add("hide_render").driver
            driver.type = "MAX"
            for obj in self.keyed:
                target = driver.variables.new().targets[0]
                target.id, target.data_path = obj, "hide_render"
