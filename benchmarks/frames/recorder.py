"""Wraps Blender's `gpu` module, so that each call is both made and listed. It knows nothing of who calls.

A call is `(owner, name, arguments, keywords, result)`. GPU objects are numbers there, and `{"object": number}` as
arguments. A function's owner is None.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import gpu
import numpy as np
from mathutils import Matrix

Call = tuple[int | None, str, list[Any], dict[str, Any], int | None]

# What `player.py` can play.
_FUNCTIONS = {
    "compute": "dispatch",
    "shader": "create_from_info",
    "state": "active_framebuffer_get blend_set depth_mask_set depth_test_set program_point_size_set viewport_set",
    "texture": "from_image",
}
_METHODS = {
    "GPUBatch": "draw draw_instanced",
    "GPUFrameBuffer": "bind clear read_color read_depth viewport_set",
    "GPUIndexBuf": "",
    "GPUOffScreen": "bind texture_color",
    "GPUShader": "image uniform_block uniform_bool uniform_float uniform_int uniform_sampler",
    "GPUShaderCreateInfo": "compute_source define depth_write fragment_out fragment_source image local_group_size "
    "push_constant sampler typedef_source uniform_buf vertex_in vertex_out vertex_source",
    "GPUStageInterfaceInfo": "flat no_perspective smooth",
    "GPUTexture": "anisotropic_filter clear filter_mode",
    "GPUUniformBuf": "update",
    "GPUVertBuf": "attr_fill",
    "GPUVertFormat": "attr_add",
}
# These, and whatever ends in `_get`, change no picture.
_IGNORED = {"GPUOffScreen.free", "GPUShader.bind", "shader.unbind"}

_calls: list[Call] = []
_numbers = count()
_known: set[int] = set()
_images: dict[int, "_Wrapper"] = {}
_arrays: dict[tuple[Any, ...], np.ndarray] = {}


class NotRecordable(BaseException):
    """Not an `Exception`, which a caller might take for a fault of the driver and hide."""


class _Wrapper:
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        name = type(self).__name__
        self._adopt(_real_call(_REAL[name], arguments, keywords))
        _note(None, name, arguments, keywords, self)

    def _adopt(self, real: Any) -> "_Wrapper":
        self._real, self._number = real, next(_numbers)
        _known.add(self._number)
        return self

    def __getattr__(self, name: str) -> Any:
        found, kind = getattr(self._real, name), type(self).__name__
        if name == "bind" and kind != "GPUShader":
            return lambda: _bound(self)
        if callable(found):
            return _recorded(found, self, kind, name)
        return _recorded(lambda: found, self, kind, name)() if type(found).__name__ in _METHODS else found


_REAL = {name: getattr(gpu.types, name) for name in _METHODS}
_WRAPPERS = {name: type(name, (_Wrapper,), {}) for name in _METHODS}


def _wrapped(real: Any) -> Any:
    kind = _WRAPPERS.get(type(real).__name__)
    return kind.__new__(kind)._adopt(real) if kind else real


def _unwrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unwrapped(each) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_unwrapped, value))
    return value._real if isinstance(value, _Wrapper) else value


def _real_call(function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    own = _unwrapped(arguments)
    return function(*own, **_unwrapped(keywords)) if keywords else function(*own)  # some refuse even an empty dict


def _number(wrapper: _Wrapper) -> int:
    if wrapper._number not in _known:
        raise NotRecordable(f"This {type(wrapper).__name__} was made before the recording began")
    return wrapper._number


def _stored(value: Any) -> Any:
    """A copy that needs no Blender. Equal arrays are one."""
    if isinstance(value, _Wrapper):
        return {"object": _number(value)}
    if value is None or type(value) in (bool, int, float, str, set):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, list | tuple):
        return [_stored(each) for each in value]
    if isinstance(value, Matrix):
        value = value.transposed()
    array = np.array(memoryview(value) if isinstance(value, bytes) else value, order="C")
    if array.dtype.hasobject:
        raise NotRecordable(f"A {type(value).__name__} cannot be recorded")
    return _arrays.setdefault((hashlib.sha1(array).digest(), array.shape, array.dtype), array)


def _note(owner: _Wrapper | None, name: str, arguments: Any, keywords: dict[str, Any], result: Any = None) -> None:
    named = {key: _stored(each) for key, each in keywords.items() if not (key == "data" and name.startswith("read"))}
    made = _number(result) if isinstance(result, _Wrapper) else None
    _calls.append((owner and _number(owner), name, _stored(arguments), named, made))


def _recorded(real: Callable[..., Any], owner: _Wrapper | None, scope: str, name: str) -> Callable[..., Any]:
    is_played = name in (_METHODS | _FUNCTIONS)[scope].split()

    def call(*arguments: Any, **keywords: Any) -> Any:
        if not (is_played or name.endswith("_get") or f"{scope}.{name}" in _IGNORED):
            raise NotRecordable(f"{scope}.{name} cannot be played: add it to player.py, and list it in recorder.py")
        result = _real_call(real, arguments, keywords)
        if name == "from_image":
            return _image(result)
        if is_played:
            _note(owner, name, arguments, keywords, result := _wrapped(result))
        return result

    return call


def _image(texture: Any) -> _Wrapper:
    """Blender fills an image's texture itself, so it is read back."""
    if id(texture) not in _images:
        texels = texture.read()
        texels.dimensions = int(np.prod(texels.dimensions))
        made = _images[id(texture)] = _wrapped(texture)
        rows = np.array(texels).reshape(texture.height, texture.width, -1)
        _note(None, "from_image", [rows, texture.format], {}, made)
    return _images[id(texture)]


@contextmanager
def _bound(target: _Wrapper) -> Iterator[None]:
    with target._real.bind():
        _note(target, "bind", [], {})
        try:
            yield
        finally:
            _note(target, "unbind", [], {})


def install() -> None:
    """Call this before importing the code that draws."""
    for name, kind in _WRAPPERS.items():
        setattr(gpu.types, name, kind)
    for scope in _FUNCTIONS:
        module = getattr(gpu, scope)
        for name in dir(module):
            if not name.startswith("_"):
                setattr(module, name, _recorded(getattr(module, name), None, scope, name))


def restart() -> None:
    """Begins a recording that needs nothing from an earlier one."""
    for each in (_calls, _known, _images):
        each.clear()


def take() -> list[Call]:
    """The calls since the last time."""
    taken = _calls.copy()
    _calls.clear()
    return taken
