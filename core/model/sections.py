"""How a layer's settings are grouped, in the sidebar and in the reference. It follows from their declarations."""

from dataclasses import dataclass

from .layer import Layer
from .settings import SectionToggle, declared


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
            sections.setdefault(setting.section, Section(setting.section.title()))
    return sections


SECTIONS = _sections()
