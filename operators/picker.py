"""The presets as an enum with thumbnails, for the Add menu and the sidebar's picker."""

import zlib
from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews
from bpy import props

from ..properties import library
from ..properties.library import BLANK

_previews: list[Any] = []
_listed: list[int] = []
# Blender keeps no copy of the strings that an items callback returns.
_items: list[tuple[str, str, str, Any, int]] = []


def _thumbnail(path: Path) -> Any:
    if bpy.app.background or not path.is_file():
        return "PARTICLES"
    _previews[:] = _previews or [bpy.utils.previews.new()]
    return (_previews[0].get(str(path)) or _previews[0].load(str(path), str(path), "IMAGE")).icon_id


def items(_self: Any, _context: Any) -> list[tuple[str, str, str, Any, int]]:
    if _listed != (stamp := [library.users_changed()]):
        refresh()
        _listed[:] = stamp
        for number, (name, path) in enumerate(library.bundled().items()):
            _items.append((name, name, "A bundled preset", _thumbnail(path.with_suffix(".png")), number))
        for name, path in library.users().items():
            number = 1000 + zlib.crc32(name.encode(errors="replace")) % 2**23  # the same when others come and go
            _items.append((name, name, "A preset that you saved", _thumbnail(path.with_suffix(".png")), number))
        _items.append((BLANK, BLANK, "A new effect with one plain layer", "FILE_BLANK", 999))
    return _items


def refresh() -> None:
    _items.clear()
    _listed.clear()
    while _previews:
        bpy.utils.previews.remove(_previews.pop())


def preset_property() -> Any:
    return props.EnumProperty(name="Preset", description="The effect to start from", items=items)


def register() -> None:
    bpy.types.WindowManager.emberline_preset = preset_property()  # pyright: ignore[reportAttributeAccessIssue]


def unregister() -> None:
    del bpy.types.WindowManager.emberline_preset  # pyright: ignore[reportAttributeAccessIssue]
    refresh()
