"""A layer as the law sees it: its checkboxes and menus as they are, and an input for each number and table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..environment.environment import Meets
from ..expressions.expr import Expr, Input, Kind, floor, lookup, minimum, mix, ramp, saturate
from ..expressions.functions import Globals, expressions, function
from ..expressions.packing import Rows
from ..model import settings as kinds
from ..model.assets import Mesh
from ..model.curves import CURVE_SAMPLES, Curve, Ramp
from ..model.layer import Layer, Settings, tile_count
from ..model.lineage import Features, Lineage
from ..model.working_space import WorkingSpace
from ..objects.tables import Uses
from .shape_table import ShapeTables, shape_tables

_Reader = Callable[[Layer, Mesh | None], ArrayLike]

_NO_ROWS = np.zeros((1, 3), np.float32)


@dataclass(frozen=True)
class LayerInput(Input):
    """A number or a table from the settings of a layer, or of one of its ancestors."""

    generation: int
    reader: _Reader = field(compare=False, repr=False)

    def of(self, lineage: Lineage) -> ArrayLike:
        if lineage.keys and self.name in (keyed := lineage.keys[self.generation].inputs):
            return keyed[self.name]
        if lineage.environment and self.name in (met := lineage.environment.inputs):
            return met[self.name]
        if lineage.objects and self.name in (used := lineage.objects[self.generation].inputs or {}):
            return used[self.name]
        return self.reader(lineage.layers[self.generation], lineage.shapes[self.generation])


class PaletteInput(NamedTuple):
    colors: Expr
    size: Expr
    place: tuple[Expr, Expr] | None = None  # if it is keyed: a piece between two knots, and the fraction of it

    def pick(self, random: Expr) -> Expr:
        if self.place is None:
            return lookup(self.colors, random * self.size)
        row = (self.place[0] * self.size + floor(random * self.size)) * 2
        return lookup(self.colors, row) + lookup(self.colors, row + 1) * self.place[1]


@function
def _keyed_ramp(samples: Expr, number: Expr, place: Expr) -> Expr:
    """The table has one set of samples after another."""
    row = saturate(place) * (CURVE_SAMPLES - 1)
    first = minimum(floor(row), CURVE_SAMPLES - 2)
    starts = (first + (floor(number) + following) * CURVE_SAMPLES for following in (0, 1))
    before, after = (mix(lookup(samples, start), lookup(samples, start + 1), row - first) for start in starts)
    return mix(before, after, number - floor(number))


def _sampled(samples: Expr, number: Expr | None, place: Expr) -> Expr:
    return ramp(samples, place, CURVE_SAMPLES) if number is None else _keyed_ramp(samples, number, place)


class CurveInput(NamedTuple):
    samples: Expr
    number: Expr | None = None  # of the set of samples, if it is keyed

    def at(self, place: Expr) -> Expr:
        return _sampled(self.samples, self.number, place).x


class RampInput(NamedTuple):
    colors: Expr
    alpha: CurveInput

    def at(self, place: Expr) -> Expr:
        return _sampled(self.colors, self.alpha.number, place)


class KeyTables(NamedTuple):
    """See `evaluation.key_tables`, which fills them."""

    knots: Expr
    keys: Expr
    piece_forces: Expr
    flights: Expr
    drops: Expr  # the same without attraction
    most_knots: Expr
    knot_count: Expr


class SceneTables(NamedTuple):
    """See `environment`, which fills them."""

    meshes: Expr
    surfaces: Expr
    bodies: Expr
    nodes: Expr
    poses: Expr
    vertices: Expr
    fields: Expr
    node_count: Expr
    last_field_frame: Expr


class ClockTables(NamedTuple):
    """From an emitter's clock to the frames of a window. See `environment.clock_inputs`."""

    readings: Expr
    frames: Expr
    own_readings: Expr
    most_readings: Expr
    first_second: Expr


@dataclass(frozen=True)
class ObjectInputs(Globals):
    """A source or a target. See `objects.tables`, which fills them."""

    poses: Expr
    points: Expr
    normals: Expr
    colors: Expr
    states: Expr
    first_pose: Expr
    last_pose: Expr
    first_span: Expr
    last_span: Expr
    count: Expr
    stride: Expr
    color_stride: Expr


class MeshInputs(NamedTuple):
    """Of a `MeshSet`."""

    aliases: Expr
    members: Expr
    poses: Expr
    fps: Expr


MESHES = Input("meshes", Kind.BUFFER)


class ShapeInput(NamedTuple):
    """See `shape_table`."""

    elements: Expr
    aliases: Expr
    corners: Expr
    normals: Expr


@dataclass(frozen=True, kw_only=True)
class LayerInputs(Settings[Expr, Expr, Expr, PaletteInput, CurveInput, RampInput, ShapeInput], Globals):
    """A whole number is a float too, unless it can be too large for one."""

    generation: int
    tile_count: Expr
    working_space: WorkingSpace | None
    tables: KeyTables
    varying: frozenset[str] | None = None  # None unless some layer of its lineage has keys
    scene: SceneTables
    meets: Meets | None = None  # None unless some layer of its lineage is replayed
    clock: ClockTables  # of the scene's window
    uses: Uses = field(default_factory=Uses)
    source: ObjectInputs
    target: ObjectInputs
    meshes: MeshInputs
    object_clock: ClockTables  # of the window of its source and its target
    window_start: Expr  # that one's first frame
    is_timed: bool = False  # some layer of its lineage reads an object that changes
    is_retimed: bool = False
    _computed: tuple[Expr, ...] = ()

    @property
    def is_replayed(self) -> bool:
        return self.meets is not None and (self.flows or self.meets != Meets())

    def with_values(self, **values: object) -> "LayerInputs":
        """With other expressions for some settings."""
        return replace(self, **values, _computed=(*self._computed, *expressions(list(values.values()))))

    def computed(self) -> tuple[Expr, ...]:
        return self._computed


@lru_cache(maxsize=1024)
def sample_rows(sampled: Curve | Ramp, is_alpha: bool = False) -> Rows:
    samples = np.array(sampled.samples, np.float32).reshape(CURVE_SAMPLES, -1)
    return np.broadcast_to(samples[:, 3:] if is_alpha else samples[:, :3], (CURVE_SAMPLES, 3)).copy()


@lru_cache(maxsize=1024)
def _palette(colors: tuple[kinds.Vector, ...]) -> Rows:
    return np.array(colors[: kinds.MAX_COLORS] or [(1, 1, 1)], np.float32)


def _shape(layer: Layer, mesh: Mesh | None) -> ShapeTables:
    return shape_tables(mesh, layer.shape == "CURVE")


class _Generation:
    """Makes the inputs of one generation's settings."""

    def __init__(self, number: int) -> None:
        self._number = number
        self.inputs: list[LayerInput] = []
        made = {name: self._setting(name, setting) for name, (setting, _) in kinds.declared(Layer).items()}
        self.settings = {name: each for name, each in made.items() if each is not None}
        self.tables = KeyTables(*self._supplied(KeyTables._fields, 5))
        of_objects = [each.name for each in fields(ObjectInputs)]
        self.settings |= {
            "tile_count": self._input("tile_count", Kind.FLOAT, lambda layer, _: tile_count(layer)),
            "tables": self.tables,
            "scene": SceneTables(MESHES.expr, *self._supplied(SceneTables._fields[1:], 6)),
            "clock": ClockTables(*self._supplied(ClockTables._fields, 3)),
            "source": ObjectInputs(*self._supplied(of_objects, 5, "source ")),
            "target": ObjectInputs(*self._supplied(of_objects, 5, "target ")),
            "meshes": MeshInputs(*self._supplied(MeshInputs._fields, 1, "mesh ")),
            "object_clock": ClockTables(*self._supplied(ClockTables._fields, 3, "object ")),
            "window_start": self._supplied(["window_start"], 0)[0],
        }

    def _supplied(self, names: Sequence[str], tables: int, prefix: str = "") -> list[Expr]:
        """Inputs that a lineage's keys, environment or objects fill: first so many tables, and then floats."""
        return [
            *(self._input(prefix + name, Kind.TABLE, lambda *_: _NO_ROWS) for name in names[:tables]),
            *(self._input(prefix + name, Kind.FLOAT, lambda *_: 0) for name in names[tables:]),
        ]

    def _input(self, name: str, kind: Kind, reader: _Reader) -> Expr:
        self.inputs.append(LayerInput(name, kind, self._number, reader))
        return self.inputs[-1].expr

    def _setting(self, name: str, setting: kinds.Setting) -> object:
        get, new = attrgetter(name), self._input
        match setting:
            case kinds.Number(components=() | ("X", "Y", "Z")):
                return new(name, Kind.VECTOR if setting.components else Kind.FLOAT, lambda layer, _: get(layer))
            case kinds.Number():
                return tuple(
                    new(f"{name} {label}", Kind.FLOAT, lambda layer, _, index=index: get(layer)[index])
                    for index, label in enumerate(setting.components)
                )
            case kinds.Whole():
                return new(name, Kind.FLOAT if setting.high < 2**24 else Kind.INT, lambda layer, _: get(layer))
            case kinds.Palette():
                return PaletteInput(
                    new(name, Kind.TABLE, lambda layer, _: _palette(get(layer))),
                    new(f"{name} size", Kind.FLOAT, lambda layer, _: len(_palette(get(layer)))),
                )
            case kinds.CurveSetting():
                return CurveInput(new(name, Kind.TABLE, lambda layer, _: sample_rows(get(layer))))
            case kinds.RampSetting():
                return RampInput(
                    new(name, Kind.TABLE, lambda layer, _: sample_rows(get(layer))),
                    CurveInput(
                        new(f"{name} alpha", Kind.TABLE, lambda layer, _: sample_rows(get(layer), is_alpha=True))
                    ),
                )
            case kinds.ObjectSetting() if name == "shape_object":
                return ShapeInput(
                    new("shape elements", Kind.FLOAT, lambda layer, mesh: len(_shape(layer, mesh).normals)),
                    new("shape aliases", Kind.TABLE, lambda layer, mesh: _shape(layer, mesh).aliases),
                    new("shape corners", Kind.TABLE, lambda layer, mesh: _shape(layer, mesh).corners),
                    new("shape normals", Kind.TABLE, lambda layer, mesh: _shape(layer, mesh).normals),
                )
        return None


_generation = cache(_Generation)

# Every input that a layer can give. Each generation's have the same names.
LAYER_INPUTS = tuple(_generation(0).inputs)
KEY_TABLES = _generation(0).tables


def layer_inputs(features: Features, generation: int = 0) -> LayerInputs:
    return LayerInputs(**_generation(generation).settings | dict(features), generation=generation)  # pyright: ignore[reportArgumentType]
