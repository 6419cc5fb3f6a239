"""The light that an effect's Light layers cast on a floor that is not itself drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .. import state
from ..core.evaluation import particles
from ..core.evaluation.compiled import ANY_STYLE
from ..core.evaluation.lamp_table import ANY_LAMP
from ..core.expressions.expr import Expr, Kind, length, lift, smooth, variable, vector
from ..core.expressions.numpy_backend import evaluate
from ..core.history.track import Floats
from ..core.law import lighting
from ..properties.assets import Pixels
from ..timeline.playback import Playing
from .view import View

# Light has no end, and a picture has. A pool fades out by this many times its lamp's distance from the floor.
_REACH = 2


@state.cached(1)
def _radiance() -> Expr:
    """Of a white floor, under one lamp."""
    position, power, place = (variable(name, Kind.VECTOR) for name in ("position", "power", "place"))
    lamp = replace(ANY_LAMP, position=position, power=power, radius=variable("radius"), soft_falloff=lift(1))
    matte = replace(ANY_STYLE, diffuse=lift(1), translucent=lift(0))
    fade = smooth((1 - length((place - position) * vector(1, 1, 0)) / variable("reach")) * 1.5)
    return lighting.scattered(matte, lamp, lighting.from_point(lamp, place), vector(0, 0, 1)) * fade


@dataclass(frozen=True)
class Floor:
    height: float
    albedo: float

    def _lamps(self, playing: Sequence[Playing], view: View) -> list[dict[str, Floats]]:
        layers = ((it, each.query) for each in playing for it in each.drawables if it.is_light)
        return [
            {
                "position": position,
                "power": power,
                "radius": radius,
                "reach": _REACH * np.hypot(position[2] - self.height, radius),
            }
            for drawable, query in layers
            for position, power, radius in zip(*particles.brightest_lamps(drawable, query, view.inputs)[0], strict=True)
            if position[2] > self.height
        ]

    def corners(self, playing: Sequence[Playing], view: View, share: float) -> Floats:
        """Of a square over so much of the width of each pool of light, in the world."""
        square = np.array([(-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)]) * share
        pools = [(*each["position"][:2], self.height) + square * each["reach"] for each in self._lamps(playing, view)]
        return np.reshape(pools, (-1, 3))

    def _places(self, view: View) -> tuple[NDArray[np.bool_], Floats]:
        """Whether each pixel sees the floor from above, and where those that do see it."""
        x, y = ((np.arange(side) + 0.5) / side * 2 - 1 for side in (view.width, view.height))
        to_world = np.linalg.inv(view.to_clip).T
        middle = x[None, :, None] * to_world[0] - y[:, None, None] * to_world[1] + to_world[3]
        near, far = (each[..., :3] / each[..., 3:] for each in (middle - to_world[2], middle))
        way = far - near
        sees = (way[..., 2] < -1e-4 * np.linalg.norm(way, axis=2)) & (
            (near[..., 2] > self.height) | ~view.is_perspective
        )
        near, way = near[sees], way[sees]
        return sees, near + way * ((self.height - near[:, 2:]) / way[:, 2:])

    def add_behind(self, light: Pixels, playing: Sequence[Playing], view: View) -> None:
        """In place, to premultiplied pixels with the top row first."""
        if not (lamps := self._lamps(playing, view)):
            return
        sees, places = self._places(view)
        glow = np.zeros(places.shape, np.float32)
        for lamp in lamps:
            is_near = (np.abs(places[:, :2] - lamp["position"][:2]) < lamp["reach"]).all(axis=1)
            given = lamp | {"place": places[is_near]}
            glow[is_near] += evaluate([_radiance()], lambda each, given=given: given[each.name])[0].T
        light[sees, :3] += glow * self.albedo * (1 - light[sees, 3:])
