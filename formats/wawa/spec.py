"""The library's names and defaults, and the shape of a document."""

from typing import Literal, NotRequired, TypedDict, get_args

from ...core.model.menus import Appearance, Easing, Orientation
from ..datatypes import JsonObject

RenderMode = Literal["mesh", "billboard", "stretchBillboard"]

QUAD_WIDTH = 0.5  # of the library's default geometry
EASING_NAMES: dict[Easing, str] = {name: f"ease{name.title().replace('_', '')}" for name in get_args(Easing)}
ORIENTATIONS: dict[RenderMode, Orientation] = {
    "mesh": "MESH",
    "billboard": "BILLBOARD",
    "stretchBillboard": "STRETCHED",
}
APPEARANCES: dict[int, Appearance] = {0: "SQUARE", 1: "DISC"}

# What the library uses for a missing key. Its README lists other values.
POOL_DEFAULTS: JsonObject = {
    "nbParticles": 1000, "intensity": 1, "renderMode": "mesh", "stretchScale": 1, "fadeSize": [0.1, 0.9],
    "fadeAlpha": [0, 1], "gravity": [0, 0, 0], "frustumCulled": True, "appearance": 0, "easeFunction": "easeLinear",
    "blendingMode": 2, "side": 0, "depthTest": True, "shadingHooks": {},
}  # fmt: skip
EMITTER_DEFAULTS: JsonObject = {
    "duration": 1, "nbParticles": 1000, "spawnMode": "time", "loop": False, "delay": 0, "particlesLifetime": [0.1, 1],
    "speed": [5, 20], "size": [0.1, 1], "startPositionMin": [-1, -1, -1], "startPositionMax": [1, 1, 1],
    "directionMin": [0, 0, 0], "directionMax": [0, 0, 0], "startRotationMin": [0, 0, 0], "startRotationMax": [0, 0, 0],
    "rotationSpeedMin": [0, 0, 0], "rotationSpeedMax": [0, 0, 0], "colorStart": ["white", "skyblue"], "colorEnd": [],
}  # fmt: skip


class Pool(TypedDict):
    name: str
    settings: JsonObject
    geometry: NotRequired[JsonObject]
    alphaMap: NotRequired[str]


class Emitter(TypedDict):
    emitter: str  # its pool's name
    position: list[float]
    localDirection: bool
    settings: JsonObject


class Document(TypedDict):
    particles: list[Pool]
    emitters: list[Emitter]
