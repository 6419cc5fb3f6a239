"""Records all that frames ask of the GPU, with their pictures, for `play.py` and `translate.py`.

Usage: python tools/environments.py 5.2 benchmarks/frames/record.py FILE [CASE...]

A case may be a pattern, such as 'preset-*'. With none, those of `USUAL` are recorded.
"""

import os
import shutil
import sys
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[2] / folder) for folder in ("benchmarks", "tools")]

import installed

# isort: split
import recorder

recorder.install()

from harness import api

# isort: split
import addon_utils
import bpy
import gpu
import pictures
import recording
from recording import Case
from shots import SHOTS, Shot
from support import reset

USUAL = ("fountain-*", "mixed", "preset-*", "collider-*", "hail-*-3", "source-*", "rocks", "tools-*")


def draw(shot: Shot, frame: float) -> list[recorder.Call]:
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    gpu.state.active_framebuffer_get().clear(color=shot.background, depth=shot.depth)
    api.draw(bpy.context.scene, shot.view, shot.projection)
    return recorder.take()


def record(name: str) -> Case:
    addon_utils.disable(installed.MODULE)  # which drops all that it keeps on the GPU
    addon_utils.enable(installed.MODULE)
    reset()
    recorder.restart()
    shot = SHOTS[name]()
    with gpu.types.GPUOffScreen(*shot.size, format=shot.format).bind():
        frames = [draw(shot, shot.frame + step) for step in (0, -1, 0)]
        return Case(frames, recording.eight_bit(pictures.read_pixels(*shot.size)))


if __name__ == "__main__":
    cases = {}
    for each in recording.chosen(SHOTS, sys.argv[2:] or USUAL):
        print(each, flush=True)
        cases[each] = record(each)
    recording.save(cases, Path(sys.argv[1]))
    shutil.rmtree(installed.SCRATCH, ignore_errors=True)
    os._exit(0)  # the 4.5 wheel would hang
