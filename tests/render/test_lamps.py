"""Light layers. A point lamp of P watts gives a white floor d below it a radiance of P / (2 pi d)²."""

import math

import bpy
import numpy as np
import pictures
import pytest
from bl_ext.user_default.emberline.core.evaluation.particles import brightest_lamps
from bl_ext.user_default.emberline.core.model.limits import MAX_LAMPS
from bl_ext.user_default.emberline.gpu_draw.capture import Capture
from bl_ext.user_default.emberline.render import lamps, pool
from hypothesis import given
from hypothesis import strategies as st
from rendering import ENGINES, camera, evaluated_lamps, load, on_farm, painted, render, saved, set_up
from support import STREAM, activate, add_layer, api, empty, in_scenes, key, layer_of, make, seen

both = pytest.mark.parametrize("engine", ENGINES)
LAMP = {"orientation": "LIGHT", "size": 0.02, "light_power": 4 * math.pi**2}  # a radiance of 1 at 1 m
FIRES = (
    "Campfire",
    "Torch",
    "Sparks",
    "Explosion",
    "Muzzle Flash",
    "Fireworks",
    "Rocket Trail",
    "Magic Spell",
    "Portal",
)


def floor(engine, samples=4):
    """Seen from just above it."""
    scene = set_up(engine, 8, samples)
    bpy.ops.mesh.primitive_plane_add(size=50)
    painted(bpy.context.object, "ShaderNodeBsdfDiffuse", Color=(1, 1, 1, 1))
    camera((0, 0, 0.2), (0, 0, 0), width=0.05)
    return scene


def light(picture):
    return picture[..., :3].mean(axis=(0, 1))


@both
def test_a_lamp_follows_its_particle_here_and_on_a_farm(engine, tmp_path):
    scene = floor(engine)
    fading = {"use_alpha_curve": True, "alpha_curve": [(0, 1), (1, 0)], "life": 2}
    make((0, 0, 1), **LAMP, **fading, colors=[(1, 0.5, 0)], intensity=2, speed=1, direction=(0, 0, 1))
    expected = {1: (2, 1, 0), 25: np.array((2, 1, 0)) * 0.5 / 2**2, 60: (0, 0, 0)}
    before = in_scenes()
    scene.frame_start, scene.frame_end, scene.frame_step, scene.render.filepath = 1, 60, 24, f"{tmp_path}/"
    bpy.ops.render.render(animation=True)
    for frame in (1, 25):
        assert light(load(tmp_path / f"{frame:04}.exr")) == pytest.approx(expected[frame], rel=0.03, abs=1e-3)
    for picture, wanted in zip(on_farm(saved(tmp_path), *expected), expected.values(), strict=True):
        assert light(picture) == pytest.approx(wanted, rel=0.03, abs=1e-3)
    assert in_scenes() == before
    assert not any(each.animation_data for each in (*bpy.data.lights, *bpy.data.objects))


def test_a_lamp_is_not_drawn():
    emitter = make(**LAMP | {"size": 2}, use_trail=True)
    assert not seen(view=pictures.look_at((0, -7, 7))).any()
    assert len(api.particles(emitter, 1)) == 1
    set_up("cycles", 8, 1)
    camera((0, -7, 7), (np.pi / 4, 0, 0), width=1)
    assert not render()[..., :3].any()


def test_a_scaled_emitter_lights_a_scaled_scene_alike():
    floor("cycles")
    make((0, 0, 0.3), **LAMP).scale = (0.3,) * 3
    assert light(render()) == pytest.approx((1, 1, 1), rel=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_the_brightest_of_each_emitter_are_lamps_and_have_all_its_power(seed):
    most = int(np.random.default_rng(seed).integers(2, 6))
    fading = {"use_alpha_curve": True, "alpha_curve": [(0, 1), (1, 0)], "life": (0.5, 1), "size": (0.1, 0.5)}
    first = make(**LAMP | STREAM | fading | {"rate": 20}, max_lights=most, volume=(3, 3, 3), seed=seed)
    second = api.add_emitter(first.emberline.effect, (50, 0, 0))
    second.emberline.tint = (0.01, 0.01, 0.01, 1)
    key(second, "location", {1: (50, 0, 0), 48: (60, 0, 0)})
    camera()
    found = evaluated_lamps(30)
    for emitter, own in ((first, found[found[:, 0] < 25]), (second, found[found[:, 0] > 25])):
        particles = api.particles(emitter, 30)
        watts = particles.color[:, 0] * particles.color[:, 3] * LAMP["light_power"]
        brightest, own = np.argsort(-watts)[:most], own[np.argsort(-own[:, 3])]
        np.testing.assert_allclose(own[:, :3], particles.position[brightest], atol=1e-4)
        np.testing.assert_allclose(own[:, 3], watts[brightest] * watts.sum() / watts[brightest].sum(), rtol=1e-4)
        np.testing.assert_allclose(own[:, 4], particles.size[brightest] / 2, rtol=1e-4)


def test_a_single_lamp_stands_at_the_center_of_the_light_in_renders_and_in_the_preview():
    colors = {"colors": [(1, 0, 0), (0, 0, 0.5)], "size": (0.1, 0.5)}
    emitter = make(**LAMP | colors, count=9, max_lights=1, volume=(3, 3, 3))
    particles = api.particles(emitter, 1)
    watts = particles.color[:, :3].max(axis=1) * LAMP["light_power"]
    center, radius = (np.average(each, axis=0, weights=watts) for each in (particles.position, particles.size / 2))
    np.testing.assert_allclose(evaluated_lamps(1), [(*center, watts.sum(), radius)], rtol=1e-4)
    (playing,) = Capture(emitter, bpy.context.scene).playing(1)
    found = np.column_stack(brightest_lamps(playing.drawables[0], playing.query, {})[0])
    power = particles.color[:, :3].sum(axis=0) * LAMP["light_power"]
    np.testing.assert_allclose(found, [(*center, *power, radius)], rtol=1e-4)


def test_past_the_budget_the_lamps_nearest_the_camera_are_kept():
    effect = make((0, 0, 0), **LAMP).emberline.effect
    for number in range(1, MAX_LAMPS + 20):
        api.add_emitter(effect, (0, number, 0))
    camera()
    assert sorted(evaluated_lamps(1)[:, 1]) == pytest.approx(range(MAX_LAMPS))


@given(st.lists(st.integers(0, 3 * MAX_LAMPS), max_size=100))
def test_the_budget_is_shared_fairly(wishes):
    given = lamps.shared_out(wishes)
    assert sum(given) == min(sum(wishes), MAX_LAMPS)
    assert all(
        0 <= own <= wish and (own == wish or own >= max(given) - 1) for own, wish in zip(given, wishes, strict=True)
    )


def test_cycles_counts_the_light_once_and_still_reflects_the_sprites():
    floor("cycles", 32)
    surface = bpy.context.object
    emitter = make((0, 0, 1), **LAMP, colors=[(1, 0, 0)])
    add_layer(emitter, orientation="GROUND", size=2, colors=[(0, 1, 0)], offset=(0, 0, -0.1))
    assert light(render()) == pytest.approx((1, 0, 0), abs=0.03)
    painted(surface, "ShaderNodeBsdfAnisotropic", Color=(1, 1, 1, 1), Roughness=0)
    assert light(render()) == pytest.approx((0, 1, 0), abs=0.03)


@pytest.mark.parametrize("engine", [*ENGINES, "eevee with a depth pass"])
def test_flames_cast_no_shadow_and_smoke_does(engine):
    floor(engine.split()[0], 8).view_layers[0].use_pass_z = "depth" in engine
    emitter = make((0, 0, 1), **LAMP)
    between = {"orientation": "GROUND", "offset": (0, 0, -0.5), "colors": [(0, 0, 1)], "intensity": 3}
    add_layer(emitter, **between)
    cover = add_layer(emitter, **between, blend="NORMAL")
    assert light(render())[0] == pytest.approx(1, rel=0.03)
    cover.intensity = 0.1
    assert light(render())[0] < 0.02
    layer_of(emitter).use_light_shadow = False
    assert light(render())[0] == pytest.approx(1, rel=0.03)


@both
def test_the_emitters_visibility_and_light_linking_reach_its_lamps(engine):
    floor(engine, 1)
    surface, emitter = bpy.context.object, make((0, 0, 1), **LAMP)
    key(emitter, "hide_render", {1: False, 5: True}, "CONSTANT")
    assert not light(render(6)).any()
    emitter.light_linking.receiver_collection = receivers = bpy.data.collections.new("Receivers")
    bpy.ops.mesh.primitive_cube_add(location=(9, 0, 0))
    receivers.objects.link(bpy.context.object)
    assert not light(render(1)).any()
    receivers.objects.link(surface)
    assert light(render(1)) == pytest.approx((1, 1, 1), rel=0.03)
    emitter.visible_diffuse = False
    assert not light(render(1)).any()


def test_a_converted_effect_keeps_its_lamps():
    floor("cycles")
    emitter = activate(make((0, 0, 1), **LAMP))
    add_layer(emitter, offset=(5, 0, 0))
    bpy.ops.emberline.convert()
    bpy.data.batch_remove([emitter.emberline.effect, emitter])
    assert light(render()) == pytest.approx((1, 1, 1), rel=0.03)


def test_an_instanced_emitter_has_lamps_in_each_place():
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(emitter := make((0, 0, 1), **LAMP))
    bpy.context.scene.collection.objects.unlink(emitter)
    for x in (2, 5):
        empty(instance_type="COLLECTION", instance_collection=kit, location=(x, 0, 0))
    assert sorted(evaluated_lamps(1)[:, 0]) == pytest.approx([2, 5])


@pytest.mark.parametrize("preset", FIRES)
def test_each_fire_flash_and_spell_has_a_flickering_light(preset):
    emitter = api.add_emitter(preset)
    layers = emitter.emberline.effect.emberline.layers
    lights = [index for index, layer in enumerate(layers) if layer.orientation == "LIGHT"]
    found = (api.particles(emitter, frame) for frame in np.arange(1, 40, 0.25))
    alphas = np.array([each.color[np.isin(each.layer, lights), 3].sum() for each in found])
    assert alphas.max() > 0.5
    assert (np.diff(np.sign(np.diff(alphas[alphas > 0]))) != 0).any()
    if layers[lights[0]].prewarm:
        assert alphas.min() > 0.25 * alphas.mean()


@pytest.mark.parametrize("format", ["WAWA", "QUARKS"])
def test_web_exports_leave_lamps_out_and_say_so(format):
    emitter = make(name="Sprite")
    plain = api.to_text(emitter, format)[0]
    add_layer(emitter, name="Glow", **LAMP)
    text, lost = api.to_text(emitter, format)
    assert text == plain
    assert any(line.startswith("Glow:") and "lamps" in line for line in lost)


def test_data_that_an_undo_brings_back_without_its_object_is_emptied():
    """An undo step that was made in a Rendered viewport holds filled meshes and driven lights."""
    make((0, 0, 1), **LAMP)
    camera()
    expected = evaluated_lamps(1)
    for obj in filter(pool.is_ours, bpy.data.objects):
        if obj.type == "MESH":
            obj.data.vertices.add(5)
        else:
            obj.data.driver_add("energy").driver.variables.new().name = "value"
    assert evaluated_lamps(1) == pytest.approx(expected)
