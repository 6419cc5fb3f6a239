"""What an effect draws: each layer's particles and each layer's trails, with how their surfaces look."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from .. import law
from ..history.batch import EmitterBatch
from ..model.assets import Mesh
from ..model.effect import Effect
from ..model.layer import Layer, tile_count
from ..model.lineage import Lineage, lineage
from ..model.menus import SOLID_ORIENTATIONS
from ..schedule.births import ScheduleQuery, spans
from ..schedule.spans import ScheduleError, Spans


@dataclass(frozen=True, eq=False)
class Drawable:
    index: int  # of its layer
    lineage: Lineage
    is_trail: bool
    mesh: Mesh | None

    @property
    def layer(self) -> Layer:
        return self.lineage.layer

    @cached_property
    def is_strip(self) -> bool:
        return self.is_trail or self.layer.is_ribbon

    @property
    def is_solid(self) -> bool:
        """Whether it is turned as an object is, so that light should follow its normals."""
        return self.layer.orientation in SOLID_ORIENTATIONS and not self.is_trail

    @property
    def is_billboard(self) -> bool:
        """Whether it is flat, and faces the view."""
        return self.layer.orientation == "BILLBOARD" and not self.is_trail

    @cached_property
    def mask(self) -> str:
        """What `law.surface.coverage` takes, or "TEXTURE"."""
        appearance = self.layer.appearance
        if self.is_trail:
            return "TAIL"
        if appearance == "TEXTURE" and not self.layer.texture:
            return "SQUARE"
        return {"GLOW": "BAND", "DISC": "SQUARE"}.get(appearance, appearance) if self.is_strip else appearance

    @property
    def is_flipbook(self) -> bool:
        return self.mask == "TEXTURE" and self.layer.use_flipbook

    @property
    def grid(self) -> tuple[int, int, int]:
        """Columns, rows and tiles used."""
        return (self.layer.columns, self.layer.rows, tile_count(self.layer)) if self.is_flipbook else (1, 1, 1)

    @property
    def sides(self) -> str:
        return "BOTH" if self.is_strip else self.layer.sides

    @property
    def shading(self) -> str:
        is_unset = self.layer.shading == "MATERIAL" and not self.layer.material
        return "LIT" if is_unset else self.layer.shading

    @property
    def is_alpha_blended(self) -> bool:
        """Whether it covers what is behind it."""
        return self.layer.blend == "NORMAL"

    @cached_property
    def _has_plain_alpha(self) -> bool:
        layer = self.layer
        varies = (layer.use_alpha_fade, layer.use_alpha_curve, layer.use_twinkle, layer.use_soft, layer.use_camera_fade)
        ramps = [layer.color_ramp] * layer.use_color_ramp + [layer.speed_ramp] * layer.use_color_by_speed
        is_solid = layer.alpha == 1 and not any(varies) and all(stop[4] >= 1 for ramp in ramps for stop in ramp.stops)
        return is_solid and self.mask in ("SQUARE", "DISC")

    def covers_wholly(self, batch: EmitterBatch) -> bool:
        """Whether each pixel is wholly covered or not at all."""
        return self._has_plain_alpha and bool(batch.extremes["alpha"].low.min() >= 1)

    def sprite(self, animated: bool) -> law.Sprite:
        return law.sprite(self.lineage.features, animated, self.is_trail)

    def spans(self, query: ScheduleQuery, stride: int = 1, is_cut: bool = True) -> Spans:
        try:
            return spans(self.lineage, query, self.is_trail, stride, is_cut)
        except ScheduleError as error:
            raise ScheduleError(f'"{self.layer.name}" has {error}. Lengthen its Duration or shorten its Life') from None


_interned = lru_cache(maxsize=1024)(Drawable)


def used_objects(layer: Layer) -> list[str]:
    """The settings that name an object whose geometry the layer needs now."""
    is_used = {"mesh": layer.orientation in SOLID_ORIENTATIONS, "shape_object": layer.shape in ("CURVE", "MESH")}
    return [name for name in is_used if is_used[name] and getattr(layer, name)]


def drawables(effect: Effect, meshes: Mapping[str, Mesh]) -> list[Drawable]:
    """In drawing order. Equal settings give the same objects, so a part can be the key of a cache."""
    found = []
    for index, ancestry in effect.playing():
        line, layer = lineage(ancestry, meshes), ancestry[0]
        if layer.use_trail:
            found.append(_interned(index, line, True, None))
        found.append(_interned(index, line, False, meshes[layer.mesh] if "mesh" in used_objects(layer) else None))
    return found
