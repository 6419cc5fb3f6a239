"""The library in the Asset Browser.

Each asset is only an empty that names a preset, and it is given its effect as it is dropped into a scene. So the assets
never fall behind the presets, and a dropped effect is the same as one from the Add menu.
"""

import uuid
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np
from bpy.app.handlers import persistent
from bpy.types import BlendData, BlendImportContext, Object, UserAssetLibrary

from .. import api
from ..formats import files
from ..properties import handlers, library
from ..properties.assets import write_preview
from ..properties.stubs import full_context, present, temporary_data
from ..properties.typed import emitter_props
from .emitters import hold_fullest_moment, start_now

NAME = "Emberline"
_PRESET = "emberline_preset"  # on an asset: the name of its preset


def _folder() -> Path:
    return library.user_folder("assets")


def _catalog(path: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, path))


def _asset(data: BlendData, name: str, thumbnail: Path) -> Object:
    obj = data.objects.new(name, None)
    obj[_PRESET], obj.empty_display_type, obj.empty_display_size = name, "SINGLE_ARROW", 0.5
    obj.asset_mark()
    about = present(obj.asset_data)
    about.catalog_id = _catalog(f"{NAME}/{library.category(name)}")
    about.description = "A particle effect. Drag it into the scene"
    if thumbnail.is_file():
        image = data.images.load(str(thumbnail))
        image.scale(256, 256)
        image.pixels.foreach_get(pixels := np.empty(256 * 256 * 4, np.float32))  # pyright: ignore[reportAttributeAccessIssue]
        write_preview(obj, pixels.reshape(256, 256, 4))
    return obj


def write() -> None:
    """Brings the assets up to date with the presets."""
    presets, stamp = library.bundled() | library.users(), _folder() / "presets.txt"
    listing = "".join(f"{path.name} {path.stat().st_mtime_ns}\n" for path in presets.values()).encode(errors="replace")
    if stamp.is_file() and stamp.read_bytes() == listing:
        return
    _folder().mkdir(parents=True, exist_ok=True)
    with temporary_data() as data, handlers.muted():
        assets = {_asset(data, name, path.with_suffix(".png")) for name, path in presets.items()}
        data.libraries.write(str(_folder() / "presets.blend"), assets, compress=True)  # pyright: ignore[reportArgumentType]
    paths = (NAME, *(f"{NAME}/{each}" for each in (*library.CATEGORIES, library.SAVED)))
    catalogs = (f"{_catalog(each)}:{each}:{each.replace('/', '-')}\n" for each in paths)
    files.write({_folder() / "blender_assets.cats.txt": f"VERSION 1\n\n{''.join(catalogs)}".encode(), stamp: listing})


def _entries() -> list[UserAssetLibrary]:
    """Ours. Preferences that were copied from another version of Blender have that one's folder."""
    listed, ending = full_context().preferences.filepaths.asset_libraries, _folder().parts[-4:]
    return [each for each in listed if Path(each.path).parts[-4:] == ending]  # pyright: ignore[reportAttributeAccessIssue]


def update() -> None:
    """After the user's presets have changed."""
    if not _entries():
        return
    write()
    for window in full_context().window_manager.windows:
        for area in (each for each in window.screen.areas if each.ui_type == "ASSETS"):
            with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
                bpy.ops.asset.library_refresh()


def add() -> None:
    write()
    if not _entries():
        entry = full_context().preferences.filepaths.asset_libraries.new(name=NAME, directory=str(_folder()))
        present(entry).import_method = "APPEND"
    for entry in _entries():
        if entry.path != str(_folder()):  # pyright: ignore[reportAttributeAccessIssue]
            entry.path = str(_folder())  # pyright: ignore[reportAttributeAccessIssue]


def _add_if_possible() -> None:
    try:
        add()
    except OSError as error:
        print(f"Emberline: the Asset Browser will lack the presets: {error}")


@persistent
def _after_import(imported: BlendImportContext) -> None:
    for obj in (each.id for each in imported.import_items):
        if isinstance(obj, Object) and _PRESET in obj:
            obj = obj.make_local()  # a linked one could be given no effect
            obj.asset_clear()
            name = obj.pop(_PRESET)
            with suppress(api.PresetError):  # it has been deleted since the Asset Browser listed it
                emitter_props(obj).effect = api.load_effect(str(name))
                start_now(full_context().scene, obj)
                hold_fullest_moment(full_context().scene, obj)


_register, _unregister = handlers.factory({"blend_import_post": _after_import})


def register() -> None:
    _register()
    if not bpy.app.background:  # data cannot be made while Blender starts
        bpy.app.timers.register(_add_if_possible, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(_add_if_possible):
        bpy.app.timers.unregister(_add_if_possible)
    for entry in _entries():
        full_context().preferences.filepaths.asset_libraries.remove(entry)
    _unregister()
