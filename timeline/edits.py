"""What Blender has reported of one edit."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from bpy.types import ID, Action, Scene


class Edit(NamedTuple):
    names: set[str] | None  # of what it touched, if that is known
    is_vague: bool  # Blender lists no edit to a hidden object, so this one may be to any of them

    @classmethod
    def of(cls, edited: Sequence[ID] | None) -> "Edit":
        names = None if edited is None else {each.name for each in edited if not isinstance(each, Scene)}
        return cls(names, not names or any(isinstance(each, Scene | Action) for each in edited or ()))

    def touches(self, depends_on: Collection[str], is_hidden: bool) -> bool:
        return self.names is None or (self.is_vague and is_hidden) or not self.names.isdisjoint(depends_on)
