"""What every shader shares: its text from `shaders/`, and how compute work is laid out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gpu

from .resources import ROW_SLOTS

GROUP_SIZE = 64

_FOLDER = Path(__file__).parent.parent / "shaders"


def source(name: str, law: str = "", prelude: str = "") -> str:
    """A shader's text, with statements generated from the law in place of its marker."""
    library, body = ((_FOLDER / f"{each}.glsl").read_text() for each in ("sprites_lib", name))
    return library + prelude + body.replace("  /* LAW */", law)


def new_info(constants: Mapping[Any, str], **defines: int) -> Any:
    """`constants` has each push constant's type. A define that is False is left out."""
    info: Any = gpu.types.GPUShaderCreateInfo()
    for name, kind in constants.items():
        info.push_constant(kind, name)
    for name, value in (defines | {"ROW_SLOTS": ROW_SLOTS}).items():
        if value is not False:
            info.define(name, str(int(value)))
    return info


def compute_shader(info: Any, text: str) -> Any:
    info.local_group_size(GROUP_SIZE, 1, 1)
    info.compute_source(text)
    return gpu.shader.create_from_info(info)


def dispatch(shader: Any, threads: int) -> None:
    """Runs at least this many threads, in rows of ROW_SLOTS."""
    gpu.compute.dispatch(shader, -(-min(threads, ROW_SLOTS) // GROUP_SIZE), -(-threads // ROW_SLOTS), 1)  # pyright: ignore[reportAttributeAccessIssue]
