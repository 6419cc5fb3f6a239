"""The part of Blender's `gpu` module that `recorder.py` lists, on moderngl. Arguments have Blender's names."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import glsl
import moderngl
import numpy as np

_FORMATS = {
    "RGBA32F": (4, "f4"), "RG32F": (2, "f4"), "R32F": (1, "f4"), "RGBA16F": (4, "f2"), "RG16F": (2, "f2"),
    "R16F": (1, "f2"), "RGBA8": (4, "f1"), "SRGB8_A8": (4, "f1"), "R8": (1, "f1"),
}  # fmt: skip
_GL_SRGB8_ALPHA8 = 0x8C43
_MODES = {"POINTS": moderngl.POINTS, "TRIS": moderngl.TRIANGLES, "TRI_STRIP": moderngl.TRIANGLE_STRIP}
_BLENDS = {
    "NONE": None,
    "ALPHA_PREMULT": (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA),
    "ADDITIVE_PREMULT": (moderngl.ONE, moderngl.ONE),
}
_DEPTH_TESTS = {"NONE": None, "ALWAYS": "1", "LESS": "<", "LESS_EQUAL": "<=", "EQUAL": "==", "GREATER": ">"}


class Texture:
    def __init__(self, player: "Player", size: Sequence[int], format: str = "RGBA8", data: Any = None) -> None:
        self._player, context = player, player.context
        self.is_depth = format.startswith("DEPTH")
        if self.is_depth:  # moderngl's has 24 bits
            self.own = context.depth_texture(size, data)
            self.own.compare_func = ""
        else:
            channels, kind = _FORMATS[format]
            data = data.astype(kind) if data is not None and kind == "f2" else data
            if len(size) == 3:
                self.own = context.texture3d(size, channels, data, dtype=kind)
                self.own.repeat_z = False
            else:
                internal = _GL_SRGB8_ALPHA8 if format == "SRGB8_A8" else None
                self.own = context.texture(size, channels, data, dtype=kind, internal_format=internal)
        self.own.repeat_x = self.own.repeat_y = False

    def filter_mode(self, use_filter: bool) -> None:
        self.own.filter = (moderngl.LINEAR if use_filter else moderngl.NEAREST,) * 2

    def anisotropic_filter(self, use_anisotropic: bool) -> None:
        self.own.anisotropy = 2 if use_anisotropic else 1

    def clear(self, format: str, value: list[float]) -> None:
        if self.is_depth:
            FrameBuffer(self._player, depth_slot=self).clear(depth=value[0])
        else:
            FrameBuffer(self._player, color_slots=self).clear(color=value)


class FrameBuffer:
    def __init__(self, player: "Player", depth_slot: Texture | None = None, color_slots: Any = ()) -> None:
        self._player, self._colors = player, [color_slots] if isinstance(color_slots, Texture) else color_slots
        self.own = player.context.framebuffer([each.own for each in self._colors], depth_slot and depth_slot.own)

    def texture_color(self) -> Texture:
        return self._colors[0]

    def bind(self) -> None:
        self._player.bound.append(self)

    def unbind(self) -> None:
        self._player.bound.pop()

    def viewport_set(self, *area: int) -> None:
        self.own.viewport = area

    def use(self, writes_color: bool, writes_depth: bool) -> None:
        if self._colors:
            mask = (writes_color,) * 4
            self.own.color_mask = mask if len(self._colors) == 1 else (mask,) * len(self._colors)
        self.own.depth_mask = writes_depth
        self.own.use()

    def clear(self, color: Any = None, depth: float | None = None) -> None:
        self.use(color is not None, depth is not None)
        self.own.clear(*(() if color is None else color), depth=depth or 0)

    def read_depth(self, *area: int) -> None:
        """Only for the time that it takes. What the caller made of Blender's answer is in the calls that follow."""
        self.own.read(area, 1, attachment=-1, dtype="f4")

    def read_color(self, x: int, y: int, width: int, height: int, channels: int, slot: int, format: str) -> None:
        self.own.read((x, y, width, height), channels, attachment=slot, dtype="f4" if format == "FLOAT" else "f1")

    def pixels(self) -> np.ndarray:
        """Top row first."""
        return np.frombuffer(self.own.read(components=4, dtype="f4"), np.float32).reshape(*self.own.size[::-1], 4)[::-1]


class UniformBuffer:
    def __init__(self, player: "Player", data: np.ndarray) -> None:
        self.own = player.context.buffer(data, dynamic=True)

    def update(self, data: np.ndarray) -> None:
        self.own.write(data)


class Shader:
    def __init__(self, program: Any, info: glsl.CreateInfo) -> None:
        self.own, self._slots = program, info.slots

    def uniform_sampler(self, name: str, texture: Texture) -> None:
        texture.own.use(self._slots[name])

    def image(self, name: str, texture: Texture) -> None:
        texture.own.bind_to_image(self._slots[name])

    def uniform_block(self, name: str, block: UniformBuffer) -> None:
        block.own.bind_to_uniform_block(self._slots[name])

    def _set(self, name: str, value: Any, kind: type) -> None:
        if (uniform := self.own.get(name, None)) is not None:  # a driver drops those that it finds unused
            uniform.write(np.asarray(value, kind).tobytes())

    def uniform_float(self, name: str, value: Any) -> None:
        self._set(name, value, np.float32)

    def uniform_int(self, name: str, value: Any) -> None:
        self._set(name, value, np.int32)

    uniform_bool = uniform_int


class VertexFormat:
    def attr_add(self, id: str, comp_type: str, len: int, fetch_mode: str) -> None:
        if comp_type != "F32":
            raise NotImplementedError(f"A vertex attribute of {comp_type}")


class VertexBuffer:
    def __init__(self, player: "Player", format: VertexFormat, len: int) -> None:
        self._context, self.count, self.attributes = player.context, len, {}

    def attr_fill(self, id: str, data: Any) -> None:
        rows = np.asarray(data, np.float32)
        self.attributes[id] = self._context.buffer(rows), f"{rows.size // self.count}f"


class Batch:
    def __init__(self, player: "Player", type: str, buf: VertexBuffer, elem: Any = None) -> None:
        self._player, self._mode, self._vertices, self._indices = player, _MODES[type], buf, elem
        self._arrays: dict[Shader, Any] = {}

    def draw(self, shader: Shader) -> None:
        self.draw_instanced(shader)

    def draw_instanced(self, program: Shader, instance_start: int = 0, instance_count: int = 1) -> None:
        """`gl_InstanceID` does not count from `instance_start`."""
        if program not in self._arrays:
            attributes = self._vertices.attributes.items()
            used = [(*each, name) for name, each in attributes if program.own.get(name, None) is not None]
            self._arrays[program] = self._player.context.vertex_array(program.own, used, self._indices)
        self._player.bound[-1].use(True, self._player.writes_depth)
        count = self._vertices.count if self._indices is None else self._indices.size // 4
        self._arrays[program].render(self._mode, count, instances=instance_count)


class Player:
    """The module's functions and types."""

    GPUShaderCreateInfo, GPUStageInterfaceInfo, GPUVertFormat = glsl.CreateInfo, glsl.Interface, VertexFormat

    def __init__(self) -> None:
        self.context = moderngl.create_context(standalone=True, backend="egl", require=430)
        self.context.gc_mode = "auto"
        self.bound: list[FrameBuffer] = []
        self.writes_depth = False
        self.programs: dict[tuple[str, ...], Any] = {}
        self.compile_seconds = 0.0
        self.GPUTexture, self.GPUFrameBuffer, self.GPUUniformBuf, self.GPUVertBuf, self.GPUBatch = (
            partial(each, self) for each in (Texture, FrameBuffer, UniformBuffer, VertexBuffer, Batch)
        )

    def GPUOffScreen(self, width: int, height: int, format: str = "RGBA8") -> FrameBuffer:
        return FrameBuffer(self, Texture(self, [width, height], "DEPTH"), Texture(self, [width, height], format))

    def GPUIndexBuf(self, type: str, seq: Any) -> Any:
        return self.context.buffer(np.asarray(seq, np.int32))

    def from_image(self, texels: np.ndarray, format: str) -> Texture:
        made = Texture(self, texels.shape[1::-1], format, texels)
        made.own.repeat_x = made.own.repeat_y = True
        made.own.swizzle = "RRR1" if made.own.components == 1 else "RGBA"
        made.own.build_mipmaps()
        return made

    def create_from_info(self, info: glsl.CreateInfo) -> Shader:
        stages = info.stages()
        if (key := tuple(stages.values())) not in self.programs:
            began = time.perf_counter()
            if "comp" in stages:
                self.programs[key] = self.context.compute_shader(stages["comp"])
            else:
                self.programs[key] = self.context.program(stages["vert"], stages["frag"])
            self.compile_seconds += time.perf_counter() - began
        return Shader(self.programs[key], info)

    def dispatch(self, shader: Shader, *groups: int) -> None:
        shader.own.run(*groups)
        self.context.memory_barrier(moderngl.TEXTURE_FETCH_BARRIER_BIT | moderngl.SHADER_IMAGE_ACCESS_BARRIER_BIT)

    def active_framebuffer_get(self) -> FrameBuffer:
        return self.bound[-1]

    def viewport_set(self, *area: int) -> None:
        self.bound[-1].viewport_set(*area)

    def _switch(self, flag: int, is_on: Any) -> None:
        (self.context.enable if is_on else self.context.disable)(flag)

    def blend_set(self, mode: str) -> None:
        self._switch(moderngl.BLEND, _BLENDS[mode])
        if _BLENDS[mode]:
            self.context.blend_func = _BLENDS[mode]

    def depth_test_set(self, mode: str) -> None:
        self._switch(moderngl.DEPTH_TEST, _DEPTH_TESTS[mode])
        if _DEPTH_TESTS[mode]:
            self.context.depth_func = _DEPTH_TESTS[mode]

    def depth_mask_set(self, value: bool) -> None:
        self.writes_depth = value

    def program_point_size_set(self, enable: bool) -> None:
        self._switch(moderngl.PROGRAM_POINT_SIZE, enable)
