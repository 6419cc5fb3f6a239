"""The light of Blender's Sky Texture, from tables of Cycles 5.2 renders with the default air, dust and turbidity."""

import math

import numpy as np
from bpy.types import ShaderNodeTexSky

from ..core.history.track import Floats
from ..properties.stubs import as_floats

_ELEVATIONS = (-6, -3, 0, 3, 8, 15, 30, 55, 90)  # of the sun, in degrees

# fmt: off
# Over the whole sphere, without the sun's disc.
_MEAN_RADIANCE = {
    "SINGLE_SCATTERING": (
        (0.00189, 0.00164, 0.00155), (0.0347, 0.0321, 0.0348), (0.321, 0.249, 0.209), (1.09, 0.845, 0.592),
        (1.83, 1.65, 1.36), (2.08, 2.07, 2.01), (1.87, 2.11, 2.44), (1.54, 1.89, 2.47), (1.37, 1.75, 2.4)),
    "MULTIPLE_SCATTERING": (
        (0.00261, 0.00815, 0.029), (0.0402, 0.0429, 0.0947), (0.379, 0.3, 0.362), (1, 0.94, 0.963),
        (1.6, 1.9, 2.28), (1.87, 2.53, 3.46), (1.97, 2.97, 4.46), (2.07, 3.27, 5.17), (2.13, 3.41, 5.47)),
    "PREETHAM": (
        (0.533, 0.405, 0.109), (0.568, 0.442, 0.164), (0.597, 0.476, 0.228), (0.62, 0.507, 0.297),
        (0.645, 0.552, 0.418), (0.661, 0.599, 0.584), (0.643, 0.645, 0.832), (0.571, 0.617, 0.85),
        (0.597, 0.679, 0.997)),
    "HOSEK_WILKIE": (
        (0.0209, 0.0114, 0.00545), (0.0209, 0.0114, 0.00545), (0.0209, 0.0114, 0.00545), (0.0501, 0.0363, 0.0186),
        (0.0727, 0.07, 0.0495), (0.0846, 0.0987, 0.0896), (0.097, 0.131, 0.145), (0.112, 0.151, 0.185),
        (0.0831, 0.155, 0.219)),
}
_DISC_IRRADIANCE = (
    (0, 0, 0), (0, 0, 0), (3.58, 0.654, 0), (47.6, 20.1, 1.68), (96.2, 59.9, 22), (122, 88.4, 49.4), (140, 111, 79.3),
    (148, 123, 97), (151, 126, 103))
# fmt: on

_WITHOUT_A_DISC = ("PREETHAM", "HOSEK_WILKIE")


def toward_sun(node: ShaderNodeTexSky) -> Floats:
    if node.sky_type in _WITHOUT_A_DISC:
        direction = np.array(as_floats(node.sun_direction)[:])
        return direction / max(np.linalg.norm(direction), 1e-9)
    level, turn = math.cos(node.sun_elevation), node.sun_rotation
    return np.array((level * math.sin(turn), level * math.cos(turn), math.sin(node.sun_elevation)))


def _look_up(table: tuple[tuple[float, ...], ...], node: ShaderNodeTexSky) -> Floats:
    elevation = math.degrees(math.asin(np.clip(toward_sun(node)[2], -1, 1)))
    return np.array([np.interp(elevation, _ELEVATIONS, channel) for channel in zip(*table, strict=True)])


def mean_radiance(node: ShaderNodeTexSky) -> Floats:
    """Blender 4.5 calls single scattering Nishita."""
    return _look_up(_MEAN_RADIANCE.get(node.sky_type, _MEAN_RADIANCE["SINGLE_SCATTERING"]), node)


def sun_irradiance(node: ShaderNodeTexSky) -> Floats:
    has_disc = node.sun_disc and node.sky_type not in _WITHOUT_A_DISC
    return _look_up(_DISC_IRRADIANCE, node) * node.sun_intensity if has_disc else np.zeros(3)
