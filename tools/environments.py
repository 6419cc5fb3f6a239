"""Installs what the project's scripts need: system libraries, and a Python environment for each Blender wheel.

Usage: python tools/environments.py VERSION ARGUMENTS...   runs that wheel's Python with the arguments.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "emberline"

# Each Blender brings its own Python, and its wheel is built for no other. So the extension keeps to the oldest.
WHEELS = {"4.5": ("3.11", "bpy==4.5.18"), "5.2": ("3.13", "bpy==5.2.6"), "5.3": ("3.13", "bpy==5.3.1")}
BUNDLED = ("tree-sitter==0.27.0", "tree-sitter-typescript==0.23.2")  # the wheels that blender_manifest.toml lists
TEST_PACKAGES = ("pytest>=9,<10", "pytest-xdist>=3.6,<4", "hypothesis>=6,<7", "pillow", "jsonschema")
LINT_PACKAGES = ("ruff==0.17.9", "pyright[nodejs]==1.1.415", "fake-bpy-module==20261026", "numpy<2", *BUNDLED)
GPU_LIBRARIES = (
    "libegl1 libgl1 libgl1-mesa-dri libegl-mesa0 mesa-vulkan-drivers libvulkan1 "
    "libxkbcommon0 libxi6 libxrender1 libxfixes3 libxxf86vm1 libsm6"
)


def run(*command: object, **options: object) -> None:
    subprocess.run([str(word) for word in command], check=True, **options)


def program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if os.name == "nt" else environment / "bin" / name


def debian_packages(names: str) -> None:
    """Installs those that are missing. Other systems come with a GPU driver, and are left alone."""
    if not shutil.which("apt-get"):
        return
    query = subprocess.run(["dpkg-query", "-W", "-f", "${Status}\n", *names.split()], capture_output=True, text=True)
    if query.returncode or any(line != "install ok installed" for line in query.stdout.splitlines()):
        apt = ["sudo"] * (os.geteuid() != 0) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
        run(*apt, "update")
        run(*apt, "install", "-y", *names.split())


def pip(*arguments: object) -> None:
    if not program(CACHE / "uv", "pip").exists():
        venv.create(CACHE / "uv", with_pip=True, clear=True)
    run(program(CACHE / "uv", "python"), "-m", "pip", "-q", *arguments)


def environment(name: str, python: str, packages: tuple[str, ...]) -> Path:
    """Makes the environment if it lacks anything, and returns its folder. uv fetches a Python that is missing."""
    folder = CACHE / name
    stamp, wanted = folder / "packages.txt", " ".join((python, *packages))
    if stamp.exists() and stamp.read_text() == wanted:
        return folder
    uv = program(CACHE / "uv", "uv")
    if not uv.exists():
        pip("install", "uv")
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")).glob(f"versions/{python}.*/bin/python")
    run(uv, "venv", "-q", "--clear", "--no-project", "--python", next(pyenv, python), folder)
    run(uv, "pip", "install", "-q", "--python", folder, *packages)
    stamp.write_text(wanted)
    return folder


def wheel_python(version: str) -> Path:
    debian_packages(GPU_LIBRARIES)
    python, wheel = WHEELS[version]
    return program(environment(f"bpy-{version}", python, (wheel, *TEST_PACKAGES)), "python")


def player_python() -> Path:
    """For `benchmarks/frames/play.py`. It has no Blender."""
    debian_packages(GPU_LIBRARIES)
    return program(environment("moderngl", "3.13", ("moderngl==5.13.0", "numpy", "pillow")), "python")


if __name__ == "__main__":
    sys.exit(subprocess.call([wheel_python(sys.argv[1]), *sys.argv[2:]]))
