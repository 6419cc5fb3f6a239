"""How an emitter is to be seen in renders, and giving a render object the same."""

from collections.abc import Iterator
from typing import NamedTuple

import bpy
from bpy.types import Collection, LayerCollection, Object, Scene, ViewLayer

from ..properties.channels import animated_paths
from ..timeline.instancing import instancer_of
from ..timeline.placements import Placement

_RAYS = (
    "visible_camera",
    "visible_diffuse",
    "visible_glossy",
    "visible_transmission",
    "visible_volume_scatter",
    "visible_shadow",
)
_PROBES = ("hide_probe_volume", "hide_probe_sphere", "hide_probe_plane")


def set_changed(owner: bpy.types.bpy_struct, **values: object) -> None:
    """Sets only what differs, since hiding anything has Blender evaluate every collection again."""
    for name, value in values.items():
        if getattr(owner, name) != value:
            setattr(owner, name, value)


class Role(NamedTuple):
    """In one view layer."""

    holdout: bool
    indirect_only: bool


def _roles(layer: LayerCollection) -> Iterator[tuple[Object, Role]]:
    """A collection's Holdout and Indirect Only do not reach the collections within it."""
    if layer.collection.hide_render:
        return
    if not layer.exclude:
        yield from ((obj, Role(layer.holdout, layer.indirect_only)) for obj in layer.collection.objects)
    for child in layer.children:
        yield from _roles(child)


def roles(view_layer: ViewLayer) -> dict[Object, Role]:
    """The objects that a view layer renders, unless they are hidden themselves."""
    found: dict[Object, Role] = {}
    for obj, role in _roles(view_layer.layer_collection):
        found[obj] = Role(*map(max, role, found.get(obj, role)))
    return found


class Visibility(NamedTuple):
    """Emitters with equal ones can share a render object."""

    roles: tuple[Role | None, ...]  # for each view layer
    rays: tuple[bool, ...]
    is_holdout: bool
    keyed: tuple[Object, ...]  # the objects whose render visibility is animated

    @classmethod
    def of(cls, placement: Placement, layers: list[dict[Object, Role]]) -> "Visibility | None":
        objects, outermost = placement.objects, placement.chain[0]
        keyed = tuple(obj for obj in objects if "hide_render" in animated_paths(obj))
        instancer = instancer_of(outermost) or outermost
        in_layers = tuple(layer.get(instancer) if outermost in layer else None for layer in layers)
        if any(obj.hide_render and obj not in keyed for obj in objects) or all(role is None for role in in_layers):
            return None
        return cls(in_layers, *ray_visibility(placement), keyed)

    def apply(self, collection: Collection, scene: Scene) -> None:
        """`collection` holds only render objects, and is a child of the scene's."""
        for view_layer, role in zip(scene.view_layers, self.roles, strict=True):
            layer = next(each for each in view_layer.layer_collection.children if each.collection == collection)
            set_changed(layer, exclude=role is None, **(role._asdict() if role else {}))


def ray_visibility(placement: Placement) -> tuple[tuple[bool, ...], bool]:
    """Which rays and light probes see it, and whether it is a holdout."""
    objects = placement.objects
    rays = [all(getattr(obj, ray) for obj in objects) for ray in _RAYS]
    rays += [not any(getattr(obj, probe) for obj in objects) for probe in _PROBES]
    return tuple(rays), any(obj.is_holdout for obj in objects)


def set_ray_visibility(render_object: Object, rays: tuple[bool, ...], is_holdout: bool) -> None:
    """Shadow rays and diffuse rays that would find nothing in it still pass it by."""
    render_object.is_holdout = is_holdout
    for ray, is_seen in zip(_RAYS, rays, strict=False):
        setattr(
            render_object,
            ray,
            is_seen and (ray not in ("visible_shadow", "visible_diffuse") or getattr(render_object, ray)),
        )
    set_changed(render_object, **{name: not is_seen for name, is_seen in zip(_PROBES, rays[len(_RAYS) :], strict=True)})
