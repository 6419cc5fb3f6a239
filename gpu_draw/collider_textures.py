"""Colliders' trees on the GPU. Moving a collider uploads no mesh again."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from gpu.types import GPUTexture

from .. import state
from ..core.caching import while_in_use
from ..core.environment import texels
from ..core.environment.groups import DeformedGroup, Groups
from ..core.environment.trees import Tree
from ..state import Until
from . import resources


@dataclass(frozen=True, eq=False)
class _Trees:
    texture: GPUTexture
    starts: dict[Tree, int]


@while_in_use
def _uploaded(trees: tuple[Tree, ...]) -> _Trees:
    rows, starts = texels.of_trees(trees)
    return _Trees(resources.upload(rows), starts)


_Held = tuple[GPUTexture, _Trees, _Trees]

_held: WeakKeyDictionary[Groups, _Held] = state.container(Until.DISABLE, WeakKeyDictionary())
_last: list[_Trees] = state.container(Until.LOAD, [])  # which outlast the groups that an edit replaces


def textures(groups: Groups) -> dict[str, GPUTexture]:
    """By the names of their samplers."""
    if groups not in _held:
        kinds = ([each for each in groups.members if isinstance(each, DeformedGroup) == it] for it in (False, True))
        _last[:] = rigid, deformed = [
            _uploaded(tuple(dict.fromkeys(tree for each in own for tree in each.parts.trees))) for own in kinds
        ]
        _held[groups] = resources.upload(texels.of_parts(groups, rigid.starts | deformed.starts)), rigid, deformed
    parts, rigid, deformed = _held[groups]
    return {"parts": parts, "meshes": rigid.texture, "deformed": deformed.texture}
