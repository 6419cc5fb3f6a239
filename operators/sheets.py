"""The sprite sheet dialog."""

from collections.abc import Generator
from itertools import groupby
from pathlib import Path

from bpy import props
from bpy.types import Context

from .. import api
from ..formats.sheets.options import COLOR, FILES, OPTIONS, PASSES, TIME, SheetOptions
from ..properties.generate import properties_of
from ..properties.stubs import FullContext, active_object, present
from .common import Stepped
from .files import Exporter


class EMBERLINE_OT_export_sheet(Exporter, Stepped):
    """Draw the active emitter's effect into a sprite sheet, for any engine"""

    bl_idname = "emberline.export_sheet"
    bl_label = "Export Sprite Sheet"

    __annotations__ = properties_of(SheetOptions) | {
        "filter_glob": props.StringProperty(default="*.png;*.exr", options={"HIDDEN"}),
        "suffix": props.EnumProperty(
            name="Format", items=((".png", "PNG", "Eight-bit sRGB"), (".exr", "OpenEXR", "Linear floats"))
        ),
    }

    @property
    def filename_ext(self) -> str:
        return self.properties.suffix

    def draw(self, context: Context) -> None:
        layout = present(self.layout)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self.properties, "suffix")
        for section, names in groupby(OPTIONS, lambda name: OPTIONS[name][0].section):
            header, body = layout.panel(f"emberline_sheet_{section}", default_closed=section in (COLOR, PASSES, FILES))
            header.label(text=section)
            if body and section == TIME:
                body.label(text="Set up to two. 0 is automatic", icon="INFO")
            for name in names:
                if body and OPTIONS[name][0].when(self.properties):
                    body.prop(self.properties, name)

    def steps(self, context: FullContext) -> Generator[float, None, None]:
        own = self.properties
        options = {name: getattr(own, name) for name in OPTIONS if own.is_property_set(name)}
        yield from api.sheet_steps(active_object(context), self.filepath, **options)
        self.report({"INFO"}, f"Saved {Path(self.filepath).name}")
