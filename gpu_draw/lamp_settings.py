"""Reads one of Blender's lights as a lamp of the lighting law."""

import math
from typing import cast

import numpy as np
from bpy.types import AreaLight, Object, PointLight, SpotLight, SunLight

from ..core.evaluation import lamp_table
from ..core.history.track import Floats
from . import world_light

_AnyLight = AreaLight | PointLight | SpotLight | SunLight

_SQUARE_OF_A_DISC = math.sqrt(math.pi) / 2  # the side that gives the area of a disc of unit diameter


def _power(obj: Object, light: _AnyLight, area: float, is_cycles: bool) -> Floats:
    """Each engine has its own way to keep a lamp off diffuse surfaces, and only Cycles runs a lamp's nodes."""
    factor = light.energy * 2**light.exposure * (1 if light.normalize else area)
    power = np.array(light.color[:]) * factor
    if light.use_temperature:
        power *= light.temperature_color[:]
    return power * (world_light.of_lamp(light) * obj.visible_diffuse if is_cycles else light.diffuse_factor)


def row(obj: Object, matrix: Floats, is_cycles: bool) -> Floats:
    """A table of one lamp, from an evaluated object. A round area lamp becomes the rectangle of the same area."""
    light = cast(_AnyLight, obj.data)
    scale = np.maximum(np.linalg.norm(matrix[:3, :3], axis=0), 1e-12)
    x, y, z = (matrix[:3, :3] / scale).T
    position = matrix[:3, 3]
    if isinstance(light, SunLight):
        cone = light.angle / 2
        power = _power(obj, light, math.pi * math.sin(cone) ** 2 or 1, is_cycles)
        return lamp_table.rows(1, "SUN", power=power, direction=-z, cone=cone)
    if isinstance(light, AreaLight):
        sides = np.array((light.size, light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size))
        sides *= scale[:2] * (_SQUARE_OF_A_DISC if light.shape in ("DISK", "ELLIPSE") else 1)
        power, half = _power(obj, light, sides.prod(), is_cycles), np.maximum(sides / 2, 1e-4)
        cone = max(light.spread / 2, 1e-3) if is_cycles else math.pi / 2
        axes = {"direction": -z, "x_axis": x * half[0], "y_axis": y * half[1]}
        return lamp_table.rows(1, "AREA", position=position, power=power, cone=cone, **axes)
    radius = light.shadow_soft_size
    power = _power(obj, light, 4 * math.pi * radius**2 or 4, is_cycles)
    point = {"position": position, "power": power, "radius": radius, "soft_falloff": light.use_soft_falloff}
    if isinstance(light, SpotLight):
        axes = {"direction": -z, "x_axis": x * (scale[2] / scale[0]), "y_axis": y * (scale[2] / scale[1])}
        return lamp_table.rows(1, "SPOT", cone=light.spot_size / 2, blend=light.spot_blend, **point, **axes)
    return lamp_table.rows(1, "POINT", **point)
