"""Makes many changes to a node tree for the price of one update.

Blender updates the whole tree after each change, except for changes that are made while it is updating some tree.
"""

from collections import deque
from collections.abc import Callable, Sequence

import bpy

from ..properties import detached
from ..properties.stubs import present

_NAME = "Changes"

_waiting: deque[Callable[[], object]] = deque()


def _make_changes() -> None:
    """One that fails goes on waiting, since Blender only prints what a callback raises."""
    while _waiting:
        _waiting[0]()
        _waiting.popleft()


class EMBERLINE_ND_changes(bpy.types.Node):
    """It exists only for a moment, in a tree that is not in the file."""

    bl_label = "Changes"

    def update(self) -> None:
        _make_changes()


def apply(tree: bpy.types.NodeTree, changes: Sequence[Callable[[], object]]) -> None:
    """None of them may need the update of an earlier one."""
    if not changes:
        return
    trees = detached.data().node_groups
    helper = present(trees.get(_NAME) or trees.new(_NAME, "GeometryNodeTree"))
    _waiting.extend(changes)
    try:
        helper.nodes.new(EMBERLINE_ND_changes.__name__)
        _make_changes()
    finally:
        helper.nodes.clear()
        _waiting.clear()
    tree.nodes.remove(tree.nodes.new("NodeFrame"))  # has it updated


register, unregister = bpy.utils.register_classes_factory([EMBERLINE_ND_changes])
