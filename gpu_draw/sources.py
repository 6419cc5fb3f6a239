"""What every shader shares: its text from `shaders/`, and how compute work is laid out."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, ParamSpec, cast

import gpu
from gpu.types import GPUShader, GPUShaderCreateInfo

from .. import state
from ..state import Until
from .resources import ROW_SLOTS, cached

ConstantType = Literal["INT", "FLOAT", "VEC2", "VEC3", "VEC4", "MAT4"]
_Key = ParamSpec("_Key")

GROUP_SIZE = 64

_FOLDER = Path(__file__).parent.parent / "shaders"


@dataclass
class Turns:
    taken: set[str] = field(default_factory=set)
    is_any_waiting: bool = False


@dataclass
class _Compiles:
    count: int = 0
    turns: Turns | None = None


_compiles = state.record(Until.DISABLE, _Compiles)


class ShaderError(RuntimeError):
    """A shader did not compile. Blender has printed the driver's log."""


class Postponed(ShaderError):
    """It is left for a later redraw."""


@contextmanager
def one_layer_at_a_time() -> Iterator[Turns]:
    """Within it, only one shader of each kind is made, so that the interface answers in between."""
    _compiles.turns = Turns()
    try:
        yield _compiles.turns
    finally:
        _compiles.turns = None


def take_turn(kind: Literal["law", "sprites"]) -> None:
    """Before making one."""
    if turns := _compiles.turns:
        if kind in turns.taken:
            turns.is_any_waiting = True
            raise Postponed
        turns.taken.add(kind)


def text(name: str) -> str:
    return (_FOLDER / f"{name}.glsl").read_text()


def source(name: str, **generated: str) -> str:
    """A shader's text, with GLSL generated from the law in place of each marker."""
    body = text(name)
    for marker, own in generated.items():
        body = body.replace(f"/* {marker} */", own)
    return text("sprites_lib") + body


def compiled_once(build: Callable[_Key, GPUShaderCreateInfo]) -> Callable[_Key, GPUShader]:
    """Caches a function that returns a create-info, as its shader. A failure is cached too, and raised again."""

    @cached(1024)
    def attempt(*key: _Key.args, **named: _Key.kwargs) -> GPUShader | str:
        info = build(*key, **named)
        _compiles.count += 1
        try:
            return gpu.shader.create_from_info(info)
        except Exception as error:  # the module raises nothing more particular
            return str(error)

    def shader(*key: _Key.args, **named: _Key.kwargs) -> GPUShader:
        if isinstance(result := attempt(*key, **named), str):
            raise ShaderError(result)
        return result

    return shader


def compile_count() -> int:
    """How many shaders have been compiled since the extension was enabled."""
    return _compiles.count


def new_info(constants: Mapping[str, str], **defines: float) -> GPUShaderCreateInfo:
    """`constants` has each push constant's type. A define that is False is left out."""
    info = gpu.types.GPUShaderCreateInfo()
    for name, kind in constants.items():
        info.push_constant(cast(ConstantType, kind), name)
    for name, value in (defines | {"ROW_SLOTS": ROW_SLOTS}).items():
        if value is not False:
            info.define(name, "1" if value is True else str(value))
    return info


def interface() -> gpu.types.GPUStageInterfaceInfo:
    return gpu.types.GPUStageInterfaceInfo("emberline_passed")


def with_compute(info: GPUShaderCreateInfo, code: str) -> GPUShaderCreateInfo:
    info.local_group_size(GROUP_SIZE, 1, 1)
    info.compute_source(code)
    return info


def dispatch(shader: gpu.types.GPUShader, threads: int) -> None:
    """Runs at least this many threads, in rows of ROW_SLOTS."""
    gpu.compute.dispatch(shader, -(-min(threads, ROW_SLOTS) // GROUP_SIZE), -(-threads // ROW_SLOTS), 1)


def memory_barrier(shader: gpu.types.GPUShader) -> None:
    """Keeps the next dispatch of this bound shader from overwriting a texture that an earlier draw is still reading.

    Python's only barrier is the one that Blender issues after each dispatch. Vulkan and Metal track such hazards.
    """
    if gpu.platform.backend_type_get() == "OPENGL":
        dispatch(shader, 0)
