"""An effect as frozen data, and the one declaration of every setting."""

import math
from dataclasses import dataclass
from typing import Any

from .easing import EASINGS
from .settings import (
    MIN_MAX,
    XYZ,
    Choice,
    Curve,
    CurveSetting,
    ImageSetting,
    MeshSetting,
    Number,
    Palette,
    Ramp,
    RampSetting,
    Range,
    Text,
    Toggle,
    Vector,
    Whole,
)

MAX_LAYERS = 64
MAX_COUNT = 10_000_000
MAX_SECONDS = 3600.0
MAX_SEED = 2**31 - 1
FAR = 1e6

ZERO: Vector = (0.0, 0.0, 0.0)
TURN = (-math.tau, math.tau)


@dataclass(frozen=True)
class Section:
    label: str
    toggle: str = ""  # the setting that is the checkbox in its header
    parent: str = ""


SECTIONS = {
    "emission": Section("Emission"),
    "volume": Section("Spawn Volume"),
    "motion": Section("Motion"),
    "drag": Section("Drag", "use_drag", "motion"),
    "rotation": Section("Rotation", "use_rotation"),
    "size": Section("Size"),
    "size_fade": Section("Fade", "use_size_fade", "size"),
    "size_curve": Section("Over Life", "use_size_curve", "size"),
    "color": Section("Color"),
    "end_colors": Section("End Colors", "use_end_colors", "color"),
    "color_ramp": Section("Over Life", "use_color_ramp", "color"),
    "alpha": Section("Alpha"),
    "alpha_fade": Section("Fade", "use_alpha_fade", "alpha"),
    "alpha_curve": Section("Over Life", "use_alpha_curve", "alpha"),
    "display": Section("Display"),
}


def _easing_option(name: str) -> tuple[str, str, str]:
    direction, _, family = name.rpartition("_")
    feel = {"": "Constant pace", "IN": "Starts slowly", "OUT": "Ends slowly", "IN_OUT": "Starts and ends slowly"}
    return name, f"{family} {direction.replace('_', ' ')}".title().strip(), feel[direction]


def _is_burst(layer: Any) -> bool:
    return layer.emission == "BURST"


def _is_textured(layer: Any) -> bool:
    return layer.appearance == "TEXTURE"


# fmt: off
@dataclass(frozen=True)
class Layer:
    """One kind of particle. Each particle draws its own value evenly from every range, in either order."""

    name: str = Text("Name", "The layer's name")("Layer")
    mute: bool = Toggle("Mute", "Leave this layer out")(False)
    solo: bool = Toggle("Solo", "Show only the layers that are soloed")(False)

    emission: str = Choice("Mode", "When particles are born", (
        ("RATE", "Rate", "A number of particles each second"),
        ("COUNT", "Count", "A number of particles, spread evenly over the duration"),
        ("BURST", "Burst", "A number of particles, all at once"),
        ("DISTANCE", "Distance", "A number of particles for each meter that the emitter travels"),
    ), section="emission")("RATE")
    rate: float = Number(
        "Per Second", "Particles born each second. Fractions add up", 0, MAX_COUNT, (0, 10_000),
        section="emission", when=lambda layer: layer.emission == "RATE")(50.0)
    count: int = Whole(
        "Count", "Particles in one burst, or in one duration", 0, MAX_COUNT,
        section="emission", when=lambda layer: layer.emission in ("COUNT", "BURST"))(100)
    density: float = Number(
        "Per Meter", "Particles born for each meter that the emitter travels", 0, MAX_COUNT, (0, 1000),
        section="emission", when=lambda layer: layer.emission == "DISTANCE")(10.0)
    loop: bool = Toggle(
        "Loop", "Keep emitting after the duration. A burst repeats once in each duration", section="emission")(True)
    duration: float = Number(
        "Duration", "How long emission lasts, or the time between repeated bursts", 1e-4, MAX_SECONDS, (0.01, 20),
        "SECONDS", section="emission",
        when=lambda layer: layer.emission == "COUNT" or layer.loop == _is_burst(layer))(1.0)
    delay: float = Number(
        "Delay", "Time from the start of a play until this layer begins", 0, MAX_SECONDS, (0, 10), "SECONDS",
        section="emission")(0.0)
    prewarm: bool = Toggle(
        "Prewarm", "Start as if the layer had already been emitting for a whole life", section="emission")(False)
    life: Range = Number(
        "Life", "How long a particle lives", 0, MAX_SECONDS, (0, 10), "SECONDS", MIN_MAX,
        section="emission")((1.0, 2.0))
    seed: int = Whole("Seed", "Picks this layer's random pattern", 0, MAX_SEED, section="emission")(0)

    volume: Vector = Number(
        "Size", "The edges of the box in which particles are born", 0, FAR, (0, 10), "METERS", XYZ,
        section="volume")(ZERO)
    offset: Vector = Number(
        "Offset", "Where the middle of the box is, from the emitter", -FAR, FAR, (-10, 10), "METERS", XYZ,
        section="volume")(ZERO)
    local_volume: bool = Toggle(
        "Turn with Emitter", "Align the box to the emitter's axes instead of the world's", section="volume")(True)

    speed: Range = Number(
        "Speed", "Speed at birth. A particle with a negative speed lives its life backwards",
        -FAR, FAR, (-20, 20), "SPEED", MIN_MAX, section="motion")((1.0, 2.0))
    direction_min: Vector = Number(
        "Direction Min", "One corner of the box that directions point into", -FAR, FAR, (-1, 1), "", XYZ,
        section="motion")((-0.3, -0.3, 1.0))
    direction_max: Vector = Number(
        "Direction Max", "The opposite corner of the box that directions point into", -FAR, FAR, (-1, 1), "", XYZ,
        section="motion")((0.3, 0.3, 1.0))
    local_direction: bool = Toggle(
        "Turn with Emitter", "Take the direction in the emitter's axes instead of the world's", section="motion")(True)
    gravity: Vector = Number(
        "Gravity", "Constant acceleration, in the world's axes", -FAR, FAR, (-20, 20), "ACCELERATION", XYZ,
        section="motion")(ZERO)
    easing: str = Choice(
        "Easing", "The pace of travel, of the change to the end color, and of the fades",
        tuple(map(_easing_option, EASINGS)), section="motion")("LINEAR")
    space: str = Choice("Space", "What particles do when the emitter moves", (
        ("WORLD", "World", "Particles stay behind"),
        ("LOCAL", "Local", "Particles move with the emitter"),
    ), section="motion")("WORLD")
    inherit_velocity: float = Number(
        "Inherit Velocity", "How much of the emitter's velocity a particle takes at birth", -100, 100, (0, 1),
        "FACTOR", section="motion", when=lambda layer: layer.space == "WORLD")(0.0)
    use_drag: bool = Toggle("Drag", "Slow particles down, as air does")(False)
    drag: float = Number(
        "Drag", "Velocity decays as exp(-drag \N{MULTIPLICATION SIGN} seconds)", 0, 1000, (0, 10), section="drag")(1.0)

    use_rotation: bool = Toggle("Rotation", "Give particles an angle and a spin")(False)
    rotation_min: Vector = Number(
        "Start Min", "Least angle at birth. Z turns a sprite in its own plane", -FAR, FAR, TURN, "RADIANS", XYZ,
        section="rotation")(ZERO)
    rotation_max: Vector = Number(
        "Start Max", "Greatest angle at birth. Z turns a sprite in its own plane", -FAR, FAR, TURN, "RADIANS", XYZ,
        section="rotation")((0.0, 0.0, 6.2831855))
    spin_min: Vector = Number(
        "Spin Min", "Least turn each second, about the particle's own axes", -FAR, FAR, TURN, "RADIANS", XYZ,
        section="rotation")(ZERO)
    spin_max: Vector = Number(
        "Spin Max", "Greatest turn each second, about the particle's own axes", -FAR, FAR, TURN, "RADIANS", XYZ,
        section="rotation")(ZERO)

    size: Range = Number(
        "Size", "A sprite's width, or a mesh's longest side", 0, FAR, (0, 5), "METERS", MIN_MAX,
        section="size")((0.05, 0.1))
    use_size_fade: bool = Toggle("Size Fade", "Grow in after birth and shrink away before death")(False)
    size_fade: Range = Number(
        "Fade", "The parts of life at which growing ends and shrinking begins", 0, 1, None, "FACTOR",
        ("In Until", "Out From"), section="size_fade")((0.1, 0.9))
    use_size_curve: bool = Toggle("Size over Life", "Multiply the size by a curve")(False)
    size_curve: Curve = CurveSetting(
        "Size Curve", "Factor on the size, from birth at the left to death at the right",
        section="size_curve")(Curve(((0.0, 0.0, "AUTO"), (1.0, 1.0, "AUTO"))))

    colors: tuple[Vector, ...] = Palette(
        "Colors", "Each particle picks one of these at birth", section="color")(((1.0, 1.0, 1.0),))
    intensity: float = Number("Intensity", "Factor on the color", 0, FAR, (0, 20), section="color")(1.0)
    use_end_colors: bool = Toggle("End Colors", "Blend to a second color over the life")(False)
    end_colors: tuple[Vector, ...] = Palette(
        "End Colors", "Each particle picks one of these to end on", section="end_colors")(((1.0, 1.0, 1.0),))
    use_color_ramp: bool = Toggle("Color over Life", "Multiply color and alpha by a ramp")(False)
    color_ramp: Ramp = RampSetting(
        "Color Ramp", "Factor on color and alpha, from birth at the left to death at the right",
        section="color_ramp")(Ramp(((0.0, 1.0, 1.0, 1.0, 1.0), (1.0, 1.0, 0.2, 0.02, 1.0))))

    alpha: float = Number("Alpha", "How opaque particles are", 0, 1, None, "FACTOR", section="alpha")(1.0)
    use_alpha_fade: bool = Toggle("Alpha Fade", "Fade in after birth and out before death")(False)
    alpha_fade: Range = Number(
        "Fade", "The parts of life at which fading in ends and fading out begins", 0, 1, None, "FACTOR",
        ("In Until", "Out From"), section="alpha_fade")((0.1, 0.5))
    use_alpha_curve: bool = Toggle("Alpha over Life", "Multiply the alpha by a curve")(False)
    alpha_curve: Curve = CurveSetting(
        "Alpha Curve", "Factor on the alpha, from birth at the left to death at the right",
        section="alpha_curve")(Curve(((0.0, 1.0, "AUTO"), (1.0, 0.0, "AUTO"))))

    orientation: str = Choice("Draw As", "How a particle is turned", (
        ("BILLBOARD", "Billboard", "Face the view"),
        ("STRETCHED", "Stretched", "Face the view, and stretch along the velocity"),
        ("MESH", "Mesh", "Turn freely in space, as a quad or as a mesh object"),
    ), section="display")("BILLBOARD")
    stretch: float = Number(
        "Stretch", "Length is size \N{MULTIPLICATION SIGN} (1 + speed \N{MULTIPLICATION SIGN} stretch)", 0, FAR,
        (0, 10), section="display", when=lambda layer: layer.orientation == "STRETCHED")(1.0)
    mesh: str = MeshSetting(
        "Object", "The mesh object to draw for each particle. Without one, it is a quad",
        section="display", when=lambda layer: layer.orientation == "MESH")("")
    appearance: str = Choice("Appearance", "What fills a particle", (
        ("SQUARE", "Solid", "The whole quad or mesh"),
        ("DISC", "Disc", "A disc with a hard edge"),
        ("GLOW", "Glow", "A bright core that fades toward its edge"),
        ("TEXTURE", "Texture", "An image"),
    ), section="display")("GLOW")
    texture: str = ImageSetting("Texture", "The image on each particle", section="display", when=_is_textured)("")
    use_texture_color: bool = Toggle(
        "Use Texture Color", "Multiply by the image's color as well as by its alpha",
        section="display", when=_is_textured)(True)
    sides: str = Choice("Sides", "Which sides of a face are visible", (
        ("BOTH", "Both", "Faces are visible from both sides"),
        ("FRONT", "Front", "Faces are invisible from behind"),
        ("BACK", "Back", "Faces are invisible from the front"),
    ), section="display", when=lambda layer: layer.orientation == "MESH" or layer.use_rotation
        or layer.sides != "BOTH")("BOTH")
    blend: str = Choice("Blend", "How particles combine with what is behind them", (
        ("ADDITIVE", "Additive", "Add light, as fire and sparks do"),
        ("NORMAL", "Normal", "Cover what is behind, as smoke does"),
    ), section="display")("ADDITIVE")
    sort: bool = Toggle(
        "Sort by Depth", "Draw far particles first. Otherwise older ones are drawn first",
        section="display", when=lambda layer: layer.blend == "NORMAL")(True)


@dataclass(frozen=True)
class Effect:
    name: str = "Effect"
    layers: tuple[Layer, ...] = ()
    use_loop: bool = Toggle("Exact Loop", "Repeat the very same particles, for a seamless loop")(False)
    loop_frames: int = Whole("Frames", "The length of the loop", 1, 1_000_000)(96)

    def playing(self) -> list[tuple[int, Layer]]:
        """The layers that mute and solo leave on, with their positions in the list. Solo wins over mute."""
        soloing = any(layer.solo for layer in self.layers)
        return [(index, each) for index, each in enumerate(self.layers) if (each.solo if soloing else not each.mute)]
# fmt: on
