"""Pictures as icons, for pickers."""

from pathlib import Path

import bpy
import bpy.utils.previews


class Icons:
    def __init__(self) -> None:
        self._previews: bpy.utils.previews.ImagePreviewCollection | None = None

    def clear(self) -> None:
        if self._previews is not None:
            bpy.utils.previews.remove(self._previews)
        self._previews = None

    def of(self, path: Path) -> int:
        """Zero, which is no icon, if there is no such file or no interface."""
        if bpy.app.background or not path.is_file():
            return 0
        if self._previews is None:
            self._previews = bpy.utils.previews.new()
        name = str(path)
        return (self._previews[name] if name in self._previews else self._previews.load(name, name, "IMAGE")).icon_id
