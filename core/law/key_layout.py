"""Where each varying setting lies in a layer's table of keys."""

from functools import cache
from typing import NamedTuple

from ..model import settings as kinds
from ..model.layer import Layer


class KeyLayout(NamedTuple):
    """A piece has two rows for each three numbers: their values at its start, and their change over it."""

    first: dict[str, int]  # of each setting's numbers
    rows: int  # pairs of them


def _width(setting: kinds.Setting) -> int:
    """A curve or a ramp has one number, which picks from its samples.

    A palette has a table of its own, and only the schedule reads bursts and the rate curve.
    """
    if isinstance(setting, kinds.Palette | kinds.ListSetting) or setting.section == "rate_curve":
        return 0
    return len(setting.components) or 1 if isinstance(setting, kinds.Number) else 1


@cache
def key_layout(varying: frozenset[str]) -> KeyLayout:
    """Settings that are read at the same time share rows."""
    first, end = {}, 0
    for read in kinds.READS:
        own = {name: _width(each) for name, (each, _) in kinds.declared(Layer).items() if each.read == read}
        for name in sorted(varying.intersection(own), key=lambda name: (-own[name], name)):
            if own[name]:
                first[name], end = end, end + own[name]
        end += -end % 3
    return KeyLayout(first, end // 3)
