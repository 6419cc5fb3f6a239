"""Colliders' trees as the texels that `shaders/raycast_lib.glsl` reads."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from ..expressions.packing import Rows
from .groups import Groups
from .trees import Tree

ROW_TREES = 4096  # texels in a row
PART_TEXELS = 4  # the rows of its inverse; and its tree's start, leaves and leaf size, with its signed label


def _blank(count: int) -> Rows:
    return np.zeros((-(-max(count, 1) // ROW_TREES) * ROW_TREES, 4), np.float32)


def _boxes(boxes: Rows) -> Rows:
    return boxes.transpose(2, 0, 1).reshape(-1, 3)


def of_trees(trees: Sequence[Tree]) -> tuple[Rows, dict[Tree, int]]:
    """With where each starts, in fours of texels, which a float can hold."""
    sizes = [-(-(4 * each.leaves + 3 * each.corners.shape[2]) // 4) for each in trees]
    starts, texels = dict(zip(trees, accumulate(sizes, initial=0), strict=False)), _blank(4 * sum(sizes))
    for tree, start in starts.items():
        own, boxes = texels[4 * start :], 4 * tree.leaves
        own[:boxes, :3] = _boxes(tree.boxes)
        own[boxes:][: 3 * tree.corners.shape[2]].reshape(-1, 3, 4)[..., :3] = tree.corners.transpose(2, 0, 1)
    return texels.reshape(-1, ROW_TREES, 4), starts


def of_parts(groups: Groups, starts: Mapping[Tree, int]) -> Rows:
    """A texel for each group, with its start, its leaves and its labels' step. Then each one's boxes and parts."""
    every = [each.parts for each in groups.members]
    texels = _blank(len(every) + (4 + PART_TEXELS) * sum(len(each.tree) for each in every))
    first = len(every)
    for number, parts in enumerate(every):
        count = len(parts.tree)
        texels[number, :3] = first, count, parts.label_step
        texels[first:][: 4 * count, :3] = _boxes(parts.boxes)
        own = texels[first + 4 * count :][: PART_TEXELS * count].reshape(count, PART_TEXELS, 4)
        own[:, :3] = parts.inverses
        own[:, 3, :3] = np.array([(starts[each], each.leaves, each.leaf_size) for each in parts.trees])[parts.tree]
        own[:, 3, 3] = (parts.label + 1) * parts.sign
        first += (4 + PART_TEXELS) * count
    return texels.reshape(-1, ROW_TREES, 4)
