"""What tells an emitter's particles apart in passes and in lighting, and giving a render object the same."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import bpy
from bpy.types import Collection, Object, Scene

from ..properties.groups import is_editable
from ..properties.stubs import present
from ..properties.typed import layers_of
from ..timeline.placements import Placement
from .method import Method
from .visibility import set_changed

Link = tuple[Collection, bool]  # a collection for light or shadow linking, and whether it includes or excludes

MOST_NAMED = 256  # emitters of a scene that get an object each. Beyond that, each effect gets one


class Identity(NamedTuple):
    """Emitters with equal ones can share a render object."""

    name: str = ""
    pass_index: int = 0
    light_group: str = ""
    links: tuple[Link, ...] = ()  # its places in the light and shadow linking of lamps
    receivers: Collection | None = None  # its own light linking
    blockers: Collection | None = None

    def apply(self, obj: Object) -> None:
        set_changed(obj, pass_index=self.pass_index, lightgroup=self.light_group)
        set_changed(present(obj.light_linking), receiver_collection=self.receivers, blocker_collection=self.blockers)

    def apply_to_surface(self, obj: Object, kind: str = "Particles") -> None:
        self.apply(obj)
        if self.name:
            obj.name = f"{self.name} {kind}"
        for collection, includes in self.links:
            if obj not in collection.objects.values():
                collection.objects.link(obj)
            entry = collection.collection_objects[collection.objects.values().index(obj)]
            present(entry.light_linking).link_state = "INCLUDE" if includes else "EXCLUDE"


def _members(collection: Collection) -> Iterator[tuple[Object, bool]]:
    """With whether each is included. A child collection's state goes for all that is within it."""
    for obj, entry in zip(collection.objects, collection.collection_objects, strict=True):
        yield obj, present(entry.light_linking).link_state == "INCLUDE"
    for child, entry in zip(collection.children, collection.collection_children, strict=True):
        yield from ((obj, present(entry.light_linking).link_state == "INCLUDE") for obj in child.all_objects)


def _linking_collections() -> Iterator[Collection]:
    for obj in bpy.data.objects:
        linking = present(obj.light_linking)
        yield from filter(None, (linking.receiver_collection, linking.blocker_collection))


def _can_join(collection: Collection) -> bool:
    """An instance of the collection would show the particles a second time."""
    return is_editable(collection) and not collection.users_dupli_group


class Identities:
    """Finds those of one scene's emitters. They keep only what its renders can show, so that more can share."""

    def __init__(self, scene: Scene, method: Method, placements: Sequence[Placement]) -> None:
        self._is_cycles = method == "CYCLES"
        layers = [layer for layer in scene.view_layers if layer.use]
        self._is_named = any(each.use_pass_cryptomatte_object or each.use_pass_cryptomatte_asset for each in layers)
        self._is_crowd = len({each.emitter for each in placements}) > MOST_NAMED
        self._links: dict[Object, dict[Collection, bool]] = {}
        for collection in dict.fromkeys(_linking_collections()) if placements else ():
            for obj, includes in _members(collection):
                own = self._links.setdefault(obj, {})
                own[collection] = includes and own.get(collection, True)
        self.failures: dict[str, None] = {}

    def _links_of(self, placement: Placement) -> tuple[Link, ...]:
        found = {key: value for obj in placement.objects for key, value in self._links.get(obj, {}).items()}
        for collection in found:
            if not _can_join(collection):
                cause = (
                    f'The light linking of "{collection.name}" does not reach particles. '
                    "Use a collection of this file that no object instances"
                )
                self.failures[cause] = None
        return tuple(each for each in found.items() if _can_join(each[0]))

    def of(self, placement: Placement) -> Identity:
        """Where an emitter has no value of its own, it takes that of what instances it."""
        objects = (placement.emitter, *placement.objects[::-1])
        linking = [present(obj.light_linking) for obj in objects]
        has_index = self._is_cycles or any(
            layer.shading in ("MATERIAL", "OBJECT") for layer in layers_of(placement.tree)
        )
        return Identity(
            name=(placement.tree if self._is_crowd else placement.emitter).name if self._is_named else "",
            pass_index=next(filter(None, (obj.pass_index for obj in objects)), 0) if has_index else 0,
            light_group=next(filter(None, (obj.lightgroup for obj in objects)), "") if self._is_cycles else "",
            links=self._links_of(placement),
            receivers=next(filter(None, (each.receiver_collection for each in linking)), None),
            blockers=next(filter(None, (each.blocker_collection for each in linking)), None),
        )
