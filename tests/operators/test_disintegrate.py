"""The operator that burns a mesh away."""

import bpy
import numpy as np
import pytest
from deformers import armature
from rendering import camera, on_farm, painted, render, saved, set_up
from scenery import primitive
from support import activate, api, datablocks, key, layer_of, layers_of, reopen


def _wall(color=(0, 0.5, 0, 1)):
    """It fills the camera's view."""
    obj = primitive("grid", x_subdivisions=8, y_subdivisions=8, size=4, rotation=(np.pi / 2, 0, 0))
    painted(obj, "ShaderNodeEmission", Color=color)
    camera(width=4)
    return obj


@pytest.mark.parametrize("engine", ["cycles", "eevee"])
def test_the_surface_goes_in_step_with_the_births_after_edits_and_on_a_farm(engine, tmp_path):
    emitter = api.disintegrate(_wall(), start=5, roughness=0)
    emitter.emberline.start_frame = 11
    key(emitter, "emberline.time_scale", {1: 1, 23: 0.5}, "CONSTANT")
    for layer in layers_of(emitter):
        layer.duration = 4
    found = api.particles(emitter, 47)  # a second by its clock, so a quarter is gone
    newborn = found.position[(found.age < 0.02) & (found.layer == 0)]
    assert len(newborn) > 50 and np.abs(newborn[:, 2] + 1).max() < 0.06
    emitter.emberline.opacity = 0
    set_up(engine, samples=4)
    whole, partly, gone = (each[:, 32, :3] for each in on_farm(saved(tmp_path), 10, 47, 200))
    np.testing.assert_allclose(whole, [(0, 0.5, 0)] * 64, atol=0.01)
    np.testing.assert_allclose(partly[:45], whole[:45], atol=0.01)
    assert partly[47, 0] == pytest.approx(9 * (1 - 1 / 128 / 0.015) ** 3, rel=0.1)  # half a pixel into the glowing edge
    assert partly[49:].max() == 0 and gone.max() == 0


def test_embers_have_the_surfaces_color_and_other_users_stay_whole(scene):
    obj = _wall()
    scene.collection.objects.link(twin := obj.copy())
    emitter = api.disintegrate(obj)
    found = api.particles(emitter, 30)
    colors = found.color[found.layer == 0]
    assert len(colors) > 1000 and colors[:, 1].min() > 0 == colors[:, [0, 2]].max()
    emitter.hide_render = obj.hide_render = True
    set_up("cycles", samples=2)
    assert twin.material_slots[0].material.name == "Paint" and render(100)[..., 1].min() > 0.49


@pytest.mark.parametrize("slots", ["none", "on the mesh", "on the object"])
@pytest.mark.parametrize("active", ["mesh", "emitter"])
def test_removing_it_leaves_the_file_as_it_was(slots, active, tmp_path):
    obj = armature()
    if slots != "none":
        painted(obj, "ShaderNodeBsdfDiffuse")
        obj.data.materials.append(None)
    if slots == "on the object":
        obj.material_slots[0].link = "OBJECT"
        obj.material_slots[0].material = bpy.data.materials.new("Own")

    def contents():
        mesh = bpy.data.objects["Sphere"]
        own = [(each.link, each.name) for each in mesh.material_slots]
        ours = {kind: [it for it in names if not it.startswith(".")] for kind, names in datablocks().items()}
        return ours, own, [each.name for each in mesh.data.attributes if not each.is_internal]

    before = contents()
    activate(obj)
    assert bpy.ops.emberline.disintegrate() == {"FINISHED"} and contents() != before
    name = bpy.context.object.name
    reopen(tmp_path)
    activate(bpy.data.objects["Sphere" if active == "mesh" else name])
    assert bpy.ops.emberline.remove_disintegration() == {"FINISHED"}
    assert contents() == before


def test_it_can_be_undone():
    activate(_wall())
    bpy.ops.ed.undo_push()
    before = datablocks()
    bpy.ops.emberline.disintegrate()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert datablocks() == before and "Disintegration" not in bpy.data.meshes[0].attributes
    bpy.ops.ed.redo()
    assert len(api.particles(bpy.data.objects["Grid Disintegration"], 20)) > 1000


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("circle", {}, "no faces"),
        ("cube", {"direction": (0, 0, 0)}, "not zero"),
        ("cube", {"seconds": float("nan")}, "seconds must be"),
    ],
)
def test_bad_input_changes_nothing(kind, options, message):
    obj, before = primitive(kind), datablocks()
    with pytest.raises(ValueError, match=message):
        api.disintegrate(obj, **options)
    assert datablocks() == before and "Disintegration" not in obj.data.attributes


def test_a_second_time_is_refused():
    emitter = api.disintegrate(obj := _wall())
    with pytest.raises(ValueError, match="disintegrates already"):
        api.disintegrate(obj)
    assert layer_of(emitter).shape_object == obj
