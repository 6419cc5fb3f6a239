"""Writes the generated pages: docs/settings.md and docs/preset.schema.json.

Usage: python tools/environments.py 5.2 tools/make_docs.py
"""

from collections.abc import Mapping

import installed

if __name__ == "__main__":
    installed.install()

from bl_ext.user_default.emberline.core.model import settings as kinds
from bl_ext.user_default.emberline.core.model.controls import Control, Link
from bl_ext.user_default.emberline.core.model.effect import Effect
from bl_ext.user_default.emberline.core.model.layer import Burst, Layer
from bl_ext.user_default.emberline.core.model.sections import SECTIONS, Section
from bl_ext.user_default.emberline.formats import files
from bl_ext.user_default.emberline.formats.native.schema import schema
from bl_ext.user_default.emberline.formats.sheets import SheetOptions

Declarations = Mapping[str, tuple[kinds.Setting, object]]

INTRODUCTION = """\
Each setting and each menu choice is listed by its label in Blender, and by the name that it has in Python and in a
preset. Angles are in radians there, and the panels show them in the scene's units. Each particle draws its own value
evenly from every Min and Max pair, in either order. The last column says how [keys](animation.md#keys-on-a-layer) are
read. `tools/make_docs.py` generates this page."""

_UNITS = {"SECONDS": " s", "METERS": " m", "SPEED": " m/s", "ACCELERATION": " m/s²", "RADIANS": " rad"}
_KINDS = {
    kinds.Toggle: "on or off",
    kinds.Text: "text",
    kinds.Palette: f"up to {kinds.MAX_COLORS} colors",
    kinds.CurveSetting: "a curve",
    kinds.RampSetting: "a color ramp",
    kinds.ImageSetting: "an image",
    kinds.ObjectSetting: "an object",
    kinds.CollectionSetting: "a collection",
    kinds.MaterialSetting: "a material",
    kinds.LayerSetting: "a layer",
}


def _choices(setting: kinds.Choice[str]) -> str:
    """Choices that share a description are listed together."""
    groups: dict[str, list[str]] = {}
    for key, label, about in setting.options:
        groups.setdefault(about, []).append(f"**{label}** `{key}`")
    return "<br>".join(f"{', '.join(names)}: {about[0].lower()}{about[1:]}" for about, names in groups.items())


def _values(setting: kinds.Setting) -> str:
    match setting:
        case kinds.Number():
            bounds = f"{setting.low:,.8g} to {setting.high:,.10g}{_UNITS.get(setting.unit, '')}"
            return f"{', '.join(setting.components)}: each {bounds}" if setting.components else bounds
        case kinds.Whole():
            return f"{setting.low:,} to {setting.high:,}"
        case kinds.Choice():
            return _choices(setting)
        case kinds.ListSetting():
            return f"a list of up to {setting.most}"
    return next(words for kind, words in _KINDS.items() if isinstance(setting, kind))


def _default(setting: kinds.Setting, default: object) -> str:
    match setting:
        case kinds.Number() | kinds.Whole():
            return ", ".join(f"{each:g}" for each in (default if isinstance(default, tuple) else [default]))
        case kinds.Choice():
            return next(label for key, label, _ in setting.options if key == default)
        case kinds.Toggle():
            return "on" if default else "off"
    return ""


def _keys(setting: kinds.Setting) -> str:
    if setting.is_keyable:
        return setting.keying or {"BIRTH": "At birth", "NOW": "Now", "FLIGHT": "Along the flight"}[setting.read]
    return f"No: key {setting.instead}" if setting.instead and not isinstance(setting, kinds.Toggle) else ""


def _table(settings: Declarations, section: Section | None = None, has_keys: bool = True) -> str:
    rows = ["| Label | Name | Meaning | Values | Default |", "|---|---|---|---|---|"]
    if has_keys:
        rows = [f"{rows[0]} Keys |", f"{rows[1]}---|"]
    for name, (setting, default) in settings.items():
        label = f"{section.label} (checkbox)" if section and name == section.toggle else setting.label
        row = f"| {label} | `{name}` | {setting.description} | {_values(setting)} | {_default(setting, default)} |"
        rows.append(f"{row} {_keys(setting)} |" if has_keys else row)
    return "\n".join(rows)


def reference() -> str:
    every, toggles = kinds.declared(Layer), {section.toggle for section in SECTIONS.values()}
    blocks = [
        "# Settings",
        INTRODUCTION,
        "## Effect",
        _table(kinds.declared(Effect), has_keys=False),
        "## Layer",
        _table({name: each for name, each in every.items() if not each[0].section and name not in toggles}),
    ]
    for key, section in SECTIONS.items():
        heading = f"#### {SECTIONS[section.parent].label} > " if section.parent else "### "
        own = {name: each for name, each in every.items() if each[0].section == key or name == section.toggle}
        blocks += [heading + section.label, _table(own, section)]
    blocks += ["## Extra burst", _table(kinds.declared(Burst))]
    for title, owner in (("Control", Control), ("Link", Link), ("Sprite sheet", SheetOptions)):
        blocks += [f"## {title}", _table(kinds.declared(owner), has_keys=False)]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    (installed.ROOT / "docs" / "settings.md").write_text(reference(), encoding="utf-8")
    (installed.ROOT / "docs" / "preset.schema.json").write_bytes(files.dump(schema()))
