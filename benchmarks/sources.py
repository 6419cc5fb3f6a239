"""200,000 live particles from a walking, skinned figure of 100,000 vertices. Prints a line of JSON, in milliseconds.

Usage: python sources.py KIND, where KIND is ours, legacy or mesh. The last has no particles.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

from harness import Bench, api, installed, median, milliseconds

# isort: split
import bpy
import numpy as np
from bl_ext.user_default.emberline import state
from bl_ext.user_default.emberline.render import pool, staging
from bl_ext.user_default.emberline.timeline import simulation
from character import character, walk
from support import STREAM, configure, layer_of, make

KIND, LIVE, LIFE, WIDTH = sys.argv[1], 200_000, 48, 0.02

bench = Bench()
body, rig = character(0.005)
walk(rig, speed=0)


def played(frames: range) -> dict[str, float]:
    """Means, which include the frames that sample ahead."""

    def frame(number: int) -> None:
        bench.scene.frame_set(number)
        bench.draw() if KIND == "ours" else bench.viewport()

    times = [milliseconds(lambda each=each: frame(each)) for each in frames][1:]
    return {"frame": float(np.mean(times)), "worst": max(times)}


def legacy() -> dict[str, float]:
    body.modifiers.new("Particles", "PARTICLE_SYSTEM")
    own = body.particle_systems[0].settings
    own.count, own.lifetime, own.frame_start, own.frame_end = LIVE * 120 // LIFE, LIFE, 1, 120
    own.normal_factor, own.effector_weights.gravity = 1, 0
    own.render_type, own.instance_object, own.particle_size = "OBJECT", bench.facing_quad(WIDTH), 1
    for frame in range(1, 64):
        bench.scene.frame_set(frame)
    return played(range(64, 97))


def saved_megabytes() -> tuple[float, float]:
    """With the seconds that the save takes."""
    path = Path(installed.SCRATCH, "shot.blend")
    time = milliseconds(lambda: bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False))
    return path.stat().st_size / 1e6, time / 1000


def ours() -> dict[str, Any]:
    bare, _ = saved_megabytes()
    own = {"shape": "MESH", "shape_object": body, "use_in_place": True, "direction_mode": "NORMAL", "speed": 1}
    emitter = make(**STREAM | {"rate": LIVE * 24 / LIFE}, **own, life=LIFE / 24, size=WIDTH, appearance="DISC")
    found: dict[str, Any] = played(range(64, 97)) | {"vertices": len(body.data.vertices)}
    found["skinning"] = median(bench.scene.frame_set, range(100, 120))

    def jump(frame: int) -> float:
        state.reset(state.Until.UNDO)
        return milliseconds(lambda: bench.frame(frame))

    found["near"], found["far"] = np.median([(jump(200), jump(2000)) for _ in range(5)], axis=0)
    samplings, evaluate = [], simulation.evaluate
    simulation.evaluate = lambda *given: samplings.append(evaluate(*given))

    def edit(**settings: Any) -> None:
        configure(layer_of(emitter), **settings)
        bpy.context.view_layer.update()
        bench.draw()

    found["edit"] = median(lambda step: edit(speed=1 + step / 100), range(1, 6))
    found["rate_edit"] = median(lambda step: edit(rate=LIVE * 24 / LIFE * (0.5 + step % 2 * 0.5)), range(6))
    found["samplings"] = len(samplings)
    found["api"] = median(lambda frame: api.particles(emitter, frame), (200, 300, 400))
    found["staging"] = milliseconds(lambda: staging.Staging(bench.scene).stage(bench.scene, (200, 200)))
    pool.release()
    bench.scene.frame_set(1)
    size, found["save"] = saved_megabytes()
    edit(rate=500)
    return found | {"growth": size - bare, "light_growth": saved_megabytes()[0] - bare}


print(json.dumps({"ours": ours, "legacy": legacy, "mesh": lambda: played(range(64, 97))}[KIND]()), flush=True)
os._exit(0)
