"""An effect's own controls: named values, set on each emitter, that scale or set its layers' settings."""

from dataclasses import dataclass
from typing import Literal, get_args

from .layer import Layer
from .limits import FAR, MAX_LINKS
from .settings import Choice, LayerSetting, ListSetting, Number, Text, Whole, declared

LinkMode = Literal["SCALE", "SET"]
Part = Literal["ALL", "FIRST", "SECOND", "THIRD"]
PARTS: tuple[Part, ...] = ("FIRST", "SECOND", "THIRD")

# The settings that a control can change.
CONTROLLED = {
    name: setting
    for name, (setting, _) in declared(Layer).items()
    if isinstance(setting, Number | Whole) and setting.is_keyable
}


@dataclass(frozen=True)
class Link:
    layer: int = LayerSetting("Layer", "The layer whose setting it changes")(-1)
    setting: str = Text("Setting", "The name of a number that can be keyed")("size")
    part: Part = Choice[Part]("Part", "Which of a setting's numbers it changes", (
        ("ALL", "All", "Every one"),
        ("FIRST", "X or Min", "The first"),
        ("SECOND", "Y or Max", "The second"),
        ("THIRD", "Z", "The third"),
    ))("ALL")  # fmt: skip
    mode: LinkMode = Choice[LinkMode]("Mode", "What the control does to the setting", (
        ("SCALE", "Scale", "Multiply it by 1 + (control - 1) \N{MULTIPLICATION SIGN} amount"),
        ("SET", "Set", "Replace it by control \N{MULTIPLICATION SIGN} amount"),
    ))("SCALE")  # fmt: skip
    amount: float = Number("Amount", "How strongly the setting follows the control", -FAR, FAR, (-2, 2))(1.0)


@dataclass(frozen=True)
class Control:
    name: str = Text("Name", "What the control is called on the emitter")("Control")
    default: float = Number("Default", "Its value on a new emitter", -FAR, FAR, (0, 2))(1.0)
    links: tuple[Link, ...] = ListSetting("Links", "The settings that it changes", Link, MAX_LINKS)(())


def link_fault(link: Link) -> tuple[str, str] | None:
    """The field that is not allowed, and why."""
    setting = CONTROLLED.get(link.setting)
    if setting is None:
        return "setting", f"{link.setting!r} is not a layer's number that can be keyed"
    if link.mode not in get_args(LinkMode):
        return "mode", f"{link.mode!r} is neither 'SCALE' nor 'SET'"
    if link.part not in get_args(Part):
        return "part", f"{link.part!r} is none of {', '.join(get_args(Part))}"
    count = len(setting.components) if isinstance(setting, Number) else 0
    if link.part != "ALL" and PARTS.index(link.part) >= count:
        return "part", f"{link.setting!r} has no {link.part.lower()} part"
    return None
