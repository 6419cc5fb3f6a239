"""Changes to a node tree are made together, within one of Blender's updates."""

from functools import partial

import bpy
import pytest
from bl_ext.user_default.emberline.render import one_update


@pytest.fixture
def tree():
    return bpy.data.node_groups.new("Tree", "GeometryNodeTree")


def test_the_tree_is_updated_only_after_all_the_changes(tree):
    node, seen = tree.nodes.new("ShaderNodeMath"), []
    changes = [partial(setattr, node, "operation", "MULTIPLY_ADD"), lambda: seen.append(node.inputs[2].enabled)]
    one_update.apply(tree, changes)
    assert (seen, node.inputs[2].enabled, len(tree.nodes)) == ([False], True, 1)


def test_a_change_that_fails_raises(tree):
    with pytest.raises(TypeError):
        one_update.apply(tree, [partial(setattr, tree.nodes.new("ShaderNodeMath"), "operation", "NONE")])
