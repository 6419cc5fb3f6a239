"""The library's small textures, computed from noise. Each is rows of straight-alpha sRGB floats, top row first."""

from functools import cache
from itertools import pairwise

import numpy as np
from bl_ext.user_default.emberline.core.model import srgb
from numpy.typing import NDArray

from .meshes import WING_POSES

Array = NDArray[np.floating]


def smooth(low: float, high: float, x: Array) -> Array:
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


@cache
def _lattice(seed: int) -> Array:
    return np.random.default_rng(seed).random((32, 32, 32), np.float32) * 2 - 1


def noise(x: Array, y: Array, z: Array | float, seed: int = 0, period: int = 32) -> Array:
    """Value noise in -1 to 1, which repeats along Y after `period`."""
    points = np.broadcast_arrays(x, y, z)
    cells = [np.floor(each).astype(int) for each in points]
    u, v, w = (smooth(0, 1, each - cell).astype(np.float32) for each, cell in zip(points, cells, strict=True))

    def corner(i: int, j: int, k: int) -> Array:
        return _lattice(seed)[(cells[0] + i) % 32, (cells[1] + j) % period % 32, (cells[2] + k) % 32]

    def row(j: int, k: int) -> Array:
        return corner(0, j, k) * (1 - u) + corner(1, j, k) * u

    return (row(0, 0) * (1 - v) + row(1, 0) * v) * (1 - w) + (row(0, 1) * (1 - v) + row(1, 1) * v) * w


def fractal(x: Array, y: Array, z: Array | float, seed: int, octaves: int = 4, period: int = 32) -> Array:
    return sum(noise(x * 2**n, y * 2**n, z * 2**n, seed + n, period * 2**n) / 2**n for n in range(octaves))


def square(size: int, height: int | None = None) -> tuple[Array, Array]:
    """X to the right and Y up, each from -1 to 1."""
    return np.meshgrid(
        (np.arange(size) + 0.5) / size * 2 - 1, 1 - (np.arange(height or size) + 0.5) / (height or size) * 2
    )


def rgba(color: Array | float, alpha: Array) -> Array:
    color = np.asarray(color, float)
    return np.dstack([np.broadcast_to(color[..., None] if color.ndim == 2 else color, (*alpha.shape, 3)), alpha])


def sheet(tiles: list[Array], columns: int) -> Array:
    return np.vstack([np.hstack(tiles[start : start + columns]) for start in range(0, len(tiles), columns)])


def glint() -> Array:
    x, y = square(256)
    radius = np.hypot(x, y)

    def ray(along: Array, across: Array, length: float) -> Array:
        left = np.clip(1 - np.abs(along) / length, 0, 1)
        return left**2 * np.exp(-((across / (0.012 + 0.035 * left)) ** 2))

    rays = ray(x, y, 1) + ray(y, x, 1) + 0.4 * (ray(x + y, x - y, 0.6) + ray(x - y, x + y, 0.6))
    # Shared between colour and alpha, so that eight bits show no steps in a bright glint's halo.
    light = np.clip(rays + smooth(1, 0, radius) / (1 + 260 * radius**2), 0, 1)
    return rgba(light ** (0.4 / 2.2), light**0.6)


def ring() -> Array:
    """A wave front: sharp outside, and ragged within."""
    x, y = square(512)
    radius = np.hypot(x, y) + 1e-6
    ragged = fractal(x / radius * 5 + 9, y / radius * 5 + 9, radius * 2, 40)
    return rgba(
        1,
        np.clip(
            smooth(0.97, 0.92, radius) * smooth(0.55, 0.95, radius + 0.05 * ragged) ** 3 * (0.8 + 0.25 * ragged), 0, 1
        ),
    )


def swirl() -> Array:
    """Wisps that spiral in toward a dark middle."""
    x, y = square(512)
    radius = np.hypot(x, y) + 1e-6
    angle = np.arctan2(y, x) + 2.4 * np.log(radius)
    wisps = 1 - np.abs(fractal(np.cos(angle) * 2.2 + 8, np.sin(angle) * 2.2 + 8, radius * 3, 60))
    return rgba(1, np.clip(wisps, 0, 1) ** 4 * smooth(0.08, 0.85, radius) * smooth(1, 0.86, radius))


def sigil() -> Array:
    """A ring of made-up runes around a seven-pointed star."""
    x, y = square(768)
    radius, angle = np.hypot(x, y), np.arctan2(y, x)

    def segment(px: Array, py: Array, a: Array, b: Array) -> Array:
        along = np.clip(
            ((px - a[0]) * (b[0] - a[0]) + (py - a[1]) * (b[1] - a[1])) / (((b - a) ** 2).sum() + 1e-9), 0, 1
        )
        return np.hypot(px - a[0] - along * (b[0] - a[0]), py - a[1] - along * (b[1] - a[1]))

    gaps = [np.abs(radius - each) for each in (0.93, 0.9, 0.7, 0.3)]
    tips = 0.7 * np.column_stack([np.cos(turns := np.arange(8) * 3 * 2 * np.pi / 7), np.sin(turns)])
    gaps += [segment(x, y, a, b) for a, b in pairwise(tips)]
    dice = np.random.default_rng(7)
    for number in range(24):
        across = ((angle - number * np.pi / 12 + np.pi) % (2 * np.pi) - np.pi) * 0.8
        points = dice.integers(-1, 2, (5, 2)) * (0.045, 0.06)
        gaps += [segment(across, radius - 0.8, a, b) for a, b in pairwise(points)]
    gap = np.min(gaps, axis=0)
    return rgba(1, np.clip(smooth(0.009, 0.002, gap) + 0.16 * np.exp(-gap * 45), 0, 1) * smooth(1, 0.96, radius))


def leaves() -> Array:
    """2 by 2, pale enough to take a palette's colour."""
    x, y = square(192)
    tiles = []
    for number, (width, lobes, bend) in enumerate(
        ((0.52, 0, 0.15), (0.6, 0.25, -0.1), (0.36, 0.04, 0.25), (0.66, 0.12, -0.2))
    ):
        u, along = x - bend * (y * y - 0.4), np.clip((y + 0.7) / 1.62, 0, 1)
        outline = width * np.sin(np.pi * along**0.75) * (1 - lobes * np.abs(np.sin(along * 13 - np.abs(u) * 7)))
        blade = smooth(0, 0.035, outline - np.abs(u)) * (along > 0) * (along < 1)
        stem = smooth(0.04, 0.02, np.abs(u)) * smooth(-0.96, -0.92, y) * (y < 0)
        veins = np.maximum(smooth(0.035, 0.01, np.abs(u)), 0.6 * smooth(0.85, 1, np.cos((y - np.abs(u) * 0.9) * 20)))
        shade = 0.88 + 0.09 * fractal(x * 3, y * 3, number * 4.0, 70) - 0.25 * veins - 0.1 * (u > 0)
        tiles.append(rgba(np.clip(shade, 0, 1), np.maximum(blade, stem)))
    return sheet(tiles, 2)


def _repeating(size: int, across: float, up: float, seed: int, slope: float = 1.5) -> Array:
    """Noise that repeats both ways, with a deviation of 1 and features of about so many to a side."""
    u, v = np.meshgrid(np.fft.fftfreq(size, 1 / size), np.fft.fftfreq(size, 1 / size))
    spectrum = np.fft.fft2(np.random.default_rng(seed).normal(size=(size, size)))
    found = np.fft.ifft2(spectrum / (1 + (u / across) ** 2 + (v / up) ** 2) ** slope).real
    return (found - found.mean()) / found.std()


def streaks() -> Array:
    """Repeating strands that run along V."""
    strands = np.exp(-np.abs(_repeating(512, 7, 1.6, 1, 1.8)) * 2.2)
    return rgba(1, np.clip(strands * smooth(-1.4, 1.2, _repeating(512, 5, 2, 2, 2)) * 1.15, 0, 1))


def clouds() -> Array:
    return rgba(1, smooth(-1.8, 2.2, _repeating(256, 3, 3, 3)))


def hexagons() -> Array:
    """Repeating outlines, with a faint glow inside each."""
    x, y = square(384, 256)
    u, v = (x + 1) * 1.5, (y + 1) * np.sqrt(3) / 2
    reach = np.inf
    for du, dv in ((0, 0), (1.5, np.sqrt(3) / 2)):
        a, b = np.abs((u + du) % 3 - 1.5), np.abs((v + dv) % np.sqrt(3) - np.sqrt(3) / 2)
        reach = np.minimum(reach, np.maximum(b, a * np.sqrt(3) / 2 + b / 2))
    gap = np.sqrt(3) / 2 - reach
    return rgba(1, np.maximum(smooth(0.06, 0.03, gap), 0.1 * np.exp(-gap * 6)))


def fade() -> Array:
    """From nothing at the bottom to whole at the top."""
    return rgba(1, smooth(-1, 1, square(4, 256)[1]))


def band() -> Array:
    """Across U: sharp above, and fading below."""
    y = square(4, 256)[1]
    return rgba(1, smooth(-0.95, 0.8, y) ** 2 * smooth(0.95, 0.8, y))


def core() -> Array:
    """Along V, and fading to both sides."""
    return rgba(1, smooth(1, 0, np.abs(square(128, 4)[0])))


def diamonds() -> Array:
    """The bright knots of a supersonic jet, from the nozzle at the top."""
    v = (square(4, 512)[1] + 1) / 2
    return rgba(1, (0.5 + 0.5 * np.cos((1 - v) * 36)) ** 3 * smooth(0, 0.8, v) * smooth(1, 0.97, v))


def teardrop() -> Array:
    """A flame's outline, with an even rise toward its heart, for a gradient map to cut into bands."""
    x, y = square(256)
    above = np.maximum(y + 0.42, 0)
    level = 1 - np.hypot(x / (0.66 - 0.34 * np.minimum(above, 1.3)), above / 1.25 + np.minimum(y + 0.42, 0) / 0.42)
    return rgba(srgb.encode(np.clip(level, 0, 1)), smooth(0, 0.02, level))


def burn() -> Array:
    """A ragged rise along V, for erosion to follow."""
    rise = (square(512)[1] + 1) / 2
    return rgba(srgb.encode(np.clip(rise + 0.022 * _repeating(512, 9, 12, 7, 1.2), 0.002, 0.998)), np.ones_like(rise))


def star() -> Array:
    """Uneven spikes, which grow brighter inward."""
    x, y = square(512)
    dice = np.random.default_rng(5)
    angles = (np.arange(22) + dice.uniform(-0.25, 0.25, 22)) * np.pi / 11
    reach = np.where(np.arange(22) % 2, dice.uniform(0.24, 0.34, 22), dice.uniform(0.6, 0.98, 22))
    # The inverse of a straight edge's distance is nearly linear in the angle.
    level = 1 - np.hypot(x, y) * np.interp(np.arctan2(y, x), angles, 1 / reach, period=2 * np.pi)
    return rgba(srgb.encode(np.clip(level + 0.15, 0, 1)), smooth(0, 0.02, level))


def slash() -> Array:
    """A keen edge along the top, with strands that trail from the right to the left."""
    x, y = square(512)
    u, v = (x + 1) / 2, (y + 1) / 2
    strands = smooth(-1.5, 1.5, _repeating(512, 1.2, 7, 4, 1.6))
    body = v**2.2 * (0.35 + 0.65 * strands) + 0.5 * smooth(0.78, 0.97, v)
    light = body * smooth(0, 0.75, u + 0.2 * (strands - 1) * (1 - v)) * smooth(1, 0.96, u) * smooth(1, 0.97, v)
    return rgba(1, np.clip(light, 0, 1))


def bubble() -> Array:
    """A film with a colored rim and two highlights."""
    x, y = square(256)
    radius = np.hypot(x, y) / 0.9
    rim = (1 - np.sqrt(np.clip(1 - radius**2, 0, 1))) ** 2
    shine = smooth(0.16, 0.08, np.hypot(x + 0.36, (y - 0.46) * 1.4 - (x + 0.36) * 0.6))
    shine += 0.5 * smooth(0.07, 0.02, np.abs(radius - 0.78)) * smooth(0.5, 0.7, x * 0.6 - y * 0.8)
    film = 0.82 + 0.18 * np.cos((radius * 9 + fractal(x * 2, y * 2, 0.5, 80, 2) * 2)[..., None] + (0, 2.1, 4.2))
    film *= 1 - 0.88 * smooth(0.9, 0.96, radius)[..., None]
    color = film + (1 - film) * np.clip(shine, 0, 1)[..., None]
    return rgba(color, np.clip(0.03 + 0.9 * rim + shine, 0, 1) * smooth(1, 0.98, radius))


def spray() -> Array:
    """2 by 2: torn sheets of water among drops."""
    x, y = square(256)
    radius, tiles = np.hypot(x, y), []
    for number in range(4):
        web = np.exp(-np.abs(_repeating(256, 6, 5, 10 + number, 1.9)) * 2.5)
        drops = smooth(1.9, 2.3, _repeating(256, 30, 30, 20 + number, 3) + 0.9 * (0.6 - radius))
        sheet_ = smooth(0.55, 0.85, web * 0.6 + 0.85 - radius * 1.25) * (0.45 + 0.55 * web)
        tiles.append(rgba(1, np.maximum(sheet_, drops * 0.85) * smooth(0.98, 0.85, radius)))
    return sheet(tiles, 2)


def flakes() -> Array:
    """2 by 2: ragged clumps."""
    x, y = square(64)
    ragged = (np.hypot(x, y) + 0.22 * fractal(x * 2.2 + 9, y * 2.2 + 9, number * 4.0, 90, 3) for number in range(4))
    return sheet([rgba(1, smooth(0.78, 0.5, each) * smooth(1, 0.9, np.hypot(x, y))) for each in ragged], 2)


def cracks() -> Array:
    """A bullet hole in glass: rays, broken rings and a crushed middle."""
    x, y = square(512)
    radius, angle, dice = np.hypot(x, y), np.arctan2(y, x), np.random.default_rng(3)
    rays = np.sort(dice.uniform(-np.pi, np.pi, 19))
    bent, light = angle + 0.03 * fractal(x * 5 + 9, y * 5 + 9, 0.5, 95), smooth(0.15, 0.06, radius) * 0.8
    for ray, following in pairwise([*rays, rays[0] + 2 * np.pi]):
        turn = (bent - ray + np.pi) % (2 * np.pi) - np.pi
        light = np.maximum(
            light, smooth(0.008, 0.002, np.abs(turn) * radius) * smooth(dice.uniform(0.5, 1), 0.3, radius)
        )
        chord, is_between = radius * np.cos(turn - (following - ray) / 2), (turn > 0) & (turn < following - ray)
        for ring in dice.uniform(0.1, 0.45, 3):
            light = np.maximum(light, smooth(0.007, 0.002, np.abs(chord - ring)) * is_between * 0.7)
    return rgba(1, light * smooth(0.03, 0.04, radius) * smooth(1, 0.95, radius))


def footprint() -> Array:
    """A boot's tread, with its toe at the top."""
    x, y = square(256)
    sole = smooth(1, 0.92, (np.abs(x - 0.04 * y) / (0.3 + 0.06 * y)) ** 2.5 + (np.abs(y - 0.32) / 0.58) ** 2.5)
    heel = smooth(1, 0.9, (np.abs(x) / 0.26) ** 3 + (np.abs(y + 0.64) / 0.26) ** 3)
    tread = 0.45 + 0.55 * smooth(-0.3, 0.3, np.sin((y + np.abs(x) * 0.6) * 42))
    return rgba(1, np.maximum(sole, heel) * tread * smooth(-2.6, 0, _repeating(256, 12, 12, 6)))


def bat() -> Array:
    """4 by 2: one beat of the wings, from the front."""
    x, y = square(128)
    x, tiles = np.abs(x), []
    for beat in np.sin(np.arange(8) * np.pi / 4).tolist():
        along = x / (0.95 - 0.25 * beat**2)
        top = 0.1 + (0.62 * beat + 0.3) * np.minimum(along, 0.5) + (0.75 * beat - 0.3) * np.maximum(along - 0.5, 0)
        depth = (0.42 - 0.12 * np.abs(np.sin(along * 3 * np.pi))) * np.sqrt(np.clip(1 - along**2, 0, 1))
        wing = smooth(0, 0.03, np.minimum(top - y, y - top + depth))
        body = smooth(
            1, 0.85, np.minimum(np.hypot(x / 0.1, (y + 0.08) / 0.26), np.hypot((x - 0.055) / 0.04, (y - 0.2) / 0.1))
        )
        tiles.append(rgba(1 - 0.3 * body, np.maximum(wing, body)))
    return sheet(tiles, 4)


def blade() -> Array:
    """Strands from the hilt at the left to a keen tip at the right. It repeats upward."""
    u = (square(256)[0] + 1) / 2
    strands = smooth(-1.5, 1.5, _repeating(256, 9, 0.9, 11, 1.5))
    light = u**1.6 * (0.2 + 0.55 * strands) + 0.45 * smooth(0.86, 0.97, u)
    return rgba(1, np.clip(light, 0, 1) * smooth(0.1, 0.45, u) * smooth(1, 0.98, u))


def poses() -> Array:
    """Each row shows one pose of the bird's wings, and the last column its body."""
    return rgba(1, np.kron(np.column_stack([np.eye(WING_POSES), np.ones(WING_POSES)]), np.ones((16, 16))))


_MADE = (
    glint, ring, swirl, sigil, leaves, streaks, clouds, hexagons, fade, band, core, diamonds, teardrop, burn, star,
    slash, bubble, spray, flakes, cracks, footprint, bat, blade, poses,
)  # fmt: skip
TEXTURES = {each.__name__.title(): each for each in _MADE}
