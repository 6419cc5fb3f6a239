"""Reads the effects that are played. What is stored is compared with its last copy, so no undo or script is missed.

That takes a small part of the time of reading each setting, which is done only for what differs.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, cast

from bpy.types import ID, NodeTree

from .. import state
from ..core.model.effect import Effect
from ..core.model.keys import Place
from ..core.model.layer import Layer
from ..core.model.sections import is_on
from ..core.model.settings import declared
from ..state import Until
from . import colors, effects, widgets
from .stubs import full_context
from .typed import LayerProps, layers_of
from .versions import stored

_Stored = Mapping[str, object]
_SECTION = {name: setting.section for name, (setting, _) in declared(Layer).items()}


def _plays_alike(a: Layer, b: Layer) -> bool:
    differing = (section for name, section in _SECTION.items() if getattr(a, name) != getattr(b, name))
    return a is b or not any(not section or is_on(section, a) for section in differing)


class _KnownLayer:
    def __init__(self, group: LayerProps, own: _Stored, blanks: Sequence[Place]) -> None:
        self.layer, self._stored = effects.read_layer(group, False, blanks), own
        keyed = {each.setting for each in blanks}
        self._widgets = [(name, name in keyed) for name in widgets.DEFAULTS if is_on(_SECTION[name], self.layer)]
        self._pointers = [name for name in effects.POINTERS if own.get(name)]
        self._rest = self._read_rest(group, own)

    def _read_rest(self, group: LayerProps, own: _Stored) -> list[object]:
        """What it depends on that is stored elsewhere."""
        names: list[object] = [cast(ID, own[name]).name_full for name in self._pointers]
        return names + [widgets.read(group, *each) for each in self._widgets]

    def is_current(self, group: LayerProps, own: _Stored) -> bool:
        return own == self._stored and self._read_rest(group, own) == self._rest


class _Known(NamedTuple):
    effect: Effect
    around: tuple[object, ...]  # what each layer depends on besides its own settings
    stored: _Stored  # less the layers
    layers: Sequence[_KnownLayer]


_known: dict[tuple[int, bool], _Known] = state.container(Until.UNDO, {})
# Those that have been looked at since the last edit, with the times that each has since been taken on trust.
_trusted: dict[tuple[int, bool], int] = state.container(Until.EDIT, {})
_unreported: set[int] = state.container(Until.EDIT, set())  # effects that have changed with no report
_is_sparing: ContextVar[bool] = ContextVar("is_sparing", default=False)
_TURN = 24


def note_edit() -> None:
    """For `update` callbacks, since Blender reports no edit that a frame handler makes."""
    _trusted.clear()


def is_playing() -> bool:
    return any(window.screen.is_animation_playing for window in full_context().window_manager.windows)


@contextmanager
def sparingly() -> Iterator[None]:
    """For viewports. While the animation plays, effects take turns to be looked at for unreported changes."""
    token = _is_sparing.set(is_playing())
    try:
        yield
    finally:
        _is_sparing.reset(token)


def played_effect(tree: NodeTree, blanks: Collection[Place] = ()) -> Effect:
    """Its layers are read without `is_whole`. It is the same object for as long as nothing changes."""
    key = uid, _ = tree.session_uid, bool(blanks)
    if key in _trusted and _is_sparing.get() and uid not in _unreported and (blanks or not tree.animation_data):
        _trusted[key] += 1
        if (_trusted[key] + uid) % _TURN:
            return _known[key].effect
    last, effect = _known.get(key), _read(tree, blanks, key)
    if last and last.effect is not effect and key in _trusted:
        _unreported.add(uid)
    _trusted.setdefault(key, 0)
    return effect


def _read(tree: NodeTree, blanks: Collection[Place], key: tuple[int, bool]) -> Effect:
    groups, own = layers_of(tree), stored(tree)  # in this order, since asking makes the group
    of_layers = cast("list[_Stored]", own.pop("layers", []))
    around = [each.get("key") for each in of_layers], colors.working_space(), list(blanks), tree.name
    old = known if (known := _known.get(key)) and known.around == around else None
    layers = []
    for index, (group, each) in enumerate(zip(groups, of_layers, strict=True)):
        last = old.layers[index] if old else None
        if last and last.is_current(group, each):
            layers.append(last)
            continue
        layers.append(_KnownLayer(group, each, [place for place in blanks if place.layer == index]))
        if last and key in _trusted and tree.animation_data and _plays_alike(last.layer, layers[-1].layer):
            layers[-1].layer = last.layer  # or keys in a section that is off would make each frame a new effect
    is_same = old and old.stored == own and old.effect.layers == tuple([each.layer for each in layers])
    effect = old.effect if old and is_same else effects.with_layers(tree, [each.layer for each in layers])
    _known[key] = _Known(effect, around, own, layers)
    return effect
