"""What some emitters can meet in a scene, and what must be read of each such object."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bpy.types import Collection, Object, Scene

from .. import state
from ..core.model.effect import Effect
from ..core.model.limits import MAX_BODIES, MAX_FIELDS
from ..properties import physics
from . import physical
from .collider_motion import BLOCK, Probe
from .collider_shapes import with_instancers
from .deformation import can_deform
from .placements import Chain
from .sampler import MAX_FRAMES

Probes = list[Probe]  # of one collider or field, outermost instance first


class Wants(NamedTuple):
    colliders: bool
    fields: bool
    collection: Collection | None
    only_still: bool = False

    @classmethod
    def of(cls, effect: Effect, collection: Collection | None, only_still: bool) -> "Wants | None":
        colliders, fields = _used_by(effect)
        return cls(colliders, fields, collection, only_still) if colliders or fields else None

    @property
    def key(self) -> tuple[object, ...]:
        """It holds no datablock, so it can outlast an edit."""
        return self.colliders, self.fields, self.collection and self.collection.session_uid, self.only_still


@state.cached(256)
def _used_by(effect: Effect) -> tuple[bool, bool]:
    layers = [each for _, line in effect.playing() if line[-1].space == "WORLD" for each in line]
    return any(each.use_collision for each in layers), any(each.use_force_fields for each in layers)


class Refusals(NamedTuple):
    colliders: str = ""
    fields: str = ""


@dataclass(frozen=True, eq=False)
class Survey:
    """It holds until the next edit."""

    colliders: list[Probes]
    fields: list[Probes]

    @classmethod
    def of(cls, scene: Scene, wants: Wants) -> "Survey":
        colliders = physical.colliders(scene, wants.collection) if wants.colliders else []
        fields = [each for each in physical.fields(scene) if not physics.why_not_felt(each[-1])] if wants.fields else []
        deforming = {obj for obj in {chain[-1] for chain in colliders} if can_deform(obj)}

        def of_collider(chain: Chain) -> Probes:
            own = [*(Probe(obj, "MATRIX") for obj in chain[:-1]), Probe(chain[-1], "COLLIDER")]
            return [*own, Probe(chain[-1], "VERTICES")] if chain[-1] in deforming else own

        of_fields = [[*(Probe(obj, "FIELD MATRIX") for obj in chain), Probe(chain[-1], "FIELD")] for chain in fields]
        found = cls(list(map(of_collider, colliders)), of_fields)
        if wants.only_still:
            return cls(*([it for it in each if found.changing.isdisjoint(it)] for each in (found.colliders, of_fields)))
        return found

    def __bool__(self) -> bool:
        return bool(self.colliders or self.fields)

    @cached_property
    def probes(self) -> Probes:
        return list(dict.fromkeys(each for own in (*self.colliders, *self.fields) for each in own))

    @cached_property
    def changing(self) -> set[Probe]:
        return {each for each in self.probes if not each.is_steady}

    def changing_among(self, probes: Sequence[Probes]) -> Probes:
        return list(dict.fromkeys(each for own in probes for each in own if each in self.changing))

    @cached_property
    def rigid(self) -> list[Object]:
        return list(dict.fromkeys(own[-1].obj for own in self.colliders if own[-1].reads == "COLLIDER"))

    @property
    def objects(self) -> list[Object]:
        return with_instancers([each.obj for each in self.probes])

    def signature(self) -> object:
        """Equal while the same objects stand in the same places with the same settings."""
        return [
            (each.key, each in self.changing or each.from_keys([]).tobytes(), physics.surface(each.obj))
            for each in self.probes
        ]

    def refusals(self, blocks: range) -> Refusals:
        """What can be told before anything is sampled."""
        frames, colliders, fields = len(blocks) * BLOCK, "", ""
        if frames > MAX_FRAMES:
            cause = f"{frames:,} frames of the scene's past; the limit is {MAX_FRAMES:,}"
            colliders, fields = (cause if self.changing_among(each) else "" for each in (self.colliders, self.fields))
        if (bodies := sum(not self.changing.isdisjoint(each) for each in self.colliders)) > MAX_BODIES:
            colliders = f"{bodies:,} moving colliders; the limit is {MAX_BODIES:,}"
        if len(self.fields) > MAX_FIELDS:
            fields = f"{len(self.fields):,} force fields; the limit is {MAX_FIELDS}"
        return Refusals(colliders, fields)
