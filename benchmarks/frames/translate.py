"""Compiles each recorded shader with glslang, for OpenGL and for Vulkan, and turns it into Metal's with SPIRV-Cross.

Usage: python tools/environments.py 5.2 benchmarks/frames/translate.py FILE [CASE...]
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import SimpleNamespace

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools"))

import glsl
import metal
import recording
from browser import find_program
from recording import Case


def install() -> None:
    find_program(("glslangValidator",), "glslang-tools")
    find_program(("spirv-cross",), "spirv-cross")


def _shaders(case: Case) -> Iterator[glsl.CreateInfo]:
    kinds = {"GPUShaderCreateInfo": glsl.CreateInfo, "GPUStageInterfaceInfo": glsl.Interface}
    functions, objects = SimpleNamespace(**kinds), {}
    for call in (call for frame in case.frames for call in frame):
        owner, name, arguments, _, _ = call
        if name in kinds or owner in objects:
            recording.play([call], functions, objects)
        elif name == "create_from_info":
            yield objects[arguments[0]["object"]]


def shaders(cases: Iterable[Case]) -> list[glsl.CreateInfo]:
    """Each one once."""
    return list({tuple(info.stages().values()): info for case in cases for info in _shaders(case)}.values())


def complaints(info: glsl.CreateInfo) -> str:
    """What the first program that fails has printed."""
    stages = list(info.stages())
    with tempfile.TemporaryDirectory() as folder:
        for stage in stages:
            Path(folder, f"opengl.{stage}").write_text(info.stages()[stage])
            Path(folder, f"vulkan.{stage}").write_text(info.stages(for_vulkan=True)[stage])
        for command in (
            ["glslangValidator", "-l", "-G", "--auto-map-locations", *(f"opengl.{each}" for each in stages)],
            ["glslangValidator", "-l", "-V", *(f"vulkan.{each}" for each in stages)],
            *(["spirv-cross", "--msl", "--msl-version", "20200", f"{each}.spv"] for each in stages),
        ):
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if done.returncode:
                return f"{' '.join(command)}\n{done.stdout}{done.stderr}"
    return ""


def main(file: str, *patterns: str) -> bool:
    install()
    cases = recording.load(Path(file))
    every = shaders(cases[name] for name in recording.chosen(cases, patterns))
    found = [complaints(info) or "\n".join(metal.hazards(info)) for info in every]
    print(*dict.fromkeys(filter(None, found)), f"{found.count('')} of {len(found)} shaders pass", sep="\n")
    return any(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
