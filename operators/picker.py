"""The presets as an enum with thumbnails, for the Add menu and the sidebar's picker."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path

import bpy
import bpy.utils.previews
from bpy import props
from bpy.types import Context

from .. import state
from ..properties import library
from ..properties.library import BLANK
from ..state import Until

PROPERTY = "emberline_preset"  # of the window manager

Item = tuple[str, str, str, str | int, int]  # identifier, label, description, icon and number


@dataclass
class _Listing:
    items: list[Item] = field(default_factory=list)  # Blender makes no copy of the strings that a callback returns
    stamp: int | None = None  # `library.users_changed` when they were listed
    previews: bpy.utils.previews.ImagePreviewCollection | None = None

    def clear(self) -> None:
        if self.previews is not None:
            bpy.utils.previews.remove(self.previews)
        self.items, self.stamp, self.previews = [], None, None

    def add(self, name: str, description: str, preset: Path, number: int) -> None:
        self.items.append((name, name, description, self._icon(preset.with_suffix(".png")), number))

    def _icon(self, path: Path) -> str | int:
        if bpy.app.background or not path.is_file():
            return "PARTICLES"
        if self.previews is None:
            self.previews = bpy.utils.previews.new()
        return self.previews.load(str(path), str(path), "IMAGE").icon_id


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
    setattr(context.window_manager, PROPERTY, name)


def register() -> None:
    setattr(bpy.types.WindowManager, PROPERTY, preset_property())


def unregister() -> None:
    delattr(bpy.types.WindowManager, PROPERTY)
