"""Runs in a real window: works on `production_shot.py` at two sizes, and prints the times as JSON, in milliseconds.

Each action is timed until the viewport shows its whole result.
"""

import json
import os
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path.insert(0, str(Path.cwd()))

FACTORS = (1, 10)
WARM_UP = range(1000, 1070, 5)  # on which every layer that plays later is compiled
PLAYED = range(1001, 1067)  # two rounds of the colliders' blocks
SCRUBBED = (400, 1500, 1490, 700, 1900)
FILE = str(Path("shot.blend").resolve())

Timing = Generator[float, None, dict[str, float]]

clock = time.perf_counter
drawn: list[float] = []  # when each draw of the viewport ended


def in_window() -> Any:
    window = bpy.context.window_manager.windows[0]
    area = next(each for each in window.screen.areas if each.type == "VIEW_3D")
    return bpy.context.temp_override(window=window, area=area)


def until_shown(action: Callable[[], object]) -> Generator[float, None, float]:
    from bl_ext.user_default.emberline.timeline import watch

    drawn.clear()
    started = clock()
    with in_window():
        action()
    watch.redraw_viewports()
    seen = 0
    while not drawn or seen < len(drawn):  # a draw that lacks something starts a timer, and that another draw
        seen = len(drawn)
        yield from (0.005,) * 3
    return 1000 * (drawn[-1] - started)


def median(actions: list[Callable[[], object]]) -> Generator[float, None, float]:
    times = []
    for action in actions:
        times.append((yield from until_shown(action)))
    return float(np.median(times))


def go_to(frame: int) -> None:
    bpy.context.scene.frame_current = frame


def mark(event: str, place: int | None = None) -> list[float]:
    """The times at which Blender calls a list of handlers, until the next file is opened."""
    times, handlers = [], getattr(bpy.app.handlers, event)
    handlers.insert(len(handlers) if place is None else place, lambda *_: times.append(clock()))
    return times


def playback() -> Timing:
    yield from until_shown(partial(go_to, PLAYED[0] - 1))
    before, after = mark("frame_change_pre", 0), mark("frame_change_post")
    with in_window():
        bpy.ops.screen.animation_play()
    while len(before) <= len(PLAYED):
        yield 0.02
    with in_window():
        bpy.ops.screen.animation_cancel(restore_frame=False)
    frames = 1000 * np.diff(before[: len(PLAYED) + 1])
    changes = 1000 * np.subtract(after[: len(PLAYED)], before[: len(PLAYED)])
    return {"median frame": np.median(frames), "worst frame": frames.max(), "frame change": changes.mean()}


def edits() -> Timing:
    def slide(step: int) -> None:
        bpy.data.node_groups["Fountain"].emberline.layers[0].size[1] *= 1 + step / 100

    found = {"scrub": (yield from median([partial(go_to, frame) for frame in SCRUBBED]))}
    found["slider"] = yield from median([partial(slide, step) for step in range(1, 6)])
    for step in range(4):
        yield from until_shown(lambda step=step: (slide(step), bpy.ops.ed.undo_push()))
    return found | {"undo": (yield from median([bpy.ops.ed.undo] * 3))}


def render() -> Timing:
    """Emberline sets up in `render_init` and `render_pre`. Its nodes are evaluated within Blender's part."""
    began, set_up, ended = mark("render_init", 0), mark("render_pre"), mark("render_complete")
    with in_window():
        bpy.ops.render.render("INVOKE_DEFAULT")
    while not ended or bpy.app.is_job_running("RENDER"):
        yield 0.05
    yield from until_shown(lambda: None)
    return {"F12 set-up": 1000 * (set_up[0] - began[0]), "F12 render": 1000 * (ended[0] - set_up[0])}


def session() -> Timing:
    found = {"first pictures": 0.0}
    for frame in WARM_UP:
        found["first pictures"] += yield from until_shown(partial(go_to, frame))
    found |= yield from playback()
    found |= yield from edits()
    for name in ("first save", "save"):
        found[name] = yield from until_shown(partial(bpy.ops.wm.save_as_mainfile, filepath=FILE))
    found["file"] = Path(FILE).stat().st_size / 2**20
    started = clock()
    bpy.ops.wm.open_mainfile(filepath=FILE, load_ui=False)
    yield from until_shown(lambda: None)
    found["open"] = 1000 * (drawn[-1] - started)
    return found | (yield from render())


def steps() -> Iterator[float]:
    bpy.ops.wm.read_homefile(use_empty=True)
    archive = str(Path("emberline.zip").resolve())
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    import production_shot
    from bl_ext.user_default.emberline.render import failures

    bpy.context.preferences.view.render_display_type = "NONE"
    bpy.context.preferences.system.viewport_aa = "OFF"  # which draws a paused view eight times
    bpy.types.SpaceView3D.draw_handler_add(lambda: drawn.append(clock()), (), "WINDOW", "POST_PIXEL")
    with in_window():
        production_shot.build()
    found = {}
    for factor in FACTORS:
        with in_window():
            production_shot.multiply(factor)
            count = len(production_shot.emitters())
        found[count] = yield from session()
        assert not failures.messages(), failures.messages()
    print(json.dumps(found), flush=True)


def advance(script: Iterator[float]) -> float:
    try:
        return next(script)
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    bpy.context.preferences.view.show_splash = False
    bpy.app.timers.register(partial(advance, steps()), first_interval=1, persistent=True)
