"""Builds the zip and installs it into the `bpy` wheel, away from the user's own preferences.

Import this before `bpy`. Run as a script, it only builds `build/emberline.zip`.
"""

import atexit
import importlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType

from download_wheels import download_wheels
from environments import ROOT

MODULE = "bl_ext.user_default.emberline"

SCRATCH = Path(tempfile.mkdtemp(prefix="emberline-"))
os.environ["BLENDER_USER_RESOURCES"] = str(SCRATCH)
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)

import bpy


def extension_command(*arguments: object) -> None:
    tool = Path(bpy.utils.system_resource("SCRIPTS")) / "addons_core/bl_pkg/cli/blender_ext.py"
    result = subprocess.run([sys.executable, tool, *map(str, arguments)], capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stdout + result.stderr)


def build(target: Path) -> Path:
    target.parent.mkdir(exist_ok=True)
    download_wheels()
    extension_command("build", "--source-dir", ROOT, "--output-filepath", target)
    return target


def install() -> ModuleType:
    """Returns the installed extension's `api`."""
    archive = build(SCRATCH / "emberline.zip")
    bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)
    return importlib.import_module(f"{MODULE}.api")


def start_gpu() -> None:
    """Gives this process a GPU context, with or without a display."""
    importlib.import_module(f"{MODULE}.properties.versions").start_gpu()


if __name__ == "__main__":
    print(build(ROOT / "build" / "emberline.zip"))
