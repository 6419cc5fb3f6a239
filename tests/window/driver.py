"""Runs inside a real Blender window: installs the zip, then steps through one scenario, named as `module.function`.

A scenario is a generator. Blender handles events and redraws at each `yield`.
"""

import importlib
import os
import sys
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.preferences.inputs.use_mouse_continuous = False
bpy.context.preferences.view.show_tooltips = False


def steps():
    archive = str(Path("emberline.zip").resolve())
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    import ui

    module, scenario = sys.argv[-1].split(".")
    yield from ui.start()
    yield from getattr(importlib.import_module(module), scenario)()
    print("SCENARIO PASSED")


script = steps()


def advance():
    try:
        return next(script) or 0.05
    except StopIteration:
        code = 0
    except Exception:
        traceback.print_exc()
        importlib.import_module("ui").screen(f"failed_{sys.argv[-1]}")
        code = 1
    sys.stdout.flush()
    os._exit(code)


bpy.app.timers.register(advance, first_interval=0.5, persistent=True)
