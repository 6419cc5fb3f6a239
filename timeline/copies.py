"""Gives a duplicated emitter, or a duplicated instance of one, a pattern of its own."""

import uuid

import bpy

from ..properties.seeds import free_seed
from ..properties.typed import emitter_props
from . import render_job
from .placements import chains, instancer_seed


def reseed_copies() -> None:
    """Blender has no hook for duplication, but a copy has its original's `identity` and a later `session_uid`."""
    if render_job.is_reading():
        return
    players = {chain[0] for chain in chains(bpy.data.objects) if chain[0].library is None}
    seen = set()
    for obj in sorted(players, key=lambda obj: obj.session_uid):
        own = emitter_props(obj)
        if own.identity in seen:
            own.seed, own.identity = free_seed(), uuid.uuid4().hex
        elif not own.identity:
            # An instancer's pattern comes from its name until now; storing it lets the instancer be renamed.
            own.seed, own.identity = instancer_seed(obj) if own.effect is None else own.seed, uuid.uuid4().hex
        seen.add(own.identity)
