"""Whole GLSL shaders from a create-info's calls, with the declarations that Blender would write."""

from itertools import count
from typing import Any

_SHAPES = {"FLOAT_2D": "2D", "FLOAT_3D": "3D", "DEPTH_2D": "2D"}
_ACCESS = {frozenset({"READ"}): "readonly", frozenset({"WRITE"}): "writeonly"}


class Interface:
    def __init__(self, name: str) -> None:
        self.members: list[tuple[str, str]] = []

    def flat(self, type: str, name: str) -> None:
        self.members.append(("flat", f"{type.lower()} {name}"))

    def smooth(self, type: str, name: str) -> None:
        self.members.append(("smooth", f"{type.lower()} {name}"))

    def no_perspective(self, type: str, name: str) -> None:
        self.members.append(("noperspective", f"{type.lower()} {name}"))


class CreateInfo:
    def __init__(self) -> None:
        self.slots: dict[str, int] = {}
        self._defines: list[str] = []
        self._types: list[str] = []
        self._constants: list[str] = []
        self._resources: list[tuple[int, str]] = []
        self._declared: dict[str, list[str]] = {"vert": [], "frag": [], "comp": []}
        self._sources: dict[str, str] = {}
        self._locations = count()

    def define(self, name: str, value: str = "") -> None:
        self._defines.append(f"#define {name} {value}")

    def typedef_source(self, source: str) -> None:
        self._types.append(source)

    def push_constant(self, type: str, name: str, size: int = 0) -> None:
        self._constants.append(f"{type.lower()} {name}[{size}];" if size else f"{type.lower()} {name};")

    def _resource(self, slot: int, name: str, declaration: str) -> None:
        self.slots[name] = slot
        self._resources.append((slot, declaration))

    def sampler(self, slot: int, type: str, name: str) -> None:
        self._resource(slot, name, f") uniform sampler{_SHAPES[type]} {name};")

    def image(self, slot: int, format: str, type: str, name: str, qualifiers: Any = ()) -> None:
        access = _ACCESS.get(frozenset(qualifiers), "")
        self._resource(slot, name, f", {format.lower()}) uniform {access} image{_SHAPES[type]} {name};")

    def uniform_buf(self, slot: int, type_name: str, name: str) -> None:
        self._resource(slot, name, f", std140) uniform {name}_block {{ {type_name} {name}; }};")

    def vertex_in(self, slot: int, type: str, name: str) -> None:
        self._declared["vert"].append(f"layout(location = {slot}) in {type.lower()} {name};")

    def vertex_out(self, interface: Interface) -> None:
        for interpolation, member in interface.members:
            start = f"layout(location = {next(self._locations)}) {interpolation}"
            self._declared["vert"].append(f"{start} out {member};")
            self._declared["frag"].append(f"{start} in {member};")

    def fragment_out(self, slot: int, type: str, name: str) -> None:
        self._declared["frag"].append(f"layout(location = {slot}) out {type.lower()} {name};")

    def depth_write(self, value: str) -> None:
        self._declared["frag"].append(f"layout(depth_{value.lower()}) out float gl_FragDepth;")

    def local_group_size(self, x: int, y: int = 1, z: int = 1) -> None:
        self._declared["comp"].append(f"layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;")

    def vertex_source(self, source: str) -> None:
        self._sources["vert"] = source

    def fragment_source(self, source: str) -> None:
        self._sources["frag"] = source

    def compute_source(self, source: str) -> None:
        self._sources["comp"] = source

    def stages(self, for_vulkan: bool = False) -> dict[str, str]:
        """By glslang's names for them. Vulkan has one run of bindings for all kinds of resource."""
        if for_vulkan:
            head = ["#version 450", "#define gl_InstanceID gl_InstanceIndex", "#define gl_VertexID gl_VertexIndex"]
            block = f"layout(push_constant) uniform Constants {{ {' '.join(self._constants)} }};"
            constants = [block] if self._constants else []
        else:
            head, constants = ["#version 430"], [f"uniform {each}" for each in self._constants]
        resources = [
            f"layout(binding = {number if for_vulkan else slot}{rest}"
            for number, (slot, rest) in enumerate(self._resources)
        ]
        shared = [*head, *self._defines, *self._types, *constants, *resources]
        return {stage: "\n".join([*shared, *self._declared[stage], text]) for stage, text in self._sources.items()}
