"""How a layer's settings are grouped, in the sidebar and in the reference. It follows from their declarations."""

from dataclasses import dataclass

from .layer import Layer
from .settings import SectionToggle, declared

_WITHIN = {"impact": "motion"}  # those that have no checkbox, and are no main section


@dataclass(frozen=True)
class Section:
    label: str
    toggle: str = ""  # the setting that is the checkbox in its header
    parent: str = ""


def _sections() -> dict[str, Section]:
    sections: dict[str, Section] = {}
    for name, (setting, _) in declared(Layer).items():
        if isinstance(setting, SectionToggle):
            sections[setting.opens] = Section(setting.title or setting.label, name, setting.within)
        elif setting.section:
            sections.setdefault(setting.section, Section(setting.section.title(), "", _WITHIN.get(setting.section, "")))
    return sections


SECTIONS = _sections()
MAIN = {key: each for key, each in SECTIONS.items() if not each.parent}


def settings_within(main: str) -> list[str]:
    """Those of a main section and of the ones in it."""
    keys = {main, *(key for key, each in SECTIONS.items() if each.parent == main)}
    toggles = [SECTIONS[key].toggle for key in keys if SECTIONS[key].toggle]
    return [name for name, (setting, _) in declared(Layer).items() if setting.section in keys or name in toggles]
