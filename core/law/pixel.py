"""The pixel law: the colour at one point of a sprite, for the viewport's shader and for materials."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar, get_args

from ..expressions.expr import (
    Expr,
    Kind,
    floor,
    lift,
    maximum,
    minimum,
    mix,
    sample,
    saturate,
    select,
    smooth,
    vector,
)
from ..expressions.functions import function
from ..model.working_space import WorkingSpace
from . import colors
from .sprites import ALPHA, COLOR, RECOLOR, TILE

# A BAND is a ribbon's glow, and a TAIL is a trail's.
Mask = Literal["SQUARE", "TEXTURE", "DISC", "GLOW", "BAND", "TAIL"]
MASKS: tuple[Mask, ...] = get_args(Mask)
ROUND_MASKS: tuple[Mask, ...] = ("DISC", "GLOW")

Float = TypeVar("Float")
Vec = TypeVar("Vec")


@dataclass(frozen=True)
class Style(Generic[Float, Vec]):
    """What all the sprites of one drawable share. A back end gives each as a constant or reads it as it draws."""

    grid: Vec  # a flipbook's columns, rows and tiles used
    mask: Float  # its place in MASKS
    hidden_side: Float  # 1 for the front, -1 for the back, or 0
    opacity: Float  # 1 if it covers what is behind it, 0 if it only adds light
    soft_distance: Float  # 0 for hard edges
    # The shares of its colour that it gives off, that it reflects, and that light from behind it brings through.
    emission: Float
    diffuse: Float
    translucent: Float
    texture_color: Float  # 0 to use only the texture's alpha
    is_premultiplied: Float  # the texture, as it is sampled
    is_tiled: Float  # whether look-ups stay within one tile. Otherwise the UV goes to the texture as it is


@dataclass(frozen=True)
class Tiles:
    """The bottom left corners in the texture of a sprite's tile and the next, and how much of that one shows."""

    first: Expr
    second: Expr
    share: Expr


@dataclass(frozen=True)
class Fragment:
    """What a renderer knows of the point that it is shading."""

    uv: Expr
    side: Expr  # 1 on the front, -1 on the back
    gap: Expr  # to the scene's surface behind it
    margin: Expr  # half a texel, as a fraction of a tile
    tiles: Tiles | None = None  # for a renderer that works them out once for each sprite


@dataclass(frozen=True)
class Pixel:
    """The three colours are premultiplied."""

    emission: Expr
    diffuse: Expr
    translucent: Expr
    alpha: Expr
    opacity: Expr  # how much of what is behind it is hidden


@function
def coverage(mask: Expr, uv: Expr) -> Expr:
    """The factor on alpha, apart from any texture. `mask` is a place in MASKS."""

    def from_on(first: Mask, then: Expr | float, before: Expr | float) -> Expr:
        return select(mask > MASKS.index(first) - 0.5, then, before)

    radius_squared = (uv.x * 2 - 1) ** 2 + from_on("BAND", 0, (uv.y * 2 - 1) ** 2)
    glow = maximum(1 - radius_squared, 0) ** 2 / (1 + radius_squared * 12) * from_on("TAIL", uv.y * uv.y, 1)
    return from_on("GLOW", glow, from_on("DISC", select(radius_squared < 1, 1, 0), 1))


@function
def tiles(tile: Expr, grid: Expr) -> Tiles:
    def corner(number: Expr) -> Expr:
        row = floor((number + 0.5) / grid.x)
        return vector((number - row * grid.x) / grid.x, (grid.y - 1 - row) / grid.y, 0)

    first = floor(tile + 1e-5)  # interpolation may leave a whole number just short
    return Tiles(corner(first), corner(select(first + 1.5 < grid.z, first + 1, 0)), maximum(tile - first, 0))


def _within_tile(fragment: Fragment, grid: Expr) -> Expr:
    """Filtering at the very edge of a tile would bring in its neighbour."""
    uv, margin = fragment.uv, fragment.margin
    u, v = minimum(maximum(uv.x, margin.x), 1 - margin.x), minimum(maximum(uv.y, margin.y), 1 - margin.y)
    return vector(u, v, 0) / grid


def _premultiplied(style: Style[Expr, Expr], color: Expr, alpha: Expr) -> tuple[Expr, Expr]:
    alpha = saturate(alpha)
    own = color * select(style.is_premultiplied > 0.5, 1, alpha)
    return select(style.texture_color > 0.5, own, lift(1, Kind.VECTOR) * alpha), alpha


def _texel(style: Style[Expr, Expr], fragment: Fragment, texture: Expr, blends_tiles: bool) -> tuple[Expr, Expr]:
    """Tiles are blended once premultiplied, so the colour of a clear texel never shows."""
    corners, inside = fragment.tiles or tiles(TILE.expr, style.grid), _within_tile(fragment, style.grid)
    first, second, share = corners.first + inside, corners.second + inside, corners.share
    color, alpha = _premultiplied(style, *sample(texture, select(style.is_tiled > 0.5, first, fragment.uv)))
    if not blends_tiles:
        return color, alpha
    next_color, next_alpha = _premultiplied(style, *sample(texture, second, share > 0))
    return mix(color, next_color, share), mix(alpha, next_alpha, share)


def shade(
    style: Style[Expr, Expr],
    fragment: Fragment,
    texture: Expr | None,
    blends_tiles: bool,
    working_space: WorkingSpace | None = None,
    recolors: bool = False,
) -> Pixel:
    """The sprite's colour, the texture's and the result are all in the working space."""
    alpha = ALPHA.expr * coverage(style.mask, fragment.uv) * select(fragment.side * style.hidden_side > 0.5, 0, 1)
    alpha *= select(style.soft_distance > 0, smooth(fragment.gap / style.soft_distance), 1)
    color = COLOR.expr * alpha
    if texture is not None:
        texel_color, texel_alpha = _texel(style, fragment, texture, blends_tiles)
        if recolors:
            texel_color = colors.recolored(texel_color, RECOLOR.expr, working_space)
        color, alpha = colors.product(color, texel_color, working_space), alpha * texel_alpha
    return Pixel(color * style.emission, color * style.diffuse, color * style.translucent, alpha, alpha * style.opacity)
