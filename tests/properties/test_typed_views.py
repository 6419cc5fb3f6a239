"""The classes that describe our property groups to the type checker say what Blender really has."""

import bpy
import pytest
from bl_ext.user_default.emberline.core.model.layer import Layer
from bl_ext.user_default.emberline.core.model.settings import declared
from bl_ext.user_default.emberline.properties import generate, groups, typed, widgets

RNA_TYPES = {"int": "INT", "float": "FLOAT", "bool": "BOOLEAN", "str": "STRING"}


def properties(group):
    return {name: group.bl_rna.properties[name] for name in group.__annotations__}


@pytest.mark.parametrize(
    ("view", "group"),
    [
        (typed.ColorProps, generate.EMBERLINE_PG_color),
        (typed.BurstProps, generate.EMBERLINE_PG_burst),
        (typed.EffectProps, groups.EMBERLINE_PG_effect),
        (typed.EmitterProps, groups.EMBERLINE_PG_emitter),
        (typed.LegacyTreeProps, groups.EMBERLINE_PG_legacy_tree),
        (typed.SceneProps, groups.EMBERLINE_PG_scene),
    ],
)
def test_a_view_declares_each_property_of_its_group(view, group):
    real = properties(group)
    assert set(view.__annotations__) == set(real)
    for name, annotation in view.__annotations__.items():
        assert RNA_TYPES.get(annotation, real[name].type) == real[name].type, name


def test_a_layers_view_declares_each_property():
    stored_elsewhere = {"parent", "id_data", *widgets.DEFAULTS}
    in_view = {*declared(Layer), *typed.LayerProps.__annotations__} - stored_elsewhere
    assert in_view == set(properties(groups.EMBERLINE_PG_layer))


def test_a_scene_with_no_group_reads_as_one_with_a_new_group():
    scene = bpy.data.scenes.new("Plain")
    defaults = groups.read_scene(scene)
    assert not scene.is_property_set("emberline")
    assert defaults._asdict() == {name: getattr(scene.emberline, name) for name in defaults._fields}
