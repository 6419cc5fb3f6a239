"""Opacity, brightness and recolour, which reach every live particle at once."""

import colorsys

import bpy
import numpy as np
import pytest
from bl_ext.user_default.emberline.gpu_draw import sources
from hypothesis import given
from hypothesis import strategies as st
from rendering import ENGINES, camera, evaluated_lamps, on_farm, render, saved, set_up
from support import api, image, key, make, reset, seen

BLUE = (0, 0.25, 1)
channels = st.tuples(*[st.integers(0, 20).map(lambda step: step / 20)] * 3)


def test_keyed_opacity_fades_a_particle_in_flight_on_every_back_end(tmp_path):
    emitter = make(size=9)
    key(emitter, "emberline.opacity", {10: 1, 14: 0})
    set_up("cycles", 4, 1)
    camera(width=1)
    frames, expected = (10, 12, 14), [1, 0.5, 0]
    assert [api.particles(emitter, frame).color[0, 3] for frame in frames] == pytest.approx(expected, abs=1e-5)
    for pictures in (map(seen, frames), map(render, frames), on_farm(saved(tmp_path), *frames)):
        assert [each[2, 2, 0] for each in pictures] == pytest.approx(expected, abs=1e-3)


def test_they_go_on_changing_in_a_freeze():
    emitter = make(size=9)
    emitter.emberline.time_scale = 0
    key(emitter, "emberline.brightness", {10: 1, 14: 3})
    set_up("cycles", 4, 1)
    camera(width=1)
    assert [api.particles(emitter, 12).color[0, 0], seen(12)[2, 2, 0], render(12)[2, 2, 0]] == pytest.approx([2] * 3)


@given(channels, channels.filter(lambda rgb: max(rgb) > 0 == min(rgb)), st.sampled_from([0.25, 0.5, 1]))
def test_recolor_changes_the_hue_and_keeps_value_and_saturation(color, target, amount):
    reset()
    emitter = make(colors=[color], intensity=8)
    emitter.emberline.recolor = (*target, amount)
    hue, saturation, value = colorsys.rgb_to_hsv(*api.particles(emitter, 1).color[0, :3].astype(float) / 8)
    _, own_saturation, own_value = colorsys.rgb_to_hsv(*color)
    assert value == pytest.approx(own_value, abs=1e-5)
    assert saturation <= own_saturation + 1e-5
    if amount == 1 and own_saturation:
        assert saturation == pytest.approx(own_saturation, abs=1e-5)
        assert abs((hue - colorsys.rgb_to_hsv(*target)[0] + 0.5) % 1 - 0.5) < 1e-4


@pytest.mark.parametrize("engine", ["viewport", *ENGINES])
def test_a_colored_texture_is_recolored_for_each_emitter(engine):
    texture = image(np.tile((1, 0.5, 0.2, 1), (4, 4, 1)), is_float=True)
    first = make((-1, 0, 0), size=2, appearance="TEXTURE", texture=texture)
    api.add_emitter(first.emberline.effect, (1, 0, 0)).emberline.recolor = (*BLUE, 1)
    camera(width=4)
    picture = seen(size=8) if engine == "viewport" else set_up(engine, 8, 1) and render()
    expected = colorsys.hsv_to_rgb(colorsys.rgb_to_hsv(*BLUE)[0], 0.8, 1)
    np.testing.assert_allclose(picture[4, [2, 6], :3], [(1, 0.5, 0.2), expected], atol=0.01)


def test_an_opaque_mesh_becomes_clear():
    bpy.ops.mesh.primitive_plane_add(location=(0, 0, 50))
    emitter = make(orientation="MESH", mesh=bpy.context.object, blend="NORMAL", size=9)
    emitter.emberline.opacity, emitter.rotation_euler.x = 0.5, np.pi / 2
    set_up("eevee", 4, 1).render.film_transparent = True
    camera(width=1)
    assert [seen()[32, 32, 3], render()[2, 2, 3]] == pytest.approx([0.5, 0.5], abs=0.01)


def test_lamps_follow_them():
    emitter = make(orientation="LIGHT", light_power=100)
    emitter.emberline.opacity, emitter.emberline.brightness = 0.5, 3
    camera()
    assert evaluated_lamps(1)[0, 3] == pytest.approx(150)


def test_their_sliders_compile_nothing():
    own = make().emberline
    seen()
    before = sources.compile_count()
    own.opacity, own.brightness, own.recolor, own.time_scale = 0.5, 4, (*BLUE, 1), 0.5
    assert seen()[32, 32, 0] == 2
    assert sources.compile_count() == before
