"""Runs the tests on the installed zip, with Blender 5.2 or with each target that is named.

Usage: python tools/test.py [4.5] [5.2] [5.3] [window] [--quick] [PYTEST ARGUMENTS]
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from environments import ROOT, WHEELS, wheel_python

DEFAULT = "5.2"
TARGETS = (*WHEELS, "window")
QUICK = "--quick"
NO_TESTS = 5  # pytest's exit status
ON_ALL_CORES = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadgroup"]  # pytest's own `-n0` undoes this

NAME_THE_DRIVER = """
import os, bpy, gpu
gpu.init()
print(gpu.platform.backend_type_get(), gpu.platform.version_get(), flush=True)
os._exit(0)
"""


def pytest(python: Path, markers: str, arguments: list[str], **environment: str) -> int:
    if QUICK in arguments:
        markers, arguments = f"{markers} and not slow", [each for each in arguments if each != QUICK]
    return subprocess.call([python, "-m", "pytest", "-m", markers, *arguments], cwd=ROOT, env=os.environ | environment)


def has_faulty_vulkan(python: Path) -> bool:
    """Mesa 22's software Vulkan driver writes past a block of memory as it compiles EEVEE's own compute shaders."""
    return b"VULKAN llvmpipe Mesa 22." in subprocess.run([python, "-c", NAME_THE_DRIVER], capture_output=True).stdout


def passes(target: str, arguments: list[str]) -> bool:
    if target == "window":
        return pytest(wheel_python(DEFAULT), "window", arguments) == 0
    python, arguments = wheel_python(target), [*ON_ALL_CORES, *arguments]
    if target != "5.3" or not has_faulty_vulkan(python):  # the earlier wheels use OpenGL
        return pytest(python, "not window", arguments) == 0
    print("This Vulkan driver crashes in EEVEE: all tests run on OpenGL, then the viewport's on Vulkan.", flush=True)
    no_vulkan = dict.fromkeys(("VK_DRIVER_FILES", "VK_ICD_FILENAMES"), os.devnull)  # Blender falls back to OpenGL
    on_opengl = pytest(python, "not window", arguments, **no_vulkan)
    return pytest(python, "viewport", arguments) in (0, NO_TESTS) and on_opengl == 0


def main() -> int:
    chosen = [each for each in sys.argv[1:] if each in TARGETS] or [DEFAULT]
    arguments = [each for each in sys.argv[1:] if each not in TARGETS]
    if "window" in chosen and not (shutil.which("apt-get") and os.geteuid() == 0):
        print("Skipping the window tests, which need root on Debian or Ubuntu.")
        chosen.remove("window")
    failed = []
    for target in chosen:
        print(f"== {target}", flush=True)
        if not passes(target, arguments):
            failed.append(target)
    print(f"Failed: {', '.join(failed)}" if failed else f"Passed: {', '.join(chosen) or 'nothing'}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
