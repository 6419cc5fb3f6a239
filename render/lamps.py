"""Real lamps for the particles of Light layers.

EEVEE gives an instanced lamp no colour or power of its own. So each lamp is an object, whose drivers read it from the
mesh that a render object's nodes make. The drivers need no Python.
"""

import math
from collections.abc import Sequence
from typing import cast

from bpy.types import ID, Object, PointLight

from ..core.model.limits import MAX_LAMPS
from ..properties import detached
from ..properties.stubs import add_driver, present
from .lamp_nodes import ROWS
from .method import Method
from .render_objects import Scheduled
from .visibility import set_changed


def by_shadows(members: Sequence[Scheduled]) -> dict[bool, list[Scheduled]]:
    """The Light layers among them, by whether their lamps cast shadows."""
    found: dict[bool, list[Scheduled]] = {}
    for each in members:
        if each.drawable.is_light:
            found.setdefault(each.drawable.layer.use_light_shadow, []).append(each)
    return found


def wanted(members: Sequence[Scheduled]) -> int:
    """How many lamps these Light layers can have alive at once."""
    most = (each.drawable.layer.max_lights * len(each.playing.placements) for each in members)
    return sum(min(limit, math.ceil(each.peak) + bool(each.peak)) for each, limit in zip(members, most, strict=True))


def shared_out(wishes: Sequence[int]) -> list[int]:
    """Within the scene's budget. Small wishes are met in full, and large ones cut evenly."""
    given, left = [0] * len(wishes), MAX_LAMPS
    for served, index in enumerate(sorted(range(len(wishes)), key=wishes.__getitem__)):
        given[index] = min(wishes[index], math.ceil(left / (len(wishes) - served)))
        left -= given[index]
    return given


def _drive(owner: ID, path: str, index: int, source: Object, vertex: int, axis: int) -> None:
    driver = present(add_driver(owner, path, index).driver)
    # Only an object's dimensions make a driver wait for its modifiers.
    for name, read in {"value": f"data.vertices[{vertex}].co[{axis}]", "wait": "dimensions[0]"}.items():
        variable = driver.variables.new()
        target = variable.targets[0]
        variable.name, target.id, target.data_path, target.use_fallback_value = name, source, read, True
    driver.expression = "value"


@detached.editing_drivers()
def connect(lamp: Object, source: Object, number: int, casts_shadows: bool, method: Method) -> None:
    """Makes it one of the lamps in the mesh of `source`, whose ray visibility it takes."""
    light, first = cast(PointLight, lamp.data), number * ROWS
    for axis in range(3):
        _drive(lamp, "location", axis, source, first, axis)
        _drive(light, "color", axis, source, first + 1, axis)
    _drive(light, "energy", -1, source, first + 2, 0)
    _drive(light, "shadow_soft_size", -1, source, first + 2, 1)
    # Cycles' reflections and glass show the sprites themselves. In EEVEE the lamp's highlight stands in for them.
    set_changed(
        lamp,
        visible_camera=False,
        visible_diffuse=source.visible_diffuse,
        visible_glossy=source.visible_glossy and method != "CYCLES",
        visible_transmission=False,
        visible_volume_scatter=source.visible_volume_scatter,
        is_shadow_catcher=False,
    )
    set_changed(
        light,
        use_shadow=casts_shadows,
        diffuse_factor=float(source.visible_diffuse),
        specular_factor=float(source.visible_glossy),
        transmission_factor=0.0,
        volume_factor=float(source.visible_volume_scatter),
    )
