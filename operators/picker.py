"""The presets as an enum with thumbnails, for the Add menu and the sidebar's picker."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path

import bpy
from bpy import props
from bpy.types import Context

from .. import state
from ..properties import library, window_manager
from ..properties.library import BLANK
from ..state import Until
from .icons import Icons

# Of the window manager.
PROPERTY, CATEGORY, SEARCH = "emberline_preset", "emberline_category", "emberline_search"
_ALL = "All"

Item = tuple[str, str, str, str | int, int]  # identifier, label, description, icon and number


@dataclass
class _Listing:
    items: list[Item] = field(default_factory=list)  # Blender makes no copy of the strings that a callback returns
    stamp: int | None = None  # `library.users_changed` when they were listed
    icons: Icons = field(default_factory=Icons)

    def clear(self) -> None:
        self.icons.clear()
        self.items, self.stamp = [], None

    def add(self, name: str, description: str, preset: Path, number: int) -> None:
        self.items.append((name, name, description, self.icons.of(preset.with_suffix(".png")) or "PARTICLES", number))


_listing = state.container(Until.DISABLE, _Listing())


def items(_owner: bpy.types.bpy_struct, _context: Context | None) -> list[Item]:
    if _listing.stamp != (stamp := library.users_changed()):
        _listing.clear()
        _listing.stamp = stamp
        for number, (name, path) in enumerate(library.bundled().items()):
            _listing.add(name, "A bundled preset", path, number)
        for name, path in library.users().items():
            number = 1000 + zlib.crc32(name.encode(errors="replace")) % 2**23  # the same when others come and go
            _listing.add(name, "A preset that you saved", path, number)
        _listing.items.append((BLANK, BLANK, "A new effect with one plain layer", "FILE_BLANK", 999))
    return _listing.items


def preset_property() -> object:
    return props.EnumProperty(name="Preset", description="The effect to start from", items=items)  # pyright: ignore[reportArgumentType]


def picked(context: Context) -> str:
    return getattr(context.window_manager, PROPERTY)


def pick(context: Context, name: str) -> None:
    setattr(context.window_manager, CATEGORY, _ALL)
    setattr(context.window_manager, SEARCH, "")
    setattr(context.window_manager, PROPERTY, name)


def _matches(manager: bpy.types.bpy_struct, context: Context | None) -> list[Item]:
    """Blank matches anything."""
    category, words = getattr(manager, CATEGORY), getattr(manager, SEARCH).casefold().split()

    def is_match(name: str) -> bool:
        own = library.category(name)
        return category in (_ALL, own) and all(word in f"{name} {own}".casefold() for word in words)

    return [item for item in items(manager, context) if item[0] == BLANK or is_match(item[0])]


def _pick_first(manager: bpy.types.bpy_struct, context: Context) -> None:
    setattr(manager, PROPERTY, _matches(manager, context)[0][0])


_PROPERTIES = {
    PROPERTY: props.EnumProperty(name="Preset", description="The effect to start from", items=_matches),  # pyright: ignore[reportArgumentType]
    CATEGORY: props.EnumProperty(
        name="Category",
        description="The kind of presets to list",
        items=[(name, name, "") for name in (_ALL, *library.CATEGORIES, library.SAVED)],
        update=_pick_first,
    ),
    SEARCH: props.StringProperty(
        name="Search",
        description="Words in a preset's name or category",
        options={"TEXTEDIT_UPDATE"},
        update=_pick_first,
    ),
}
register, unregister = window_manager.factory(_PROPERTIES)
