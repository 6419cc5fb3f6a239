"""Estimates the light that a world's nodes, or a lamp's, give off on average. A plain color is exact."""

import math
import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy import types
from bpy.types import Depsgraph, Image, Light, Node, NodeSocket, Scene, ShaderNodeTexSky, ShaderNodeTree, World

from .. import state
from ..core.evaluation import lamp_table
from ..core.history.track import Floats
from ..core.model import srgb
from ..properties.stubs import as_floats, image_size, present
from ..state import Until
from . import sky


class WorldLight(NamedTuple):
    radiance: Floats
    suns: tuple[Floats, ...] = ()  # the disc of each sky, as a table of one lamp
    is_animated: bool = False


NONE = WorldLight(np.zeros(3))

_UNKNOWN = 0.5  # for a texture whose mean is not known
_BINARY: dict[str, Callable[[Floats, Floats], Floats]] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "DIVIDE": lambda a, b: np.divide(a, b, out=np.zeros(3), where=b != 0),
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "MIX": lambda _, b: b,
}

# By `session_uid`: what an image was made from, and its mean.
_means: dict[int, tuple[object, Floats]] = state.container(Until.LOAD, {})
_checked: set[int] = state.container(Until.EDIT, set())


def _measure(image: Image) -> Floats:
    """As an equirectangular picture, whose rows shrink toward the poles."""
    width, height = image_size(image)
    if not width * height:
        return np.array((1.0, 0.0, 1.0))  # as Blender shows a missing image
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())  # pyright: ignore[reportAttributeAccessIssue, reportArgumentType]
    colors = pixels[..., : 3 if image.channels >= 3 else 1]
    space = present(image.colorspace_settings)
    if not image.is_float and not space.is_data and "Linear" not in space.name:  # floats are stored as linear
        colors = srgb.decode(colors[:: height // 512 + 1, :: width // 512 + 1])
    rows = np.nan_to_num(np.einsum("ijk->ik", colors).astype(float), posinf=0, neginf=0) / colors.shape[1]
    return np.ones(3) * np.average(rows, axis=0, weights=np.sin((np.arange(len(rows)) + 0.5) * math.pi / len(rows)))


def _image_mean(image: Image) -> Floats:
    uid = image.session_uid
    if uid not in _checked:
        _checked.add(uid)
        modified = None
        with suppress(OSError):
            modified = os.stat(bpy.path.abspath(image.filepath, library=image.library)).st_mtime_ns  # noqa: PTH116
        color, space = as_floats(image.generated_color)[:], present(image.colorspace_settings).name
        source = image.filepath, modified, space, color, image.generated_type, image.is_dirty
        if uid not in _means or _means[uid][0] != source:
            _means[uid] = source, _measure(image)
    return _means[uid][1]


class _Walk:
    """Follows links back from an output, with a mean color for every socket. `of_sky` gives a Sky Texture's."""

    def __init__(self, of_sky: Callable[[ShaderNodeTexSky], Floats]) -> None:
        self._of_sky = of_sky
        self._sources: dict[types.ID, dict[NodeSocket | None, NodeSocket | None]] = {}
        self._known: dict[tuple[NodeSocket, tuple[Node, ...]], Floats] = {}

    def into(self, socket: NodeSocket, groups: tuple[Node, ...] = ()) -> Floats:
        """`groups` are the group nodes that the socket is within."""
        tree = cast(ShaderNodeTree, socket.id_data)
        if tree not in self._sources:
            self._sources[tree] = {it.to_socket: it.from_socket for it in tree.links if it.is_valid and not it.is_muted}
        if source := self._sources[tree].get(socket):
            if (source, groups) not in self._known:
                self._known[source, groups] = self._out_of(source, groups)
            found = self._known[source, groups]
            return np.full(3, found.mean()) if socket.type == "VALUE" else found
        return _own_value(socket)

    def _out_of(self, socket: NodeSocket, groups: tuple[Node, ...]) -> Floats:
        node = present(socket.node)
        inputs = [each for each in node.inputs if each.enabled]

        def given(number: int) -> Floats:
            return self.into(inputs[number], groups)

        if node.mute:
            passed = (link.from_socket for link in node.internal_links if link.to_socket == socket)
            return next((self.into(present(each), groups) for each in passed), np.zeros(3))
        match node:
            case types.ShaderNodeBackground() | types.ShaderNodeEmission():
                return given(0) * given(1)
            case types.ShaderNodeAddShader():
                return given(0) + given(1)
            case types.ShaderNodeMixShader() | types.ShaderNodeMix() | types.ShaderNodeMixRGB():
                share, first = given(0).clip(0, 1), given(1)
                blend = _BINARY.get(getattr(node, "blend_type", "MIX"), _BINARY["MIX"])
                return first + (blend(first, given(2)) - first) * share
            case types.ShaderNodeMath() if node.operation in _BINARY:
                return _BINARY[node.operation](given(0), given(1))
            case types.ShaderNodeHueSaturation():
                color = given(4)
                return color + ((color.max() + (color - color.max()) * given(1)).clip(0) * given(2) - color) * given(3)
            case types.ShaderNodeLightPath():
                return np.full(3, float(socket.name == "Is Diffuse Ray"))
            case types.ShaderNodeRGB() | types.ShaderNodeValue():
                return _own_value(socket)
            case types.ShaderNodeBlackbody():
                return np.ones(3)
            case types.ShaderNodeValToRGB():
                ramp = present(node.color_ramp)
                return np.mean([as_floats(ramp.evaluate((step + 0.5) / 8))[:3] for step in range(8)], axis=0)
            case types.ShaderNodeTexEnvironment() | types.ShaderNodeTexImage() if node.image:
                return _image_mean(cast(Image, node.image.original))
            case ShaderNodeTexSky():
                return self._of_sky(node)
            case types.ShaderNodeGroup() if node.node_tree:
                ends = (it for it in node.node_tree.nodes if isinstance(it, types.NodeGroupOutput))
                inner = (each for end in ends if end.is_active_output for each in end.inputs)
                same = (each for each in inner if each.identifier == socket.identifier)
                return next((self.into(each, (*groups, node)) for each in same), np.zeros(3))
            case types.NodeGroupInput() if groups:
                same = (each for each in groups[-1].inputs if each.identifier == socket.identifier)
                return next((self.into(each, groups[:-1]) for each in same), np.zeros(3))
            case _ if socket.type == "SHADER" and not isinstance(node, types.NodeReroute):
                return np.zeros(3)
            case _:  # any other node is taken to adjust its main input a little
                main = [each for each in inputs if each.type == socket.type and not node.type.startswith("TEX_")]
                return self.into(main[0], groups) if main else np.full(3, _UNKNOWN)


def _own_value(socket: NodeSocket) -> Floats:
    value = getattr(socket, "default_value", 0)
    if socket.type in ("RGBA", "VECTOR"):
        return np.resize(np.array(cast("list[float]", value)[:]), 3)
    return np.full(3, float(value) if isinstance(value, int | float) else 0.0)


def _nodes(owner: World | Light) -> ShaderNodeTree | None:
    """Blender 5 always uses them."""
    return cast("ShaderNodeTree | None", owner.node_tree) if bpy.app.version >= (5, 0) or owner.use_nodes else None


def of_lamp(light: Light) -> Floats:
    """The factor that its nodes put on its color in Cycles."""
    output = tree.get_output_node("CYCLES") if (tree := _nodes(light)) else None
    return _Walk(sky.mean_radiance).into(output.inputs[0]) if output else np.ones(3)


def of_world(scene: Scene, depsgraph: Depsgraph, is_cycles: bool) -> WorldLight:
    """Only Cycles shows a sky's sun."""
    original = present(depsgraph.view_layer).world_override or scene.world
    if original is None:
        return NONE
    world, tree = original.evaluated_get(depsgraph), _nodes(original)
    is_animated = any(each and each.animation_data for each in (original, tree))
    if tree is None:
        return WorldLight(np.array(world.color[:]), (), is_animated)
    output = present(_nodes(world)).get_output_node("CYCLES" if is_cycles else "EEVEE")
    if output is None:
        return NONE
    skies: list[ShaderNodeTexSky] = []

    def of_sky(node: ShaderNodeTexSky) -> Floats:
        skies.append(node)
        return sky.mean_radiance(node)

    radiance = np.nan_to_num(_Walk(of_sky).into(output.inputs[0]))
    suns = []
    for node in skies if is_cycles else ():
        if (irradiance := sky.sun_irradiance(node)).any():
            # What the nodes after a sky do to its light, they do to its sun's.
            brighter = _Walk(lambda it, node=node: sky.mean_radiance(it) + (it == node)).into(output.inputs[0])
            power, direction = irradiance * (brighter - radiance), -sky.toward_sun(node)
            suns.append(lamp_table.rows(1, "SUN", power=power, direction=direction, cone=node.sun_size / 2))
    return WorldLight(radiance, tuple(suns), is_animated)
