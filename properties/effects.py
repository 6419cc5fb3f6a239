"""Converts between an effect's node group and `core.model.effect` data, and edits its list of layers."""

import uuid
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from types import UnionType
from typing import Any, cast

import bpy
from bpy.types import ID, NodeTree

from .. import state
from ..core.model import settings as kinds
from ..core.model.effect import Effect, family_fault
from ..core.model.keys import Place, numbers_of, with_numbers
from ..core.model.layer import Burst, Layer
from ..core.model.limits import MAX_LAYERS, MAX_SEED
from ..core.model.sections import is_on
from ..core.model.tool_settings import SWITCHES
from . import colors, controls, key_paths, widgets
from .stubs import present
from .typed import EffectProps, LayerProps, effect_props, layers_of

DATA_VERSION = 1

_DECLARED = kinds.declared(Layer)


def _names(kind: type | UnionType) -> tuple[str, ...]:
    return tuple(name for name, (setting, _) in _DECLARED.items() if isinstance(setting, kind))


_ARRAYS = tuple(name for name, (each, _) in _DECLARED.items() if isinstance(each, kinds.Number) and each.components)
_SCALARS = _names(kinds.Number | kinds.Whole | kinds.Choice | kinds.Toggle | kinds.Text)
_SINGLES = tuple(name for name in _SCALARS if name not in _ARRAYS)
PALETTES = _names(kinds.Palette)
LISTS = (*PALETTES, "bursts")
_OWN = ("name", "mute", "solo", "seed", "parent")  # what one layer never takes from another
POINTERS = _names(kinds.ImageSetting | kinds.ObjectSetting | kinds.CollectionSetting | kinds.MaterialSetting)
_get_burst = attrgetter(*kinds.declared(Burst))
_SECTION = {name: setting.section for name, (setting, _) in _DECLARED.items()}
_OF_EFFECT = tuple(name for name in kinds.declared(Effect) if name != "controls")


class _Reader:
    """Reads the settings of one pixel tool, or with no `tool` all the others."""

    def __init__(self, tool: str = "") -> None:
        own = {name for name, section in _SECTION.items() if (section if section in SWITCHES else "") == tool}
        groups = [[name for name in each if name in own] for each in (_SINGLES, _ARRAYS, PALETTES, POINTERS)]
        self._singles, self._arrays, self._palettes, self._pointers = groups
        self._widgets = [name for name in widgets.DEFAULTS if name in own]
        self.names = (*(name for each in groups for name in each), *self._widgets)
        self.skipped = [None] * len(self.names)

    def read(self, group: LayerProps, is_whole: bool, keyed: Collection[str]) -> list[object]:
        return [
            *[getattr(group, name) for name in self._singles],
            *[getattr(group, name)[:] for name in self._arrays],
            *[tuple([colors.to_rec709(item.color[:]) for item in getattr(group, name)]) for name in self._palettes],
            *[used.name_full if (used := getattr(group, name)) else "" for name in self._pointers],
            *[
                widgets.read(group, name, name in keyed)
                if is_whole or is_on(_SECTION[name], _as_layer(group))
                else None
                for name in self._widgets
            ],
        ]


_READER, _TOOL_READERS = _Reader(), {tool: _Reader(tool) for tool in SWITCHES}
_ORDER = (*_READER.names, "bursts", "parent", *(name for each in _TOOL_READERS.values() for name in each.names))
_POSITIONS = {name: position for position, name in enumerate(_ORDER)}


def _as_layer(group: LayerProps) -> Layer:
    """For what reads only checkboxes and menus."""
    return cast(Layer, group)


@state.cached(1024)
def _layer(values: tuple[Any, ...]) -> Layer:
    """None stands for a setting's default."""
    given = {name: each for name, each in zip(_ORDER, kinds.as_typed(values), strict=True) if each is not None}
    if not given.get("edge_colors"):  # as in a layer from an earlier release
        given.pop("edge_colors", None)
    return Layer(**given)


def parent_index(group: LayerProps) -> int:
    if not (key := group.parent_key):
        return -1
    return next((index for index, each in enumerate(layers_of(group.id_data)) if each.key == key), -1)


def _blanked(values: list[object], blanks: Iterable[Place]) -> tuple[object, ...]:
    numbers: dict[int, list[float]] = {}
    for place in blanks:
        position = _POSITIONS[place.setting]
        if position not in numbers:
            numbers[position] = numbers_of(values[position])
        numbers[position][place.number] = 0
    for position, own in numbers.items():
        values[position] = with_numbers(values[position], own)
    return tuple(values)


def read_layer(group: LayerProps, is_whole: bool = True, blanks: Sequence[Place] = ()) -> Layer:
    """Without `is_whole`, a curve, a ramp or a pixel tool that is off is left at its default, which is quicker.

    The numbers at `blanks` are zero, so that a layer with keys is the same on every frame.
    """
    keyed = {each.setting for each in blanks}
    values = _READER.read(group, is_whole, keyed)
    values += tuple([Burst(*kinds.as_typed(_get_burst(each))) for each in group.bursts]), parent_index(group)
    for tool, reader in _TOOL_READERS.items():
        values += reader.read(group, True, keyed) if is_whole or SWITCHES[tool](_as_layer(group)) else reader.skipped
    return _layer(_blanked(values, blanks))


def with_layers(tree: NodeTree, layers: Iterable[Layer]) -> Effect:
    settings = {name: getattr(effect_props(tree), name) for name in _OF_EFFECT}
    return Effect(
        tree.name, tuple(layers), controls=controls.read(tree), working_space=colors.working_space(), **settings
    )


def read_effect(tree: NodeTree) -> Effect:
    """With all that is switched off too."""
    return with_layers(tree, map(read_layer, layers_of(tree)))


def _check_room(tree: NodeTree, count: int) -> None:
    if len(layers_of(tree)) + count > MAX_LAYERS:
        raise ValueError(f"An effect holds at most {MAX_LAYERS} layers")


def append_layer(tree: NodeTree, layer: Layer, datablocks: Mapping[str, ID | None]) -> LayerProps:
    """`datablocks` has the image or object for each setting of POINTERS that the layer uses."""
    _check_room(tree, 1)
    group = layers_of(tree).add()
    for name in (*_SINGLES, *_ARRAYS):
        if _SECTION[name] not in SWITCHES or getattr(layer, name) != _DECLARED[name][1]:
            setattr(group, name, getattr(layer, name))
    group.key = uuid.uuid4().hex[:12]
    for name in PALETTES:
        for color in getattr(layer, name):
            getattr(group, name).add().color = colors.from_rec709(color)
    for name in POINTERS:
        setattr(group, name, datablocks.get(name))
    for name, default in widgets.DEFAULTS.items():
        if name not in widgets.OF_TOOLS or getattr(layer, name) != default or is_on(_SECTION[name], layer):
            widgets.create(group, name, getattr(layer, name))
    for burst in layer.bursts:
        item = group.bursts.add()
        for name, value in vars(burst).items():
            setattr(item, name, value)
    return group


def new_effect(effect: Effect, datablocks: Callable[[Layer], Mapping[str, ID | None]]) -> NodeTree:
    tree = present(bpy.data.node_groups.new(effect.name, "ShaderNodeTree"))
    effect_props(tree).version = DATA_VERSION
    for name in _OF_EFFECT:
        setattr(effect_props(tree), name, getattr(effect, name))
    for layer in effect.layers:
        append_layer(tree, layer, datablocks(layer))
    groups = layers_of(tree)
    for layer, group in zip(effect.layers, groups, strict=True):
        group.parent_key = groups[layer.parent].key if layer.parent >= 0 else ""
    controls.write(tree, effect.controls)
    return tree


def set_parent(layer: LayerProps, parent: LayerProps | None) -> None:
    """Raises ValueError for a cycle, or for a chain that is too deep."""
    layers = list(layers_of(layer.id_data))
    if parent is not None and parent not in layers:
        raise ValueError("A parent must be a layer of the same effect")
    parents = [parent_index(each) for each in layers]
    parents[layers.index(layer)] = -1 if parent is None else layers.index(parent)
    if fault := family_fault([each.name for each in layers], parents):
        raise ValueError(fault[1][0].upper() + fault[1][1:])
    layer.parent_key = "" if parent is None else parent.key


def blank() -> NodeTree:
    return new_effect(Effect(layers=(Layer(),)), lambda _: {})


def assign(layer: LayerProps, **values: object) -> None:
    """To the type checker a layer's settings are frozen."""
    for name, value in values.items():
        setattr(layer, name, value)


def copy_item(source: object, target: object) -> None:
    """One colour of a palette, or one burst."""
    for name in type(source).__annotations__:
        setattr(target, name, getattr(source, name))


def copy_settings(source: LayerProps, target: LayerProps, names: Iterable[str]) -> None:
    for name in (each for each in names if each not in _OWN):
        if name in widgets.DEFAULTS:
            widgets.create(target, name, widgets.read(source, name))
        elif name in LISTS:
            getattr(target, name).clear()
            for item in getattr(source, name):
                copy_item(item, getattr(target, name).add())
        else:
            setattr(target, name, getattr(source, name))
    target.id_data.update_tag()


def make_solid(layer: LayerProps) -> list[str]:
    """Returns the settings that it changes."""
    shading = {"shading": "OBJECT" if layer.mesh_collection else "LIT"} if layer.shading == "EMISSIVE" else {}
    assign(layer, **(solid := {"appearance": "SQUARE", "blend": "NORMAL"} | shading))
    return list(solid)


def make_band(layer: LayerProps) -> list[str]:
    """Gives a layer that is emitted as a new one is what a beam or a blade trail needs. Returns what it changes."""
    if (layer.emission, layer.rate, tuple(layer.life)) != (Layer.emission, Layer.rate, Layer.life):
        return []
    own: dict[str, object] = {"rate": 960, "life": (0.25, 0.25), "use_alpha_fade": True, "alpha_fade": (0, 0)}
    if layer.orientation == "BEAM":
        own = {"emission": "BURST", "count": 1, "life": (layer.duration,) * 2}
    assign(layer, **own, speed=(0, 0))
    return [*own, "speed"]


def add_missing_widgets(layer: LayerProps, names: Iterable[str]) -> None:
    """For those of the curves and ramps that are switched on. A layer from an earlier release lacks the later ones."""
    for name in names if layer.key else ():
        if is_on(_SECTION[name], _as_layer(layer)) and widgets.find(layer, name) is None:
            widgets.create(layer, name, widgets.DEFAULTS[name])
    if layer.key and layer.use_erosion and not layer.edge_colors:
        layer.edge_colors.add().color = cast(kinds.Vector, colors.from_rec709(Layer.edge_colors[0]))


def add_layer(tree: NodeTree, like: LayerProps | None = None, keeps_seed: bool = False) -> LayerProps:
    """Adds a default layer, or a copy of the layer `like`, with a name of its own."""
    layer = Layer() if like is None else read_layer(like)
    datablocks = {} if like is None else {name: getattr(like, name) for name in POINTERS}
    parent_key = like.parent_key if like is not None and like.id_data == tree else ""
    source, position = (like.id_data, list(layers_of(like.id_data)).index(like)) if like else (None, 0)
    layers = layers_of(tree)
    names, seeds = {each.name for each in layers}, {each.seed for each in layers}
    stem, _, suffix = layer.name.rpartition(".")
    stem = stem if stem and suffix.isdigit() else layer.name
    name = next(each for each in (layer.name, *(f"{stem}.{n:03}" for n in range(1, 999))) if each not in names)
    seed = layer.seed if keeps_seed else next(each for each in range(MAX_SEED) if each not in seeds)
    group = append_layer(tree, replace(layer, name=name, seed=seed), datablocks)
    group.parent_key = parent_key
    if like is not None and source is not None:
        like = layers_of(source)[position]  # adding a layer may have moved it in memory
        controls.copy_links(like, group)
        paths = {f"{like.path_from_id()}.": f"{group.path_from_id()}.", f'nodes["{like.key}.': f'nodes["{group.key}.'}
        key_paths.copy_keys(source, tree, paths)
    return group


def copy_layers(layers: Sequence[LayerProps], tree: NodeTree) -> None:
    """Into another effect, as they are. A parent that is not among them comes too, muted."""
    source = list(layers_of(layers[0].id_data))
    wanted = [source.index(each) for each in layers]
    for index in wanted:
        wanted += {parent_index(source[index])} - {-1, *wanted}
    _check_room(tree, len(wanted))
    first = len(layers_of(tree))
    keys = {source[index].key: add_layer(tree, source[index], keeps_seed=True).key for index in sorted(wanted)}
    for copy, index in zip(list(layers_of(tree))[first:], sorted(wanted), strict=True):
        is_muted = copy.mute or source[index] not in layers
        assign(copy, parent_key=keys.get(source[index].parent_key, ""), mute=is_muted, solo=False)


def remove_item(owner: EffectProps | LayerProps, name: str, index: int) -> None:
    """From one of its lists, with the item's keys."""
    (items := getattr(owner, name)).remove(index)
    order = [each for each in range(len(items) + 1) if each != index]
    key_paths.renumber(cast(NodeTree, owner.id_data), owner.path_from_id(name), order)


def copy(tree: NodeTree) -> NodeTree:
    """With keys of its own."""
    key_paths.own_actions(made := present(tree.copy()), is_copy=True)
    return made


def remove_layer(tree: NodeTree, index: int) -> None:
    group = effect_props(tree)
    for name in widgets.DEFAULTS:
        widgets.remove(group.layers[index], name)
    controls.remove_links(group.layers[index])
    remove_item(group, "layers", index)
    group.active_index = max(min(index, len(group.layers) - 1), 0)
    tree.update_tag()


def move_layer(tree: NodeTree, index: int, target: int) -> None:
    group = effect_props(tree)
    group.active_index = target = max(min(target, len(group.layers) - 1), 0)
    group.layers.move(index, target)
    order = list(range(len(group.layers)))
    order.insert(target, order.pop(index))
    key_paths.renumber(tree, group.path_from_id("layers"), order)
    tree.update_tag()


def active_layer(tree: NodeTree) -> LayerProps | None:
    group = effect_props(tree)
    return group.layers[group.active_index] if group.active_index < len(group.layers) else None
