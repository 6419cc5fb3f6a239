"""Every texture of the library, computed from noise. Each is rows of straight-alpha sRGB floats, top row first."""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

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


def heat_color(heat: Array) -> Array:
    """From red through orange to yellow. It leans to yellow, since AgX turns bright orange pink."""
    stops = ((0, 0.25, 0.5, 0.75, 1), ((0.5, 0.85, 0.97, 1, 1), (0.1, 0.36, 0.6, 0.78, 0.92), (0, 0, 0, 0.08, 0.42)))
    return np.stack([np.interp(heat, stops[0], channel) for channel in stops[1]], axis=-1)


@cache
def _cloud(t: float) -> tuple[Array, Array, Array]:
    """A ball of billows that rolls outward and thins: how much each voxel shows, its light, and its depth inside."""
    x, y = (axis[None].astype(np.float32) for axis in square(112))
    z = np.linspace(0.9, -0.9, 40, dtype=np.float32)[:, None, None]
    radius = np.sqrt(x * x + y * y + z * z)
    zoom = 2.6 / (1 + 0.45 * t)
    lumps = sum(
        np.abs(noise(x * zoom * 2.1**n + 7.3, (y - 0.12 * t) * zoom * 2.1**n + 3.1, z * zoom * 2.1**n + t * (1 + n), n))
        / 2.1**n
        for n in range(4)
    )
    inside = 0.4 + 0.1 * t + 0.4 * lumps - radius
    tatter = smooth(-1.2 + 1.3 * t, 0.1 + 1.1 * t, fractal(x * 3 + 11, y * 3 - t, z * 3 + t, 9, 3))
    density = smooth(0, 0.1 + 0.25 * t, inside) * tatter * smooth(0.98, 0.8, radius) * (0.5 - 0.3 * t)
    shadow = np.cumsum(density, axis=1) * 0.2 + np.cumsum(density, axis=2) * 0.05
    shows = (1 - np.exp(-density)) * np.exp(density - np.cumsum(density, axis=0))
    return shows, 0.3 + 0.7 * np.exp(-shadow), (1.05 - lumps) * smooth(-0.05, 0.22, inside)


def _through(shows: Array, values: Array) -> Array:
    return ((shows * values).sum(axis=0) + 1e-3 * values.mean(axis=0)) / (shows.sum(axis=0) + 1e-3)


def smoke() -> Array:
    """4 by 4: a puff billows and breaks up."""
    clouds = [_cloud(t) for t in np.linspace(0, 1, 16).tolist()]
    return sheet([rgba(_through(shows, light) ** 0.6, shows.sum(axis=0)) for shows, light, _ in clouds], 4)


def fireball() -> Array:
    """4 by 4: the same puff, glowing in its folds as it cools to soot."""
    tiles = []
    for t in np.linspace(0, 1, 16).tolist():
        shows, light, depth = _cloud(t)
        heat = np.clip(_through(shows, depth) * 1.7 + 0.55 * _through(shows, light) + 0.5 - 1.75 * t**0.6, 0, 1)
        soot = 0.13 * _through(shows, light)[..., None] ** 0.7
        tiles.append(rgba(np.maximum(heat_color(heat) * smooth(0, 0.65, heat)[..., None], soot), shows.sum(axis=0)))
    return sheet(tiles, 4)


def flame() -> Array:
    """8 by 4, looping: tongues that rise, lick and tear off."""
    x, y = square(80, 128)
    height = (y + 1) / 2
    tiles = []
    for t in np.arange(32) / 32:
        rise = height**0.8 * 3 - 4 * t
        sway = fractal(x * 1.3 + 5, rise, 0.5, 20, 3, 4) * (0.06 + 0.5 * height)
        body = 1 - np.abs(x + sway) / (0.78 * np.sqrt(smooth(0, 0.3, height)) * (1.02 - height) ** 0.6 + 1e-3)
        fuel = (
            np.minimum(body, 0.75)
            + fractal((x + sway) * 2.6, rise * 2 - 8 * t, 3.5, 30, 3, 16) * (0.08 + 0.42 * height)
            - 0.5 * height**1.5
        )
        edge = smooth(1, 0.8, np.abs(x)) * smooth(1, 0.88, height) * smooth(0, 0.2, height)
        tiles.append(
            rgba(
                heat_color(np.clip(fuel * 1.15, 0, 1)),
                smooth(0, 0.22, fuel) * edge * (0.55 + 0.45 * smooth(0.1, 0.7, fuel)),
            )
        )
    return sheet(tiles, 8)


def glint() -> Array:
    x, y = square(128)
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
    x, y = square(192)
    radius = np.hypot(x, y) + 1e-6
    ragged = fractal(x / radius * 5 + 9, y / radius * 5 + 9, radius * 2, 40)
    return rgba(
        1,
        np.clip(
            smooth(0.97, 0.92, radius) * smooth(0.55, 0.95, radius + 0.05 * ragged) ** 3 * (0.8 + 0.25 * ragged), 0, 1
        ),
    )


def blast() -> Array:
    """2 by 2: spiked bursts of flame, seen down a barrel."""
    x, y = square(128)
    radius, angle = np.hypot(x, y) + 1e-6, np.arctan2(y, x)
    tiles = []
    for number, petals in enumerate((5, 6, 4, 7)):
        streaks = fractal(x / radius * 4 + 8, y / radius * 4 + 8, radius * 2.5 + number * 5, 50)
        reach = 0.36 + 0.5 * (1 - np.abs(np.sin(angle * petals / 2 + number))) ** 1.3 + 0.12 * streaks
        heat = np.clip(1 - radius / reach + 0.15 * streaks * radius, 0, 1)
        tiles.append(rgba(heat_color(heat * 1.3), smooth(0, 0.5, heat) * smooth(1, 0.85, radius)))
    return sheet(tiles, 2)


def swirl() -> Array:
    """Wisps that spiral in toward a dark middle."""
    x, y = square(256)
    radius = np.hypot(x, y) + 1e-6
    angle = np.arctan2(y, x) + 2.4 * np.log(radius)
    wisps = 1 - np.abs(fractal(np.cos(angle) * 2.2 + 8, np.sin(angle) * 2.2 + 8, radius * 3, 60))
    return rgba(1, np.clip(wisps, 0, 1) ** 4 * smooth(0.08, 0.85, radius) * smooth(1, 0.86, radius))


def sigil() -> Array:
    """A ring of made-up runes around a seven-pointed star."""
    x, y = square(384)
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
    x, y = square(96)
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


TEXTURES = {
    "Smoke": smoke, "Fireball": fireball, "Flame": flame, "Glint": glint, "Ring": ring, "Blast": blast, "Swirl": swirl,
    "Sigil": sigil, "Leaves": leaves,
}  # fmt: skip
