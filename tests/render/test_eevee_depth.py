"""Particles in EEVEE's depth of field, refraction and reflections, held to what a mesh in their place gives."""

import math

import bpy
import numpy as np
import pytest
from bl_ext.user_default.emberline.render import method
from rendering import camera, on_farm, painted, render, saved, set_up
from support import api, image, make

blends = pytest.mark.parametrize("blend", ["ADDITIVE", "NORMAL"])
FACING = {"rotation": (math.pi / 2, 0, 0)}


def wall(y, color=(0, 0, 0.1, 1)):
    bpy.ops.mesh.primitive_plane_add(size=200, location=(0, y, 0), **FACING)
    painted(bpy.context.object, "ShaderNodeEmission", Color=color)


def red_square(size, location=(0, 0, 0)):
    """The red of a picture with a glowing mesh square."""
    bpy.ops.mesh.primitive_plane_add(size=size, location=location, **FACING)
    painted(square := bpy.context.object, "ShaderNodeEmission", Color=(1, 0, 0, 1))
    red = render()[..., 0]
    bpy.data.objects.remove(square)
    return red


def focused(distance=6, fstop=0.1):
    focus = camera((0, -distance, 0)).data.dof
    focus.use_dof, focus.focus_distance, focus.aperture_fstop = True, distance, fstop
    return focus


@blends
def test_a_sprite_in_focus_is_sharp_here_and_on_a_farm(blend, tmp_path):
    set_up("eevee", 128, 4)
    focused()
    wall(40)
    mesh = red_square(0.3)
    make(size=0.3, colors=[(1, 0, 0)], blend=blend)
    for picture in (render(), *(on_farm(saved(tmp_path), 1) if blend == "ADDITIVE" else ())):
        assert 0.8 <= (picture[..., 0] > 0.02).sum() / (mesh > 0.02).sum() <= 1.3
        assert picture[..., 0].sum() == pytest.approx(mesh.sum(), rel=0.1)


@blends
def test_a_sprite_behind_glass_shows(blend):
    set_up("eevee", 64, 8).eevee.use_raytracing = True
    camera((0, -6, 0))
    wall(5)
    bpy.ops.mesh.primitive_cube_add(location=(0, -2, 0), scale=(3, 0.01, 3))
    glass = painted(bpy.context.object, "ShaderNodeBsdfRefraction", Color=(1, 1, 1, 1), Roughness=0)
    glass.use_raytrace_refraction, glass.thickness_mode = True, "SLAB"
    mesh = red_square(1)
    make(colors=[(1, 0, 0)], blend=blend)
    red = render()[..., 0]
    assert (red > 0.5).sum() >= 0.8 * (mesh > 0.5).sum() > 100


@blends
def test_a_sprite_is_reflected(blend):
    set_up("eevee", 64, 8).eevee.use_raytracing = True
    camera((0, -6, 0.6))
    bpy.ops.mesh.primitive_plane_add(size=40)
    painted(bpy.context.object, "ShaderNodeBsdfAnisotropic", Color=(1, 1, 1, 1), Roughness=0)
    mesh = red_square(1, (0, 0, 0.6))
    make((0, 0, 0.6), colors=[(1, 0, 0)], blend=blend)
    red = render()[..., 0]
    assert mesh[42:].sum() > 50
    for rows in (np.s_[:41], np.s_[42:]):
        assert red[rows].sum() == pytest.approx(mesh[rows].sum(), rel=0.1)


def test_depth_of_field_takes_none_of_the_light_of_a_pile_of_sprites():
    set_up("eevee", 16, 16)
    focused(fstop=8)
    make(count=12, size=9, volume=(0, 1, 0), intensity=0.4)
    assert render()[..., 0].mean() == pytest.approx(12 * 0.4, rel=0.02)


@pytest.mark.parametrize(("wanted", "share"), [("use_pass_z", 0.9), ("use_pass_emit", 0.55)])
def test_a_campfire_keeps_its_light(wanted, share):
    scene = set_up("eevee", 32, 16)
    api.add_emitter("Campfire")
    camera((0, -3, 0.6), width=1.5)
    plain = render(30)[..., :3].sum()
    setattr(scene.view_layers[0], wanted, True)
    assert share < render(30)[..., :3].sum() / plain < 1.05


def test_the_method_follows_the_shot(scene):
    set_up("eevee")
    camera()
    bpy.ops.mesh.primitive_cube_add()
    material = painted(bpy.context.object, "ShaderNodeBsdfPrincipled")
    material.node_tree.nodes.remove(material.node_tree.nodes["Principled BSDF"])
    scene.eevee.use_raytracing = True
    assert method.of(scene) == "BLENDED"
    scene.timeline_markers.new("Cut", frame=50).camera = other = bpy.data.objects.new("B", bpy.data.cameras.new("B"))
    other.data.dof.keyframe_insert("use_dof")
    assert method.of(scene) == "DEPTH"
    next(each for each in material.node_tree.nodes if each.type == "BSDF_PRINCIPLED").inputs[
        "Roughness"
    ].default_value = 0
    assert method.of(scene) == "REFLECTED"
    material.use_raytrace_refraction = True
    assert method.of(scene) == "DITHERED"
    scene.eevee.use_raytracing = False
    assert method.of(scene) == "DEPTH"


@pytest.mark.parametrize("pixels", [3, 7, 20])
def test_a_small_flipbook_sprite_shows_none_of_the_next_tile(pixels):
    """Its own tile is clear but for a green middle, and all the others are red."""
    set_up("eevee", 32, 32).render.filter_size = 1.5
    sheet = np.tile((1.0, 0, 0, 1), (384, 240, 1))
    sheet[128:256, 80:160] = 0
    sheet[160:224, 100:140] = (0, 1, 0, 1)
    grid = {"use_flipbook": True, "columns": 3, "rows": 3, "flipbook_mode": "RATE", "flipbook_rate": 4}
    make(appearance="TEXTURE", texture=image(sheet), size=pixels, **grid)
    camera(width=32)
    red, green, _ = render(25)[..., :3].sum(axis=(0, 1))
    assert red < 1e-3 * green
    assert green == pytest.approx(pixels**2 / 4, rel=0.15)
