"""What `record.py` can record. Each function builds its scene in an empty file."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import bpy
import charts
import installed
import numpy as np
import object_examples
import object_shots
import pictures
import random_effects
import replays
import test_pixel_tools as tools
from harness import SIZE, Bench, api, fountain
from library import catalog
from mathutils import Matrix, Vector
from scenery import dropped, field, head, plane
from support import FRONT, STREAM, add_layer, at_seconds, configure, image, layer_of, make


class Shot(NamedTuple):
    frame: float
    view: Matrix = pictures.look_at((3, -10, 4), (0, 0, 1))
    projection: Matrix = pictures.perspective()
    size: tuple[int, int] = (192, 192)
    background: tuple[float, ...] = (0, 0, 0, 1)
    depth: float = 1  # of a wall that faces the view
    format: str = "RGBA16F"


def _fountain(live: int, **settings: object) -> Shot:
    """As `Bench` draws it."""
    bench = Bench()
    configure(layer_of(fountain(live)), **settings)
    return Shot(101, *bench.view, SIZE, format="RGBA8")


def _preset(name: str, is_in_weather: bool = False) -> Shot:
    frame, height, view, rise = catalog.SHOTS[name]
    api.add_emitter(name)
    pictures.add_lights("NIGHT")
    bpy.context.scene.view_settings.view_transform = "AgX"
    if is_in_weather:
        plane(rotation=(0, 0.1, 0), location=(0, 0, -0.3))
        field("WIND", rotation=(0, 1.5, 0))
    eye = Vector((0, -1.5, rise)).normalized() * (1.54 * view)
    matrix = pictures.look_at((0, eye.y, height + eye.z), (0, 0, height))
    return Shot(frame, matrix, pictures.perspective(36), background=(0.006, 0.007, 0.014, 1))


def _built(build: Callable[[], object], frame: float) -> Shot:
    build()
    return Shot(frame)


def _hail(live: int, levels: int) -> Shot:
    plane(20)
    head(levels)
    bouncing = {"life": 2, "volume": (4, 4, 0), "size": 0.02, "restitution": 0.4, "friction": 0.6}
    dropped((0, 0, 5), **STREAM | {"rate": live / 2}, **bouncing)
    return Shot(240)


def _mixed() -> Shot:
    """Sorted sprites, some lit and some with an image, that cut softly through a wall. Solid meshes hide some."""
    cloud = STREAM | {"life": 2, "volume": (4, 4, 3), "blend": "NORMAL", "sort": True, "use_soft": True}
    colors = {"colors": [(1, 0.2, 0.1), (0.1, 0.4, 1), (0.9, 0.9, 0.2)], "soft_distance": 1.5}
    emitter = make((0, 0, 1), **cloud | colors | {"rate": 30}, shading="LIT")
    blocks = np.random.default_rng(1).random((8, 8, 4)).repeat(16, axis=0).repeat(16, axis=1)
    add_layer(emitter, **cloud | {"rate": 20}, appearance="TEXTURE", texture=image(blocks), size=(0.3, 1.5), seed=2)
    bpy.ops.mesh.primitive_cube_add()
    add_layer(emitter, count=6, volume=(4, 4, 3), orientation="MESH", mesh=bpy.context.object, blend="NORMAL")
    pictures.add_lights("STUDIO")
    bpy.context.scene.view_settings.view_transform = "AgX"
    wall = pictures.perspective() @ Vector((0, 0, -11.5, 1))
    return Shot(60, depth=(wall.z / wall.w + 1) / 2, background=(0.1, 0.1, 0.1, 1))


def _chart(swatches: Callable[[], dict[str, charts.Swatch]], renderer: str) -> Shot:
    charts.check(swatches(), renderer)
    return Shot(at_seconds(1), FRONT, pictures.orthographic(6))


def _sheet() -> Shot:
    """Its first frame has the shaders of a sprite sheet's passes."""
    passes = dict.fromkeys(("emission", "normal", "motion"), True)
    api.export_sheet(api.add_emitter("Debris"), installed.SCRATCH / "sheet.png", size=16, frames=2, **passes)
    return Shot(12)


_SHOTS: dict[str, Callable[[], Shot]] = {
    **{f"fountain {live}": partial(_fountain, live) for live in (10_000, 200_000, 1_000_000)},
    "fountain trail": partial(_fountain, 200_000, use_trail=True, trail_segments=8),
    "mixed": _mixed,
    "sheet": _sheet,
    **{f"preset {name}": partial(_preset, name) for name in catalog.SHOTS},
    **{f"weather {name}": partial(_preset, name, is_in_weather=True) for name in catalog.SHOTS},
    **{f"collider {name}": partial(_built, partial(replays.shot, name), replays.FRAME) for name in replays.SHOTS},
    **{f"hail {live} {levels}": partial(_hail, live, levels) for live in (50_000, 500_000) for levels in (3, 5)},
    **{
        f"source {name}": partial(_built, partial(object_shots.shot, name), object_shots.FRAME)
        for name in object_shots.SHOTS
    },
    **{
        f"tools {each.__name__} {renderer}": partial(_chart, each, renderer)
        for each in (tools.colors, tools.alphas, tools.mappings, tools.meshes)
        for renderer in ("viewport", "sorted viewport")
    },
    "rocks": partial(_built, object_examples.rock_explosion, 40),
    **{f"feature {name}": partial(_built, partial(random_effects.case, name), 30) for name in random_effects.CASES},
}
SHOTS = {"-".join(name.lower().replace("_", " ").split()): build for name, build in _SHOTS.items()}
