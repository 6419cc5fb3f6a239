"""Finds a new emitter a seed that no other in the file has."""

from dataclasses import dataclass, field

import bpy
from bpy.types import Context

from .. import state
from ..state import Until
from .typed import EmitterProps, emitter_props

_FEW_OBJECTS = 256  # which are searched for every new seed
_OBJECTS_PER_SEED = 8  # beyond those, so that a script adds any number of emitters in linear time


@dataclass
class _Search:
    taken: set[int] = field(default_factory=set)
    lowest: int = 0
    uses_left: int = 0


_search = state.record(Until.EDIT, _Search)


def free_seed() -> int:
    """The lowest. In a large file, it may pass over one that a script has only just given up."""
    if not _search.uses_left:
        objects = list(bpy.data.objects)
        stored = (emitter_props(obj) for obj in objects if obj.is_property_set("emberline"))
        _search.taken, _search.lowest = {each.seed for each in stored if each.identity}, 0
        _search.uses_left = 1 + max(len(objects) - _FEW_OBJECTS, 0) // _OBJECTS_PER_SEED
    _search.uses_left -= 1
    while _search.lowest in _search.taken:
        _search.lowest += 1
    return _search.lowest


def note_taken(emitter: EmitterProps, _context: Context) -> None:
    """The `update` callback of a seed."""
    _search.taken.add(emitter.seed)
