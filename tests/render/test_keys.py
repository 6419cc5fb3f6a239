"""Keys on layers in Render Animation and on a farm, against single renders of the values that Blender gives."""

import bpy
import numpy as np
import pytest
from rendering import camera, evaluated_lamps, load, on_farm, render, saved, set_up, staged
from support import STREAM, api, key, key_layer, layer_of, link, make, reset

BLUE, RED = [(0, 0, 0, 1, 1), (1, 0, 1, 1, 1)], [(0.3, 1, 0, 0, 1), (1, 1, 1, 0, 0.5)]
FRAMES = (11, 12, 13)


@pytest.mark.parametrize("engine", ["cycles", "eevee"])
def test_what_is_read_now(tmp_path, engine):
    scene = set_up(engine, 32, 1)
    camera(width=4)
    emitter = make(**STREAM | {"rate": 24}, life=1, size=0.5, speed=3, use_color_ramp=True, use_size_curve=True)
    key_layer(layer_of(emitter), "color_ramp", {10: BLUE, 14: RED})
    key_layer(layer_of(emitter), "size_curve", {10: [(0, 0.2), (1, 1)], 14: [(0, 1), (1, 0.6)]})
    layer_of(emitter).driver_add("intensity").driver.expression = "(frame - 10) / 4"
    scene.frame_start, scene.frame_end, scene.render.filepath = FRAMES[0], FRAMES[-1], f"{tmp_path}/animation/"
    bpy.ops.render.render(animation=True)
    path = saved(tmp_path)
    for frame, farmed in zip(FRAMES, on_farm(path, *FRAMES), strict=True):
        bpy.ops.wm.open_mainfile(filepath=str(path))
        bpy.context.scene.frame_set(frame)
        bpy.data.node_groups["Effect"].animation_data_clear()
        expected = render(frame)[..., :3]
        assert expected.max() > 0.2
        for found in (farmed, load(tmp_path / "animation" / f"{frame:04}.exr")):
            np.testing.assert_allclose(found[..., :3], expected, atol=4e-3)


def test_what_is_read_at_birth_and_in_flight_on_a_farm(tmp_path):
    """Gravity of 8 from frame 13 takes it 1 m aside by frame 25. It is green, whatever the later key."""
    set_up("cycles", 32, 1)
    camera(width=4)
    emitter = make(size=0.5)
    key_layer(layer_of(emitter), "gravity", {1: (0, 0, 0), 13: (4, 0, 0)}, "CONSTANT")
    key_layer(layer_of(emitter), "colors", {1: [(0, 1, 0)], 5: [(1, 0, 0)]})
    api.link_control(api.add_control(emitter.emberline.effect, "Pull"), layer_of(emitter), "gravity")
    key(emitter, "emberline.controls[0].value", {1: 0, 13: 2}, "CONSTANT")
    for picture, middle in zip(on_farm(saved(tmp_path), 13, 25), (0, 1), strict=True):
        assert picture[..., 0].max() == 0
        assert np.average(np.linspace(-2, 2, 33)[:-1] + 1 / 16, weights=picture[..., 1].sum(axis=0)) == pytest.approx(
            middle, abs=0.07
        )


def test_the_nodes_late_in_a_long_shot():
    emitter = make(**STREAM | {"rate": 24}, life=3, speed=1, use_drag=True, use_trail=True, sort=False)
    layer_of(emitter).driver_add("wind", 0).driver.expression = "3 * sin(frame / 5)"
    camera()
    with staged(90_001, 91_000) as faces:
        found = faces(90_990.5)["position"][-72:].mean(axis=1)
    np.testing.assert_allclose(found, api.particles(emitter, 90_990.5).position, atol=1e-4)


def test_the_nodes_under_time_stretching_and_an_odd_frame_rate(scene):
    scene.render.fps_base, scene.render.frame_map_new = 1.001, 250
    emitter = make(**STREAM, life=1, speed=1, sort=False)
    key_layer(layer_of(emitter), "gravity", {1: (0, 0, 0), 20: (5, 0, 0)}, "BEZIER")
    key_layer(layer_of(emitter), "alpha", {10: 1, 30: 0.2})
    camera()
    with staged(1, 100) as faces:
        found, expected = faces(51), api.particles(emitter, 51)
    np.testing.assert_allclose(found["position"].mean(axis=1), expected.position, atol=1e-4)
    np.testing.assert_allclose(found["color"][:, 0, 3], 1 - 0.8 * (51 / 2.5 - 10) / 20, atol=1e-4)


def test_a_keyed_soft_distance(tmp_path):
    """A wall stands half a meter behind the sprite."""
    set_up("cycles", 8, 1)
    camera(width=1)
    emitter = make(size=3, use_soft=True)
    bpy.ops.mesh.primitive_plane_add(size=9, location=(0, 0.5, 0), rotation=(np.pi / 2, 0, 0))
    key_layer(layer_of(emitter), "soft_distance", {1: 0.1, 11: 2})
    found = on_farm(saved(tmp_path), 6)[0][..., 0].mean()
    emitter.emberline.effect.animation_data_clear()
    layer_of(emitter).soft_distance = 1.05
    assert found == pytest.approx(render(6)[..., 0].mean(), abs=1e-3) and 0.1 < found < 0.9


def test_a_lamp_follows_its_keys():
    camera()
    emitter = make(orientation="LIGHT")
    key_layer(layer_of(emitter), "light_power", {1: 0, 49: 96})
    key_layer(layer_of(emitter), "gravity", {1: (0, 0, 0), 13: (8, 0, 0)}, "CONSTANT")
    assert evaluated_lamps(25)[0, :4] == pytest.approx((1, 0, 0, 48), abs=1e-3)


def test_a_linked_set_plays_its_keys_on_a_farm(tmp_path):
    emitter = make(size=9)
    key_layer(layer_of(emitter), "intensity", {1: 0, 11: 1})
    path = saved(tmp_path, "set.blend")
    scene = reset()
    scene.background_set = link(path, "scenes", "Scene")
    set_up("cycles", 4, 1)
    camera(width=1)
    assert [each[..., 0].mean() for each in on_farm(saved(tmp_path), 3, 8)] == pytest.approx([0.2, 0.7], abs=1e-3)
