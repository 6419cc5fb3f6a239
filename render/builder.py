"""Builds node trees. Blender updates the whole tree at each change, so few changes are made."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Literal, TypeAlias, cast

import bpy
from bpy.types import Node, NodeSocket, NodeTree

from ..core.expressions.expr import Kind
from ..properties import detached
from ..properties.stubs import present
from . import one_update

# What an input is linked to or set to. None leaves it as it is.
Value: TypeAlias = NodeSocket | float | tuple[float, ...] | str | bpy.types.ID | None
SocketType = Literal[
    "Float", "Int", "Vector", "Color", "Geometry", "Image", "Object", "Material", "Collection", "String", "Matrix"
]
Sockets = dict[str, SocketType]
TreeType = Literal["Geometry", "Shader", "Compositor"]
_TREE_NAMES: dict[TreeType, Literal["GeometryNodeTree", "ShaderNodeTree", "CompositorNodeTree"]] = {
    "Geometry": "GeometryNodeTree",
    "Shader": "ShaderNodeTree",
    "Compositor": "CompositorNodeTree",
}
_TREE_TYPES: dict[str, TreeType] = {"GEOMETRY": "Geometry", "SHADER": "Shader", "COMPOSITING": "Compositor"}

SOCKETS: dict[Kind, SocketType] = {
    Kind.FLOAT: "Float",
    Kind.BOOL: "Float",
    Kind.VECTOR: "Vector",
    Kind.INT: "Int",
    Kind.TABLE: "Geometry",
    Kind.BUFFER: "Geometry",
    Kind.TEXTURE: "Image",
}


class Builder:
    def __init__(self, tree: NodeTree, defers: bool = False) -> None:
        """With `defers`, inputs are linked and set only by `finish` or `arrange`, which is far quicker."""
        self._deferred: list[Callable[[], object]] | None = [] if defers else None
        self.tree = tree
        self.type: TreeType = _TREE_TYPES[tree.type]
        self._split: dict[Value, bpy.types.NodeOutputs] = {}

    @classmethod
    def group(
        cls, name: str, inputs: Mapping[str, SocketType], outputs: Mapping[str, SocketType], kind: TreeType = "Geometry"
    ) -> "Builder":
        """A template node group."""
        tree = present(detached.data().node_groups.new(f".Emberline {name}", _TREE_NAMES[kind]))
        interface = present(tree.interface)
        for way, sockets in (("OUTPUT", outputs), ("INPUT", inputs)):
            for socket, holds in sockets.items():
                interface.new_socket(socket, in_out=way, socket_type=f"NodeSocket{holds}")  # pyright: ignore[reportArgumentType]
        return cls(tree, defers=True)

    def inputs(self) -> bpy.types.NodeOutputs:
        return self.node("NodeGroupInput").outputs

    def finish(self, *values: Value, output: str = "NodeGroupOutput") -> NodeTree:
        self.node(output, *values)
        return self.arrange()

    def arrange(self) -> NodeTree:
        one_update.apply(self.tree, self._deferred or ())
        self._deferred = None
        places = [(200 * (number // 8), -220 * (number % 8)) for number in range(len(self.tree.nodes))]
        self.tree.nodes.foreach_set("location", [each for place in places for each in place])
        return self.tree

    def node(self, kind: str, *values: Value, **options: Value) -> Node:
        """Values go to the inputs in order. Options with a capital letter name an input."""
        made = self.tree.nodes.new(kind)
        for name, value in options.items():
            if not name[0].isupper() and getattr(made, name) != value:
                setattr(made, name, value)
        for socket, value in zip((each for each in made.inputs if each.enabled), values, strict=False):
            self.set(socket, value)
        for name, value in options.items():
            if name[0].isupper():
                self.set(made.inputs[name.replace("_", " ")], value)
        return made

    def out(self, kind: str, *values: Value, **options: Value) -> NodeSocket:
        """A new node's first output."""
        return next(each for each in self.node(kind, *values, **options).outputs if each.enabled)

    def call(self, group: NodeTree, *values: Value, **options: Value) -> bpy.types.NodeOutputs:
        return self.node(f"{self.type}NodeGroup", *values, node_tree=group, **options).outputs

    def set(self, socket: NodeSocket, value: Value) -> None:
        if self._deferred is None:
            self._set_now(socket, value)
        else:
            self._deferred.append(partial(self._set_now, socket, value))

    def _set_now(self, socket: NodeSocket, value: Value) -> None:
        if isinstance(value, NodeSocket):
            self.tree.links.new(value, socket)
        elif isinstance(value, int | float):
            put(socket, (value,) * 3 if socket.type == "VECTOR" else int(value) if socket.type == "INT" else value)
        elif value is not None:
            put(socket, value)

    def capture(
        self, geometry: Value, fields: Sequence[tuple[Value, Kind]], domain: str = "POINT"
    ) -> tuple[NodeSocket, list[NodeSocket]]:
        """Evaluates fields together, so that what they share is computed once."""
        made = self.node("GeometryNodeCaptureAttribute", geometry, domain=domain)
        for number, (field, kind) in enumerate(fields):
            holds = "VECTOR" if kind is Kind.VECTOR else "INT" if kind is Kind.INT else "FLOAT"
            cast(bpy.types.GeometryNodeCaptureAttribute, made).capture_items.new(holds, f"v{number}")
            self.set(made.inputs[f"v{number}"], field)
        return made.outputs[0], [made.outputs[f"v{number}"] for number in range(len(fields))]

    def store(self, geometry: Value, name: str, value: Value, kind: str, domain: str = "POINT") -> NodeSocket:
        return self.out(
            "GeometryNodeStoreNamedAttribute", geometry, Name=name, Value=value, data_type=kind, domain=domain
        )

    def join(self, geometries: Sequence[Value]) -> NodeSocket:
        made = self.node("GeometryNodeJoinGeometry")
        for geometry in reversed(geometries):  # the last link comes first
            self.set(made.inputs[0], geometry)
        return made.outputs[0]

    def components(self, vector: Value) -> bpy.types.NodeOutputs:
        if vector not in self._split:
            self._split[vector] = self.node("ShaderNodeSeparateXYZ", vector).outputs
        return self._split[vector]


def put(socket: NodeSocket, value: Value) -> None:
    """Sets a socket only if it differs."""
    old = socket.default_value  # pyright: ignore[reportAttributeAccessIssue]
    if (old[:] if isinstance(value, tuple) else old) != value:
        socket.default_value = value  # pyright: ignore[reportAttributeAccessIssue]
