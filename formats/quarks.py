"""Writes three.quarks JSON, with a particle system for each layer and each pair of its colours."""

import hashlib
import itertools
import json
import uuid
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.evaluation import probes
from ..core.evaluation.drawables import used_objects
from ..core.model.assets import Preset
from ..core.model.layer import Layer
from ..core.model.menus import EVENTS
from ..core.model.settings import Vector
from . import quarks_behaviors, three
from . import quarks_values as values
from .losses import COMMON, Losses
from .quarks_behaviors import MESH, PROGRESS, STRETCHED, TRAIL, UPDATES, WHITE
from .quarks_values import between, constant
from .three import y_up

MAX_COLOR_PAIRS = 12

_HANDLED = (
    *COMMON,
    "parent",
    "inherit_color",
    "density",
    "prewarm",
    "use_rate_curve",
    "use_proportions",
    "use_trail",
    "space",
)
_MODES = {
    "BILLBOARD": 0,
    "RIBBON": 0,
    "STRETCHED": STRETCHED,
    "VELOCITY": STRETCHED,
    "MESH": MESH,
    "GROUND": 4,
    "UPRIGHT": 5,
}
_SAMPLES = 2048
_IDENTITY = np.eye(4, dtype=int).ravel().tolist()
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], float)


class _Writer:
    def __init__(self, preset: Preset, pictures: Mapping[str, Any]) -> None:
        self.preset, self.pictures, self.lost = preset, pictures, Losses()
        self.shown = dict(self.lost.playing(preset.effect))
        self.tables: dict[str, dict[str, Any]] = {
            name: {} for name in ("geometries", "materials", "textures", "images")
        }
        self.systems: list[dict[str, Any]] = []

    def shared(self, table: str, entry: dict[str, Any]) -> str:
        key = str(uuid.UUID(bytes=hashlib.sha256(json.dumps(entry).encode()).digest()[:16]))
        self.tables[table][key] = {"uuid": key} | entry
        return key

    def material(self, layer: Layer, is_shown: bool) -> str:
        material = {"type": "MeshBasicMaterial", "transparent": True, "depthWrite": False, "visible": is_shown}
        material |= {"blending": three.BLENDING[layer.blend], "side": three.SIDES[layer.sides]}
        mask = "BAND" if layer.use_trail else three.mask_of(layer)
        if mask != "SQUARE":
            pixels = three.picture(layer, self.pictures, mask)
            if max(pixels.shape) > values.MAX_SIDE:
                self.lost.add(layer, f"the Texture is scaled down to {values.MAX_SIDE} pixels")
            image = self.shared("images", values.image(pixels.swapaxes(0, 1) if layer.use_trail else pixels))
            sampling = {
                "colorSpace": "srgb",
                "flipY": False,
                "generateMipmaps": True,
                "minFilter": 1008,
                "magFilter": 1006,
            }
            material["map"] = self.shared("textures", {"image": image} | sampling)
        return self.shared("materials", material)

    def shape(self, layer: Layer, mode: int) -> str:
        corners, uvs = np.pad(_SQUARE - 0.5, ((0, 0), (0, 1))), _SQUARE
        if mode == MESH and "mesh" in used_objects(layer):
            mesh = self.preset.meshes[layer.mesh]
            corners, uvs = (
                mesh.vertices[mesh.triangles.ravel()].astype(float) / mesh.longest_side,
                mesh.uvs.astype(float),
            )
        if layer.use_proportions:
            corners = (corners - layer.pivot) * layer.proportions
        if mode == STRETCHED:  # the library stretches along X, back from the particle
            corners = np.column_stack([-corners[:, 1] - 0.5, corners[:, 0], corners[:, 2]])
        return self.shared("geometries", values.geometry(corners, uvs))

    def look(self, layer: Layer, is_shown: bool) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The settings and behaviours that all of a layer's systems share."""
        lost, mode = self.lost, TRAIL if layer.use_trail else _MODES[layer.orientation]
        lost.add_unhandled(layer, _HANDLED)
        if layer.orientation in ("RIBBON", "VELOCITY"):
            lost.add(layer, f"Draw As becomes a {'stretched ' * (layer.orientation == 'VELOCITY')}billboard")
        if layer.blend == "NORMAL" and layer.sort:
            lost.add(layer, "Sort by Depth is left out")
        (rotation, spins), (tiles, frames) = (
            quarks_behaviors.rotation(layer, mode, lost),
            quarks_behaviors.flipbook(replace(layer, use_flipbook=layer.use_flipbook and mode != TRAIL), lost),
        )
        renderer: dict[str, Any] = {}
        behaviors = quarks_behaviors.motion(layer, lost) + spins + frames
        if mode == STRETCHED:
            renderer = {"speedFactor": max(layer.stretch * (layer.orientation == "STRETCHED"), 1e-4), "lengthFactor": 1}
        if mode == TRAIL:
            lost.add(
                layer, f"the Trail is drawn without its particle, and has its length at {UPDATES} updates a second"
            )
            renderer = {
                "startLength": constant(max(round(layer.trail_length * UPDATES), 2)),
                "followLocalOrigin": False,
            }
            width = sum(layer.size) / 2 * layer.trail_width
            behaviors.append({"type": "WidthOverLength", "width": values.curve(np.array((width, 0.3 * width)))})
        starts, directions = probes.launches(layer, self.preset.meshes.get(layer.shape_object), _SAMPLES)
        source = self.shared("geometries", values.launch_points(y_up(starts + layer.offset), y_up(directions)))
        return {
            "version": "3.0",
            "autoDestroy": False,
            "shape": {"type": "mesh_surface", "geometry": source, "mesh": source},
            "startLife": between(*layer.life),
            "startSpeed": between(*layer.speed) if directions.any() else constant(0),
            "startSize": between(*layer.size),
            "startRotation": rotation,
            "startColor": {"type": "ConstantColor", "color": dict.fromkeys("rgba", 1)},
            "instancingGeometry": self.shape(layer, mode),
            "material": self.material(layer, is_shown),
            "layers": 1,
            "renderMode": mode,
            "rendererEmitterSettings": renderer,
            "worldSpace": layer.space == "WORLD" or layer.emission in EVENTS,
            **tiles,
        }, behaviors

    def pairs(self, layer: Layer) -> list[tuple[Vector, Vector]]:
        """The library cannot pick from a palette, so each pair of a start and an end colour is a system."""
        pairs = list(
            itertools.product(
                layer.colors or [WHITE], (layer.end_colors or [WHITE]) if layer.use_end_colors else [WHITE]
            )
        )
        most = min(layer.count, MAX_COLOR_PAIRS) if layer.emission in ("BURST", "BIRTH", "DEATH") else MAX_COLOR_PAIRS
        if len(pairs) > max(most, 1):
            self.lost.add(layer, f"only {max(most, 1)} of the {len(pairs)} Colors are kept")
        return pairs[: max(most, 1)]

    def is_needed(self, index: int) -> bool:
        return index in self.shown or any(map(self.is_needed, self.children(index)))

    def children(self, index: int) -> list[int]:
        return [
            at for at, each in enumerate(self.preset.effect.layers) if each.parent == index and each.emission in EVENTS
        ]

    def add(self, index: int, parent: Layer | None, tint: Any) -> list[str]:
        """Writes a layer's systems and those of its sub-emitters, and returns the layer's own."""
        layer, lost = self.preset.effect.layers[index], self.lost
        if layer.emission == "BOUNCE":
            for at in (index, *self.children(index)):
                lost.add(
                    self.preset.effect.layers[at], "the layer is left out: three.quarks has no ground to bounce on"
                )
            return []
        if parent and parent.use_rotation:
            lost.add(layer, "the Shape and the Direction will turn with the parent particle")
        settings, behaviors = self.look(layer, index in self.shown)
        pairs, made = self.pairs(layer), []
        # A system that has ended no longer runs its sub-emitters, not even those of its last particles.
        delays = [self.preset.effect.layers[child].delay for child in self.children(index)]
        linger = max(layer.life) + max(delays) + 0.5 if delays and not parent else 0
        # The library colours and sizes a particle before it ages it, so its curves run one update ahead.
        ahead = np.minimum(PROGRESS + 2 / (UPDATES * max(sum(layer.life), 0.1)), 1)
        for part, pair in enumerate(pairs):
            sizes, colors, alphas, _ = probes.over_life(replace(layer, intensity=1), *pair, ahead)
            colors = colors * (tint if layer.inherit_color and parent else 1)
            own = [*behaviors, {"type": "SizeOverLife", "size": values.curve(sizes)}]
            own.append({"type": "ColorOverLife", "color": values.gradient(colors * layer.intensity, alphas)})
            for child in filter(self.is_needed, self.children(index)):
                each = self.preset.effect.layers[child]
                if each.emission == "PATH" and each.inherit_color and np.ptp(colors, axis=0).any():
                    lost.add(each, "Inherit Color takes the parent's first color")
                for system in self.add(child, layer, colors[-1 if each.emission == "DEATH" else 0]):
                    spawning = {
                        "mode": int(each.emission != "DEATH"),
                        "emitProbability": 1,
                        "useVelocityAsBasis": False,
                    }
                    own.append({"type": "EmitSubParticleSystem", "subParticleSystem": system} | spawning)
            made.append(str(uuid.UUID(int=len(self.systems) + 1)))
            system = settings | quarks_behaviors.emission(layer, parent, part, len(pairs), linger, lost)
            system |= {"onlyUsedByOther": parent is not None, "renderOrder": index, "behaviors": own}
            self.systems.append(
                {"uuid": made[-1], "type": "ParticleEmitter", "name": layer.name, "matrix": _IDENTITY, "ps": system}
            )
        return made


def encode(preset: Preset, pictures: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The document, and what was lost."""
    writer = _Writer(preset, pictures)
    for index, layer in enumerate(preset.effect.layers):
        if layer.emission not in EVENTS and writer.is_needed(index):
            writer.add(index, None, 1)
    root = {
        "uuid": str(uuid.UUID(int=0)),
        "type": "Group",
        "name": preset.effect.name,
        "matrix": _IDENTITY,
        "children": writer.systems,
    }
    tables = {name: list(entries.values()) for name, entries in writer.tables.items()}
    return {
        "metadata": {"version": 4.6, "type": "Object", "generator": "Emberline"},
        **tables,
        "object": root,
    }, writer.lost.lines()


def dump(document: Any) -> bytes:
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
