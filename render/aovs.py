"""The shader AOVs that particles' materials write. A view layer gets a pass for each that it lists."""

from typing import Literal

from bpy.types import ViewLayer

AGE, COVERAGE, EMISSION = "Emberline Age", "Emberline Coverage", "Emberline Emission"
# EEVEE 5.2 loses a value that is listed before a colour.
TYPES: dict[str, Literal["VALUE", "COLOR"]] = {EMISSION: "COLOR", AGE: "VALUE", COVERAGE: "VALUE"}


def are_wanted(layer: ViewLayer) -> bool:
    return any(each.name in TYPES for each in layer.aovs)


def missing(layer: ViewLayer) -> list[str]:
    return [name for name in TYPES if name not in layer.aovs]


def add(layer: ViewLayer) -> None:
    for name in missing(layer):
        aov = layer.aovs.add()
        aov.name, aov.type = name, TYPES[name]
