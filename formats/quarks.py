"""Writes three.quarks JSON, with a particle system for each layer and each pair of its colours."""

import hashlib
import itertools
import json
import math
import uuid
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..core import probes
from ..core.assets import Preset
from ..core.layer import EVENTS, Layer
from ..core.parts import used_objects
from ..core.settings import Vector
from . import quarks_values as values
from . import three
from .losses import COMMON, Losses
from .quarks_values import between, constant
from .three import plain, y_up

UPDATES = 60  # a second. The library steps, so drag and trails are tuned to this rate.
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
_MODES = {"BILLBOARD": 0, "RIBBON": 0, "STRETCHED": 1, "VELOCITY": 1, "MESH": 2, "GROUND": 4, "UPRIGHT": 5}
_TRAIL = 3
_PROGRESS = np.linspace(0, 1, 65)
_SAMPLES = 2048
_WHITE: Vector = (1.0, 1.0, 1.0)
_IDENTITY = np.eye(4, dtype=int).ravel().tolist()
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], float)


def _share(count: int, part: int, parts: int) -> int:
    return count // parts + (part < count % parts)


def _emission(layer: Layer, parent: Layer | None, part: int, parts: int, linger: float, lost: Losses) -> dict[str, Any]:
    """For one of the systems that share a layer's colours. It stays awake for `linger` after its last birth."""
    is_burst = layer.emission in ("BURST", "BIRTH", "DEATH")
    loop, duration, delay = layer.loop and not parent, layer.duration, layer.delay
    bursts = [(0.0, layer.count)] * is_burst
    if layer.use_bursts and not parent:
        bursts += [
            (each.time + repeat * each.interval, each.count)
            for each in layer.bursts
            for repeat in range(min(each.repeats, 1000))
        ]
        if any(each.repeats > 1000 for each in layer.bursts):
            lost.add(layer, "only the first 1,000 repeats of Extra Bursts are kept")
    if parent and not is_burst:
        duration = sum(parent.life) / 2
        if parent.life[0] != parent.life[1] or delay:
            lost.add(layer, "Along Path lasts for the parent's average life, from its present position")
    has_curve = layer.use_rate_curve and not is_burst and not parent
    gains = np.maximum(layer.rate_curve.samples[::8], 0) if has_curve else np.ones(2)
    if layer.emission == "COUNT" and gains.any():
        gains /= ((gains[1:] + gains[:-1]) / 2).mean()
    gains = (
        gains
        / parts
        * {
            "RATE": layer.rate,
            "PATH": layer.rate,
            "COUNT": layer.count / duration if duration else 0,
            "DISTANCE": layer.density,
        }.get(layer.emission, 0)
    )

    last_burst = max((time for time, _ in bursts), default=0)
    total = delay + max(duration * (not is_burst), last_burst + 0.1 * bool(bursts), 1e-3)
    total += linger
    is_warm = layer.prewarm and not parent
    if loop and not (bursts or has_curve):
        delay *= not is_warm
        total = 1e6 if delay else max(*layer.life, 0.1)  # a prewarm runs for one duration
        duration = total - delay
    elif loop:
        total = duration
        if delay + last_burst >= duration or (delay and not is_burst):
            lost.add(layer, "Delay and late bursts are folded into the looping duration")
        bursts, delay = [((time + delay) % duration, count) for time, count in bursts], 0
    if is_warm and (not loop or total < max(layer.life)):
        lost.add(layer, "Prewarm runs for only one looping duration")

    edges = (delay + np.linspace(0, duration, len(gains))) / total
    pieces = (
        [(0, 0, 0)] * bool(delay)
        + list(zip(edges[:-1], gains[:-1], gains[1:], strict=True))
        + [(edges[-1], 0, 0)] * bool(edges[-1] < 1 - 1e-9)
    )
    flow = constant(gains[0]) if len(pieces) == 1 or not gains.any() else values.lines(*zip(*pieces, strict=True))
    by_distance = layer.emission == "DISTANCE"
    return {
        "looping": loop,
        "prewarm": is_warm and loop,
        "duration": plain(total),
        "emissionOverTime": constant(0) if by_distance else flow,
        "emissionOverDistance": flow if by_distance else constant(0),
        "emissionBursts": [
            {
                "time": plain(delay + time),
                "count": constant(_share(count, part, parts)),
                "probability": 1,
                "interval": 0.1,
                "cycle": 1,
            }
            for time, count in sorted(bursts)
        ],
    }


def _motion(layer: Layer, lost: Losses) -> list[dict[str, Any]]:
    drag = layer.drag * layer.use_drag
    pull = np.add(layer.gravity, np.multiply(layer.wind, drag))
    behaviors: list[dict[str, Any]] = []
    if pull.any():
        behaviors.append({"type": "ApplyForce", "direction": plain(y_up(pull)), "magnitude": constant(1)})
    if drag:
        # Each update keeps UPDATES / (UPDATES + drag) of the speed, which gives the true distance and terminal speed.
        behaviors.append(
            {
                "type": "LimitSpeedOverLife",
                "speed": constant(0),
                "dampen": plain(drag / (UPDATES + drag) * UPDATES / 20),
            }
        )
    if layer.easing != "LINEAR" and behaviors:
        lost.add(layer, "Easing of the travel is left out, since it would also ease gravity and drag")
    elif layer.easing != "LINEAR":
        paces = np.diff(probes.over_life(layer, _WHITE, _WHITE, _PROGRESS)[3]) / np.diff(_PROGRESS)
        behaviors.append({"type": "SpeedOverLife", "speed": values.lines(_PROGRESS[:-1], paces, paces)})
    if min(layer.speed) < 0:
        lost.add(layer, "particles with a negative Speed fly the other way, instead of living backwards")
    if not layer.local_direction or (
        not layer.local_volume and np.ptp(probes.launches(layer, None, 8)[0], axis=0).any()
    ):
        lost.add(layer, "the Shape and the Direction will turn with the emitter")
    return behaviors


def _rotation(layer: Layer, mode: int, lost: Losses) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    start, spin = three.turns(layer)
    if mode == 2:
        if spin.any(axis=0).sum() > 1:
            lost.add(layer, "a Spin on several axes becomes a turn about one slanted axis")
        return values.euler(start, "XYZ"), [
            {"type": "Rotation3DOverLife", "angularVelocity": values.euler(spin, "ZYX")}
        ] * bool(spin.any())
    kept = np.array((0, 0, mode not in (1, _TRAIL)))
    if layer.use_rotation and (np.array([layer.rotation_min, layer.rotation_max, *spin]) * (1 - kept)).any():
        lost.add(layer, "Rotation is kept only about the axes that this render mode turns")
    return between(*start[:, 2]), [{"type": "RotationOverLife", "angularVelocity": between(*spin[:, 2])}] * bool(
        spin[:, 2].any()
    )


def _flipbook(layer: Layer, lost: Losses) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    if not (layer.use_flipbook and three.mask_of(layer) == "TEXTURE"):
        return {"uTileCount": 1, "vTileCount": 1, "startTileIndex": constant(0)}, []
    tiles = min(layer.tiles or math.inf, layer.columns * layer.rows)
    is_still = layer.flipbook_mode == "RANDOM"
    settings = {
        "uTileCount": layer.columns,
        "vTileCount": layer.rows,
        "blendTiles": layer.use_tile_blend and not is_still,
    }
    settings["startTileIndex"] = between(0, (tiles - 1e-3) * is_still)
    laps = 1.0
    if "RATE" in layer.flipbook_mode:
        laps = min(max(layer.flipbook_rate * sum(layer.life) / 2 / tiles, 1e-6), 200)
        if layer.flipbook_mode != "RATE" or layer.life[0] != layer.life[1] or laps == 200:
            lost.add(layer, "the Flipbook plays from its first tile, at the right rate for an average life")
    # Each lap runs up to the last tile and holds there, since the library would blend on into an unused one.
    pieces = [
        (lap + at, first, tiles - 1)
        for lap in range(math.ceil(laps))
        for at, first in ((0, 0), (1 - 1 / tiles, tiles - 1))
    ]
    pieces = [
        (at / laps, first, min(last, first + (laps - at) * tiles))
        for at, first, last in pieces[tiles == 1 :]
        if at < laps
    ]
    return settings, [] if is_still else [{"type": "FrameOverLife", "frame": values.lines(*zip(*pieces, strict=True))}]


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
        if mode == 2 and "mesh" in used_objects(layer):
            mesh = self.preset.meshes[layer.mesh]
            corners, uvs = (
                mesh.vertices[mesh.triangles.ravel()].astype(float) / mesh.longest_side,
                mesh.uvs.astype(float),
            )
        if layer.use_proportions:
            corners = (corners - layer.pivot) * layer.proportions
        if mode == 1:  # the library stretches along X, back from the particle
            corners = np.column_stack([-corners[:, 1] - 0.5, corners[:, 0], corners[:, 2]])
        return self.shared("geometries", values.geometry(corners, uvs))

    def look(self, layer: Layer, is_shown: bool) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The settings and behaviours that all of a layer's systems share."""
        lost, mode = self.lost, _TRAIL if layer.use_trail else _MODES[layer.orientation]
        lost.add_unhandled(layer, _HANDLED)
        if layer.orientation in ("RIBBON", "VELOCITY"):
            lost.add(layer, f"Draw As becomes a {'stretched ' * (layer.orientation == 'VELOCITY')}billboard")
        if layer.blend == "NORMAL" and layer.sort:
            lost.add(layer, "Sort by Depth is left out")
        (rotation, spins), (tiles, frames) = (
            _rotation(layer, mode, lost),
            _flipbook(replace(layer, use_flipbook=layer.use_flipbook and mode != _TRAIL), lost),
        )
        renderer: dict[str, Any] = {}
        behaviors = _motion(layer, lost) + spins + frames
        if mode == 1:
            renderer = {"speedFactor": max(layer.stretch * (layer.orientation == "STRETCHED"), 1e-4), "lengthFactor": 1}
        if mode == _TRAIL:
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
                layer.colors or [_WHITE], (layer.end_colors or [_WHITE]) if layer.use_end_colors else [_WHITE]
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
        for part, pair in enumerate(pairs):
            sizes, colors, alphas, _ = probes.over_life(replace(layer, intensity=1), *pair, _PROGRESS)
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
            system = settings | _emission(layer, parent, part, len(pairs), linger, lost)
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
