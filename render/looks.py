"""What a drawable's surface is built from, and the colours of its closures, by the pixel law."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

from bpy.types import Image

from ..core.evaluation.drawables import Drawable
from ..core.expressions.expr import (
    Expr,
    Kind,
    absolute,
    floor,
    lift,
    maximum,
    minimum,
    mix,
    sample,
    saturate,
    substitute,
    variable,
    vector,
)
from ..core.expressions.functions import function, with_calls
from ..core.law import pixel
from ..core.law.colors import value_of
from ..core.law.pixel import Fragment, Pixel, Style, Tiles
from ..core.model.settings import Vector
from ..core.model.working_space import WorkingSpace
from ..properties.stubs import image_size
from . import aovs, dithering, layout
from .dithering import Split
from .drawable_nodes import AGE
from .layout import from_attributes
from .method import Method
from .shape_nodes import UV

# For each vertex: its height over the nearest surface in soft distances, and the cosine of the line of sight to that.
GAP = "ember_gap"

# Outputs of two nodes, which are inputs of the same names here.
GEOMETRY = ("Backfacing",)
LIGHT_PATH = ("Is Camera Ray", "Is Glossy Ray", "Is Shadow Ray")


def _size(image: Image) -> list[int]:
    return [max(side, 1) for side in image_size(image)]


class Look(NamedTuple):
    """Of the numbers that an artist sets, it holds only a flipbook's grid."""

    style: Style[float, Vector]
    image: Image | None
    repeats_texture: bool
    is_opaque: bool
    surface: Literal["CYCLES", "BLENDED", "DITHERED"]
    has_lamps: bool  # its effect has, and they light the scene in its place
    working_space: WorkingSpace | None
    recolors: bool  # its texture
    split: Split | None = None  # of added light, between a blended surface and a dithered one

    @classmethod
    def all_of(
        cls, drawable: Drawable, image: Image | None, is_opaque: bool, method: Method, has_lamps: bool, recolors: bool
    ) -> list["Look"]:
        """A second one is for a dithered proxy."""
        style = replace(drawable.style, soft_distance=float(drawable.layer.use_soft))
        image, share = image if drawable.mask == "TEXTURE" else None, dithering.SHARES.get(method)
        surface = "CYCLES" if method == "CYCLES" else "DITHERED" if share or is_opaque else "BLENDED"
        has_lamps, space = has_lamps and bool(style.emission), drawable.lineage.working_space
        look = cls(style, image, drawable.repeats_texture, is_opaque, surface, has_lamps, space, recolors)
        if share is None or drawable.is_alpha_blended:
            return [look]
        look = look._replace(split=dithering.split(drawable, share))
        return [look] if share == "ALL" else [look._replace(surface="BLENDED"), look]

    @property
    def is_blended(self) -> bool:
        """In EEVEE, which also draws Cycles' materials for Material Preview."""
        return self.surface != "DITHERED" and not self.is_opaque

    @property
    def is_depth_only(self) -> bool:
        return self.surface == "DITHERED" and self.split is not None and self.split.share == "NONE"

    @property
    def filters_itself(self) -> bool:
        """EEVEE's mipmaps mix a flipbook's tiles, and it leaves them out only for the nearest texel."""
        return bool(self.style.is_tiled) and self.surface != "CYCLES" and not self.is_depth_only

    def describe(self) -> tuple[object, ...]:
        """What its nodes depend on. The images are set on them afterwards."""
        size = self.image and (_size(self.image) if self.style.is_tiled else True)
        return self._replace(image=None), size


def _vector(name: str) -> Expr:
    return variable(name, Kind.VECTOR)


@function
def _neighbors(uv: Expr, size: Expr) -> tuple[list[Expr], Expr, Expr]:
    """The centres of the four texels around a place, and how far it is across them and up them."""
    place = uv * size - 0.5
    low = vector(floor(place.x), floor(place.y), 0)
    return [(low + vector(x, y, 0)) / size for y in (0.5, 1.5) for x in (0.5, 1.5)], place.x - low.x, place.y - low.y


@function
def _bilinear(values: list[Expr], across: Expr, up: Expr) -> Expr:
    return mix(mix(values[0], values[1], across), mix(values[2], values[3], across), up)


def _from_nearest(expr: Expr, size: Expr) -> Expr:
    """For `substitute`: filters a texture that gives only its nearest texel."""
    if expr.op not in ("rgb", "alpha"):
        return expr
    texture, uv, _ = expr.args[0].args
    places, across, up = _neighbors(uv, size)
    return _bilinear([sample(texture, place)[expr.op == "alpha"] for place in places], across, up)


def _shaded(look: Look) -> Pixel:
    style = Style(
        **{name: lift(value) for name, value in vars(look.style).items() if name != "grid"},
        grid=vector(*look.style.grid),
    )
    width, height = _size(look.image) if look.image else (1, 1)
    this_tile = from_attributes(layout.THIS_TILE)
    with with_calls():
        fragment = Fragment(
            uv=_vector(UV),
            side=1 - variable("Backfacing") * 2,
            gap=absolute(_vector(GAP).x) / maximum(absolute(_vector(GAP).y), 0.05),
            margin=vector(look.style.grid[0] * 0.5 / width, look.style.grid[1] * 0.5 / height, 0),
            tiles=Tiles(this_tile, from_attributes(layout.NEXT_TILE), this_tile.z),
        )
        texture = variable("texture", Kind.TEXTURE) if look.image else None
        shaded = pixel.shade(style, fragment, texture, bool(look.style.is_tiled), look.working_space, look.recolors)
        if look.filters_itself:
            return Pixel(*substitute(vars(shaded).values(), partial(_from_nearest, size=vector(width, height, 1))))
        return shaded


def _with_split(look: Look, shaded: Pixel) -> Pixel:
    if look.split is None:
        return shaded
    share, opacity = look.split.dithered(value_of(shaded.emission + shaded.diffuse + shaded.translucent))
    if look.surface == "BLENDED":
        share, opacity = 1 - share, lift(0)
    opacity *= 1 - variable("Is Shadow Ray")
    return Pixel(shaded.emission * share, shaded.diffuse * share, shaded.translucent * share, shaded.alpha, opacity)


def _beside_lamps(look: Look, shaded: Pixel) -> Pixel:
    """In Cycles its light is not counted a second time. Where it burns brighter than white, it casts no shadow."""
    if look.style.opacity:
        burning = saturate(minimum(value_of(shaded.emission) - shaded.opacity, shaded.opacity))
        shaded = replace(shaded, opacity=shaded.opacity - burning * variable("Is Shadow Ray"))
    is_seen = maximum(variable("Is Camera Ray"), variable("Is Glossy Ray")) if look.surface == "CYCLES" else 1
    return replace(shaded, emission=shaded.emission * is_seen)


def _aovs(look: Look, shaded: Pixel) -> dict[str, Expr]:
    """Cycles adds them up along a ray. Dithering keeps a surface only as often as it is opaque, and blending none."""
    if look.surface == "BLENDED" or look.is_depth_only:
        return {}
    coverage, emission = shaded.alpha, shaded.emission
    if look.surface == "DITHERED":
        coverage, emission = lift(1), emission / maximum(shaded.opacity, 1e-6)
    return {aovs.AGE: _vector(AGE).x * coverage, aovs.COVERAGE: coverage, aovs.EMISSION: emission}


@dataclass(frozen=True)
class Shading:
    closures: dict[str, Expr]  # the colour of each, by its node's type
    aovs: dict[str, Expr]


def shading(look: Look) -> Shading:
    own = _with_split(look, _shaded(look))
    shaded = _beside_lamps(look, own) if look.has_lamps else own
    closures = {
        "ShaderNodeEmission": shaded.emission,
        "ShaderNodeBsdfDiffuse": shaded.diffuse,
        "ShaderNodeBsdfTranslucent": shaded.translucent,
    }
    if not (look.is_opaque and look.style.mask == pixel.MASKS.index("SQUARE") and not look.style.hidden_side):
        closures["ShaderNodeBsdfTransparent"] = 1 - shaded.opacity
    return Shading(closures, _aovs(look, own))
