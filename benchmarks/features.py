"""Each feature through each interface, on the tests' shots and random effects. Prints JSON, in milliseconds.

Usage: python features.py EMITTERS [FEATURE ...]
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from harness import Bench, api, installed, median, milliseconds

# isort: split
import gpu
import numpy as np
import object_shots
import replays
from bl_ext.user_default.emberline.render import pool
from cases import prepare
from random_effects import keyed_emitter, random_emitter
from support import STREAM, add_layer, configure, layer_of, layers_of


def lamps() -> Any:
    emitter = random_emitter(108, shading="LIT")
    add_layer(emitter, **STREAM | {"rate": 10}, orientation="LIGHT", life=1, speed=1, max_lights=2)
    return emitter


def triggers() -> Any:
    emitter = random_emitter(114, layers=2)
    for frame in range(1, 200, 5):
        api.trigger(emitter, frame)
    return emitter


FEATURES: dict[str, Callable[[], Any]] = {
    "None": partial(random_emitter, 102),
    "Triggers": triggers,
    "Motion and time scale": partial(random_emitter, 103),
    "Keys and a control": partial(keyed_emitter, 102),
    "Lamps and lit layers": lamps,
    "Moving colliders": partial(replays.shot, "moving"),
    "A deforming collider": partial(replays.shot, "deforming"),
    "Force fields": partial(replays.shot, "fields"),
    "A skinned source": partial(object_shots.shot, "skin"),
    "A moving target": partial(object_shots.shot, "missiles"),
}


def measured(build: Callable[[], Any], count: int) -> dict[str, float]:
    """The view is tiny, since this is a search for slow Python."""
    bench = Bench()
    bench.target, emitter = gpu.types.GPUOffScreen(64, 36), build()
    for each in layers_of(emitter):
        configure(each, loop=True)
    for number in range(1, count):
        bench.scene.collection.objects.link(copy := emitter.copy())
        copy.delta_location = (number % 10 / 10, number // 10 / 10, 0)
    layer, path = layer_of(emitter), installed.SCRATCH / "effect.js"

    def edit(step: int) -> None:
        layer.intensity = 1 + step / 100
        bench.draw()

    def set_up(frame: int) -> None:
        prepare(bench.scene, frame)
        pool.release()

    played = bench.python_times(bench.frame, range(20, 88))[4:]
    found = {"Played": float(np.mean(played)), "Its worst": max(played)}
    found["A jump"] = float(np.median(bench.python_times(bench.frame, (200, 45, 150))))
    found["A slider"] = float(np.median(bench.python_times(edit, range(5))))
    found["`api.particles`"] = median(partial(api.particles, emitter), range(60, 63))
    found["A render's set-up"] = median(set_up, range(60, 63))
    return found | {"Export to three.js": milliseconds(lambda: api.export_preset(emitter, path, "THREE"))}


if __name__ == "__main__":
    print(
        json.dumps({name: measured(FEATURES[name], int(sys.argv[1])) for name in sys.argv[2:] or FEATURES}), flush=True
    )
