"""Builds the zip and shows the demo scene: in your Blender if there is one, and otherwise as an animation file.

Usage: python tools/demo.py [PATH TO BLENDER]
Your own preferences and extensions are not touched.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from download_wheels import download_wheels
from environments import ROOT, run, wheel_python

ARCHIVE = ROOT / "build" / "emberline.zip"


def find_blender() -> object:
    installs = [
        *Path("/Applications").glob("Blender*.app/Contents/MacOS/Blender"),
        *Path(os.environ.get("PROGRAMFILES", "/")).glob("Blender Foundation/*/blender.exe"),
    ]
    has_screen = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    return (shutil.which("blender") or max(installs, default=None)) if has_screen else None


def main() -> None:
    blender = sys.argv[1] if sys.argv[1:] else find_blender()
    if blender is None:
        print("No Blender with a screen was found, so the bpy wheel will draw the demo.", flush=True)
        run(wheel_python("5.2"), ROOT / "tools" / "demo_drawn.py")
        return
    ARCHIVE.parent.mkdir(exist_ok=True)
    download_wheels()
    with tempfile.TemporaryDirectory() as preferences:
        environment = os.environ | {"BLENDER_USER_RESOURCES": preferences}
        paths = ("--source-dir", ROOT, "--output-filepath", ARCHIVE)
        run(blender, "--command", "extension", "build", *paths, env=environment)
        run(blender, "--factory-startup", "--python", ROOT / "tools" / "demo_window.py", "--", ARCHIVE, env=environment)


if __name__ == "__main__":
    main()
