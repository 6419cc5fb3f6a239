"""The shader AOVs that particles' materials write. A view layer gets a pass for each that it lists."""

from typing import Literal

from bpy.types import ViewLayer

AGE, COVERAGE, EMISSION = "Emberline Age", "Emberline Coverage", "Emberline Emission"
TYPES: dict[str, Literal["VALUE", "COLOR"]] = {EMISSION: "COLOR", AGE: "VALUE", COVERAGE: "VALUE"}
FOR_FILM = "emberline_film_passes"  # on a view layer: which passes `film` has added


def are_wanted(layer: ViewLayer) -> bool:
    """By the user."""
    is_added = FOR_FILM in layer and layer[FOR_FILM]["aov"]
    return any(each.name in TYPES and not (is_added and each.name == EMISSION) for each in layer.aovs)


def can_add_color(layer: ViewLayer) -> bool:
    """EEVEE 5.2 loses a value that is listed before a colour."""
    return all(each.type == "COLOR" for each in layer.aovs)


def missing(layer: ViewLayer) -> list[str]:
    return [name for name in TYPES if name not in layer.aovs]


def add(layer: ViewLayer) -> None:
    for name in missing(layer):
        aov = layer.aovs.add()
        aov.name, aov.type = name, TYPES[name]
