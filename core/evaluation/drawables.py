"""What an effect draws: each layer's particles and each layer's trails, with how their surfaces look."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..caching import while_in_use
from ..environment.environment import Environment
from ..history.batch import EmitterBatch
from ..history.track import COLUMNS, LIVE_COLUMNS
from ..law.styles import MASKS, Mask, Style
from ..model import built_in_meshes
from ..model.assets import Mesh
from ..model.effect import Effect
from ..model.keys import LayerKeys
from ..model.layer import Layer, has_built_in_mesh, tile_count
from ..model.limits import MAX_REPLAYED_SECONDS
from ..model.lineage import Lineage, lineage
from ..model.menus import OBJECT_SHAPES, SOLID_ORIENTATIONS, Shading, Sides
from ..model.settings import Vector
from ..objects.mesh_sets import MeshSet
from ..objects.tables import LayerObjects
from ..schedule.births import spans
from ..schedule.query import ScheduleQuery
from ..schedule.spans import ScheduleError, Spans, StepsError
from .compiled import CompiledLayer, compiled
from .surfaces import Surface

_HIDDEN_SIDE: dict[Sides, float] = {"BOTH": 0, "BACK": 1, "FRONT": -1}


@dataclass(frozen=True, eq=False)
class Drawable:
    """The particles of one layer, or their trails."""

    index: int  # of its layer
    lineage: Lineage
    is_trail: bool
    mesh: Mesh | None  # of a set, the one with the most triangles

    @cached_property
    def layer(self) -> Layer:
        return self.lineage.layer

    @cached_property
    def is_strip(self) -> bool:
        return self.is_trail or self.layer.is_ribbon or self.layer.orientation == "BEAM"

    @cached_property
    def meshes(self) -> MeshSet | None:
        return self.lineage.objects[0].meshes if self.lineage.objects and not self.is_trail else None

    @cached_property
    def surface(self) -> Surface:
        return Surface.of(self.layer, self.mask == "TEXTURE", self.mask == "TAIL")

    @cached_property
    def repeats_texture(self) -> bool:
        if self.is_flipbook or self.surface.tools.maps_uv:
            return not self.is_flipbook and self.surface.tools.wraps_uv
        return bool(self.mesh or (self.is_strip and self.layer.uv_mode == "TILE"))

    @cached_property
    def has_vertex_color(self) -> bool:
        return self.layer.use_vertex_color and self.mesh is not None and self.shading != "OBJECT"

    @cached_property
    def reads_depth(self) -> bool:
        return self.layer.use_soft or self.surface.tools.intersects

    @cached_property
    def is_haze(self) -> bool:
        """Whether it only bends light, which takes a renderer."""
        return self.layer.shading == "HAZE" and not self.is_light

    @cached_property
    def is_previewed(self) -> bool:
        return not self.is_light and self.layer.shading != "HAZE"

    @cached_property
    def is_light(self) -> bool:
        """Whether its particles are lamps, and are not drawn."""
        return self.layer.orientation == "LIGHT"

    @cached_property
    def is_solid(self) -> bool:
        """Whether it is turned as an object is, so that light should follow its normals."""
        return self.layer.orientation in SOLID_ORIENTATIONS and not self.is_trail

    @cached_property
    def is_billboard(self) -> bool:
        """Whether it is flat, and faces the view."""
        return self.layer.orientation == "BILLBOARD" and not self.is_trail

    @cached_property
    def mask(self) -> Mask:
        if self.is_trail and not self.layer.use_trail_texture:
            return "TAIL"
        if self.shading == "OBJECT":
            return "SQUARE"
        match self.layer.appearance:
            case "TEXTURE" if not self.layer.texture:
                return "SQUARE"
            case "GLOW" if self.is_strip:
                return "BAND"
            case "DISC" if self.is_strip:
                return "SQUARE"
            case appearance:
                return appearance

    @cached_property
    def is_flipbook(self) -> bool:
        return self.mask == "TEXTURE" and self.layer.use_flipbook

    @cached_property
    def sides(self) -> Sides:
        return "BOTH" if self.is_strip else self.layer.sides

    @cached_property
    def shading(self) -> Shading:
        is_unset = {"MATERIAL": not self.layer.material, "OBJECT": not self.meshes}
        return "LIT" if is_unset.get(self.layer.shading) else self.layer.shading

    @cached_property
    def is_lit(self) -> bool:
        return self.shading != "EMISSIVE"

    @cached_property
    def weight(self) -> float:
        """Of one sprite, in the cost of drawing. A mesh counts once for every 16 triangles."""
        return max(len(self.mesh.triangles) / 16, 1) if self.mesh else 1

    @cached_property
    def is_alpha_blended(self) -> bool:
        """Whether it covers what is behind it."""
        return self.layer.blend != "ADDITIVE" or self.shading in ("OBJECT", "HAZE")

    @cached_property
    def style(self) -> Style[float, Vector]:
        """For a texture with straight alpha, and an emitter of unit scale."""
        layer, is_lit = self.layer, self.is_lit
        has_color = layer.use_texture_color and not (
            self.surface.tools.has_one_channel or self.surface.tools.is_six_way
        )
        translucent = 0.5 if is_lit and not self.is_solid else 0  # smoke or a leaf is lit from behind as well
        return Style(
            grid=(layer.columns, layer.rows, tile_count(layer)) if self.is_flipbook else (1, 1, 1),
            mask=MASKS.index(self.mask),
            hidden_side=_HIDDEN_SIDE[self.sides],
            opacity=float(self.is_alpha_blended),
            soft_distance=layer.soft_distance if layer.use_soft else 0,
            emission=float(not is_lit),
            diffuse=1 - translucent if is_lit else 0,
            translucent=translucent,
            texture_color=float(self.mask == "TEXTURE" and has_color),
            is_premultiplied=0,
            is_tiled=float(self.is_flipbook),
        )

    def soft_distance(self, query: ScheduleQuery) -> float:
        """Now, for the batch's last emitter."""
        if "soft_distance" not in self.lineage.varying():
            return self.style.soft_distance
        return float(self.lineage.keys[0].at("soft_distance", *query.knot_now)[-1, 0])

    @cached_property
    def has_plain_alpha(self) -> bool:
        layer = self.layer
        varies = (layer.use_alpha_fade, layer.use_alpha_curve, layer.use_twinkle, layer.use_soft, layer.use_camera_fade)
        ramps = ((layer.use_color_ramp, layer.color_ramp), (layer.use_color_by_speed, layer.speed_ramp))
        fades = any(varies) or any(stop[4] < 1 for is_used, ramp in ramps if is_used for stop in ramp.stops)
        fades = fades or any(each in self.lineage.varying() for each in ("alpha", "color_ramp", "speed_ramp"))
        fades = fades or self.surface.fades or self.has_vertex_color
        return layer.alpha == 1 and not fades and (self.mask == "SQUARE" or self.mask == "DISC")

    def covers_wholly(self, batch: EmitterBatch) -> bool:
        """Whether each pixel is wholly covered or not at all."""
        return self.has_plain_alpha and bool(batch.extremes.low[:, [COLUMNS.alpha, LIVE_COLUMNS.opacity]].min() >= 1)

    def recolors_texture(self, batch: EmitterBatch) -> bool:
        return (bool(self.style.texture_color) or self.surface.tools.has_gradient) and batch.recolors

    def compiled(self, animated: bool, has_calls: bool = False, has_live_controls: bool = True) -> CompiledLayer:
        """The viewport always has the live controls, so that their sliders compile nothing."""
        return compiled(self.lineage.features, animated, self.is_trail, has_calls, has_live_controls)

    def replayed_seconds(self, query: ScheduleQuery) -> float:
        """The longest life that is stepped."""
        lives = [max(each.life) for each in self.lineage.replayed]
        return max(lives) * float(query.batch.longest_life.max()) if lives else 0

    def spans(self, query: ScheduleQuery, stride: int = 1, is_cut: bool = True) -> Spans:
        """Raises ScheduleError for what is past a limit."""
        if (life := self.replayed_seconds(query)) > MAX_REPLAYED_SECONDS:
            raise StepsError(
                f'"{self.layer.name}" needs {life:,.0f} seconds of steps for a particle; the limit is '
                f"{MAX_REPLAYED_SECONDS:,.0f}. Shorten its Life, or turn off Collision, Force Fields and Flow"
            )
        try:
            return spans(self.lineage, query, self.is_trail, stride, is_cut)
        except ScheduleError as error:
            raise ScheduleError(f'"{self.layer.name}" has {error}. Lengthen its Duration or shorten its Life') from None


_steady, _keyed = lru_cache(maxsize=1024)(Drawable), while_in_use(Drawable)


def used_objects(layer: Layer) -> list[str]:
    """The settings that name an object whose geometry the layer needs now."""
    is_used = {
        "mesh": layer.orientation in SOLID_ORIENTATIONS and not layer.mesh_collection,
        "shape_object": layer.shape in OBJECT_SHAPES and not layer.shape_collection,
    }
    return [name for name in is_used if is_used[name] and getattr(layer, name)]


def refusals(effect: Effect, environment: Environment | None, objects: Sequence[LayerObjects] = ()) -> dict[int, str]:
    """Why layers cannot be played, by their positions."""
    found = {}
    for index, _ in effect.playing() if objects else ():
        if cause := next(filter(None, (objects[each].refusal for each in effect.family(index))), ""):
            found[index] = cause
    for index, ancestry in effect.playing() if environment else ():
        causes = (environment.refusal(each) for each in ancestry if environment and ancestry[-1].space == "WORLD")
        if cause := next(filter(None, causes), ""):
            found[index] = f'"{ancestry[0].name}" would meet {cause}'
    return found


def drawables(
    effect: Effect,
    meshes: Mapping[str, Mesh],
    keys: Sequence[LayerKeys] = (),
    environment: Environment | None = None,
    objects: Sequence[LayerObjects] = (),
) -> list[Drawable]:
    """In drawing order, less `refusals`. Equal settings give the same objects, so one can be the key of a cache."""
    found, refused = [], refusals(effect, environment, objects)
    for index, ancestry in (each for each in effect.playing() if each[0] not in refused):
        own = tuple([keys[each] for each in effect.family(index)]) if keys else ()
        used = tuple([objects[each] for each in effect.family(index)]) if objects else ()
        line, layer = lineage(ancestry, meshes, effect.working_space, own, environment, used), ancestry[0]
        interned = _keyed if line.is_transient else _steady
        if layer.has_trail:
            found.append(interned(index, line, True, None))
        if used and used[0].meshes:
            found.append(interned(index, line, False, used[0].meshes.heaviest))
        elif has_built_in_mesh(layer):
            found.append(interned(index, line, False, built_in_meshes.of(layer)))
        else:
            found.append(interned(index, line, False, meshes[layer.mesh] if "mesh" in used_objects(layer) else None))
    return found
