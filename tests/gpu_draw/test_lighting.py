"""How much light a Lit layer takes in the viewport, by radiometry and by Cycles.

A lamp of P watts gives an irradiance of P / (4 pi d^2), and a white surface has the radiance of its irradiance over pi.
"""

import math
from math import pi, radians

import bpy
import numpy as np
import pictures
import pytest
from hypothesis import given
from hypothesis import strategies as st
from light_rigs import LIT, feed, lamp, middle, world
from rendering import camera, render, set_up
from support import add_layer, api, image, key, make, reset, seen


def from_point(watts, location, places):
    """On a sprite that faces -Y."""
    offsets = np.asarray(location, float) - places
    return 0.5 * watts / (4 * pi * pi) * np.abs(offsets[..., 1]) / np.linalg.norm(offsets, axis=-1) ** 3


def pixel_places(width, size):
    x, z = np.meshgrid(*(((np.arange(size) + 0.5) / size - 0.5) * width * way for way in (1, -1)))
    return np.dstack([x, 0 * x, z])


@pytest.mark.parametrize("is_shared", [False, True], ids=["alone", "in the shared shader"])
@pytest.mark.parametrize("projection", [pictures.orthographic(4), pictures.perspective()], ids=["flat", "perspective"])
def test_the_cosine_law(projection, is_shared):
    lamp("SUN", (math.sin(radians(75)), -math.cos(radians(75)), 0), energy=pi, angle=0)
    if is_shared:
        make((1.2, 0, 1.2), blend="NORMAL", alpha=0.5, size=0.1)

    def shade(degrees=None, **settings):
        if degrees is not None:
            angles = (pi / 2, radians(degrees), 0)
            settings |= {"orientation": "MESH", "use_rotation": True, "rotation_min": angles, "rotation_max": angles}
        emitter = make(**LIT | settings)
        found = pictures.picture(api, pictures.look_at((0, -10, 0)), projection, (33, 33), linear=True)[16, 16, :3]
        bpy.data.objects.remove(emitter)
        return found

    for degrees, expected in ((30, 0.5**0.5), (210, 0.5**0.5), (-45, 0)):
        assert shade(degrees) == pytest.approx(expected, abs=2e-3), degrees
    assert shade() == pytest.approx(math.cos(radians(75)) / 2, abs=2e-3)
    assert shade(shading="MATERIAL") == pytest.approx(math.cos(radians(75)) / 2, abs=2e-3)
    assert shade(shading="EMISSIVE") == pytest.approx(1)


def test_each_face_of_a_mesh_follows_its_normal():
    bpy.ops.mesh.primitive_cube_add(location=(99, 0, 0))
    make(**LIT, orientation="MESH", mesh=bpy.context.object, size=2)
    lamp("SUN", (2, -3, 6), energy=pi, angle=0)
    for eye, cosine in (((10, 0, 0), 2 / 7), ((0, -10, 0), 3 / 7), ((0, -1, 10), 6 / 7), ((-10, 0, 0), 0)):
        assert middle(view=pictures.look_at(eye)) == pytest.approx(cosine, abs=2e-3)


_SIDEWAYS = st.floats(-3, 3)
_AWAY = st.floats(0.3, 3) | st.floats(-3, -0.3)


@given(
    st.lists(st.tuples(_SIDEWAYS, _AWAY, _SIDEWAYS, st.floats(1, 500)), min_size=1, max_size=4),
    st.sampled_from([0.02, 0.2, 4]),
    st.sampled_from([1, 6]),
    st.sampled_from([0, 1000]),
)
def test_point_lamps_add_up_by_the_inverse_square_at_every_pixel(lamps, size, zoom, shift):
    """From either side. The sprite is a quad or a point, and takes a lamp at its corners or at its pixels."""
    reset()
    make((shift, 0, 0), **LIT, size=size)
    for x, y, z, watts in lamps:
        lamp("POINT", (x + shift, y, z), energy=watts, shadow_soft_size=0)
    found = seen(width=size * zoom, size=24, view=pictures.look_at((shift, -10, 0), (shift, 0, 0)))
    expected = sum(from_point(watts, place, pixel_places(size * zoom, 24)) for *place, watts in lamps)
    covered = found[..., 3] > 0.5
    assert covered.sum() == (24 // zoom) ** 2
    np.testing.assert_allclose(found[covered, 0], expected[covered], rtol=0.025)


def _with_nodes():
    light = lamp("POINT", energy=50).data
    if bpy.app.version < (5, 0):
        light.use_nodes = True
    emission = light.node_tree.nodes["Emission"]
    emission.inputs[0].default_value, emission.inputs[1].default_value = (1, 0.5, 0.2, 1), 3


_SPOT = {"energy": 200, "spot_size": radians(60)}
_WARM = {"exposure": -1, "use_temperature": True, "temperature": 3000, "color": (0.5, 1, 1)}
# Each with the mean error that is allowed. What is only a fit has more than Cycles' noise.
RIGS = {
    "sun, not normalized": (0.01, lambda: lamp("SUN", (1, -2, 1), angle=radians(40), normalize=False)),
    "wide sun at the horizon": (0.1, lambda: lamp("SUN", (2, -0.3, 0), angle=radians(90))),
    "warm point": (0.01, lambda: lamp("POINT", (0.5, -0.6, 0), shadow_soft_size=0.5, normalize=False, **_WARM)),
    "bare point": (0.01, lambda: lamp("POINT", (0.5, -1, 0), shadow_soft_size=0, normalize=False)),
    "sphere behind": (0.01, lambda: lamp("POINT", (0.5, 0.6, 0), shadow_soft_size=0.5, use_soft_falloff=False)),
    "scaled point": (0.01, lambda: lamp("POINT", (0.5, -1, 0), scale=(2, 2, 2), shadow_soft_size=0.3)),
    "point with nodes": (0.01, _with_nodes),
    "oval": (0.01, lambda: lamp("SPOT", (1, -2, 0), scale=(1, 0.5, 2), shadow_soft_size=0, spot_blend=0.5, **_SPOT)),
    "spot with a radius": (0.03, lambda: lamp("SPOT", (1, -2, 0), shadow_soft_size=0.25, **_SPOT)),
    "rectangle": (0.01, lambda: lamp("AREA", (1, -1, 0), scale=(1.5, 1, 1), shape="RECTANGLE", size=1, size_y=2)),
    "disk, not normalized": (0.03, lambda: lamp("AREA", (1, -1, 0), shape="DISK", size=1.5, normalize=False)),
    "area that the plane cuts": (0.1, lambda: lamp("AREA", (2.2, -0.1, 0), size=2)),
    "far, tiny area": (0.01, lambda: lamp("AREA", (5, -100, 0), energy=3e4, size=0.01)),
    "small area with a spread": (0.03, lambda: lamp("AREA", (0.5, -2, 0), size=0.2, spread=radians(60))),
    "beam": (0.1, lambda: lamp("AREA", (0.5, -2, 0), size=2, spread=radians(10))),
    "world": (0.01, lambda: world((0.2, 0.5, 0.9), 2)),
    "sky": (0.2, lambda: feed(world(strength=0.05).inputs[0], "ShaderNodeTexSky", sun_rotation=2.2, sun_elevation=0.4)),
}  # fmt: skip


@pytest.mark.parametrize("name", RIGS)
def test_a_large_sprite_looks_as_it_does_in_cycles(name):
    set_up("cycles", 16, 64).cycles.max_bounces = 0
    camera(width=4)
    make(**LIT, size=4)
    allowed, build = RIGS[name]
    build()
    found, expected = seen(size=16)[..., :3], render()[..., :3]
    if name in ("world", "sky"):  # even, and noisy
        found, expected = found.mean(axis=(0, 1)), expected.mean(axis=(0, 1))
    assert np.abs(found - expected).mean() < allowed * expected.mean()


def test_an_area_lamp_is_dark_from_behind_and_a_negative_lamp_takes_light_away():
    make(**LIT)
    lamp("AREA", (0, -2, 0), (0, -9, 0), energy=500)
    assert middle() == pytest.approx(0)
    world()
    negative = lamp("SUN", energy=-pi, angle=0)
    assert middle() == pytest.approx(0.5, abs=2e-3)
    negative.data.energy = -100
    assert middle() == pytest.approx(0)


@pytest.mark.parametrize("is_float", [True, False])
def test_an_environment_counts_by_solid_angle(is_float):
    """The cap within 60 degrees of a pole is a quarter of the sphere."""
    make(**LIT)
    pixels = np.zeros((48, 8, 4))
    pixels[..., 3], pixels[:16, :, :3] = 1, (0.8, 0.4, 0.2)
    texture = feed(world(strength=8).inputs[0], "ShaderNodeTexEnvironment", image=image(pixels, is_float=is_float))
    color = pixels[0, 0, :3] if is_float else pictures.from_srgb(pixels[0, 0, :3])
    assert middle() == pytest.approx(color * 2, rel=5e-3)
    texture.image = image(np.ones((2, 2, 4)))
    assert middle() == pytest.approx(8, rel=2e-3)


def test_a_world_that_only_the_camera_sees_gives_no_light():
    make(**LIT)
    lighting = world((0.2, 0.4, 0.6))
    tree = lighting.id_data
    mix = feed(tree.nodes["World Output"].inputs[0], "ShaderNodeMixShader")
    feed(mix.inputs[0], "ShaderNodeLightPath")
    tree.links.new(lighting.outputs[0], feed(mix.inputs[1], "NodeReroute").inputs[0])
    feed(mix.inputs[2], "ShaderNodeBackground").inputs[1].default_value = 50
    assert middle() == pytest.approx((0.2, 0.4, 0.6), rel=2e-3)


def test_a_world_in_a_node_group_with_a_keyed_strength(scene):
    make(**LIT)
    group = bpy.data.node_groups.new("Sky", "ShaderNodeTree")
    group.interface.new_socket("Strength", in_out="INPUT", socket_type="NodeSocketFloat")
    group.interface.new_socket("Light", in_out="OUTPUT", socket_type="NodeSocketShader")
    background = feed(group.nodes.new("NodeGroupOutput").inputs[0], "ShaderNodeBackground")
    background.inputs[0].default_value = (1, 0.5, 0.25, 1)
    feed(background.inputs[1], "NodeGroupInput")
    tree = world().id_data
    node = feed(tree.nodes["World Output"].inputs[0], "ShaderNodeGroup", node_tree=group)
    key(tree, f'nodes["{node.name}"].inputs[0].default_value', {1: 0, 11: 2})
    assert middle(1) == pytest.approx(0)
    assert middle(6) == pytest.approx((1, 0.5, 0.25), rel=2e-3)


def test_a_world_of_any_node_gives_a_finite_light():
    make(**LIT)
    background = world(strength=2)
    tree, tried = background.id_data, 0
    for kind in (name for name in dir(bpy.types) if name.startswith("ShaderNode")):
        try:
            node = tree.nodes.new(kind)
        except RuntimeError:  # a base class, or a node for another kind of tree
            continue
        for socket in [each for each in node.outputs if each.enabled][:2]:
            tree.links.new(socket, background.inputs[0])
            for node.mute in (False, True):
                assert np.isfinite(middle()).all(), (kind, socket.name)
                tried += 1
        tree.nodes.remove(node)
    assert tried > 200


def test_color_nodes_scale_a_world():
    make(**LIT)
    background = world()
    product = feed(background.inputs[1], "ShaderNodeMath", operation="MULTIPLY")
    product.inputs[0].default_value, product.inputs[1].default_value = 3, 2
    tint = feed(background.inputs[0], "ShaderNodeMix", data_type="RGBA", blend_type="MULTIPLY")
    share, first, second = (each for each in tint.inputs if each.enabled)
    share.default_value, second.default_value = 0.5, (1, 0.5, 0, 1)
    feed(first, "ShaderNodeRGB").outputs[0].default_value = (0.5, 0.5, 0.5, 1)
    assert middle() == pytest.approx((3, 2.25, 1.5), rel=2e-3)


def glowing(location, **settings):
    return make(location, **{"orientation": "LIGHT", "light_power": 100, "size": 0.001} | settings)


def test_a_light_layer_lights_its_own_effect_and_others_from_out_of_view():
    source = glowing((0, -2, 0), colors=[(1, 0.5, 0.25)], life=1)
    own = add_layer(source, **LIT, offset=(0, 2, 0))
    expected = from_point(100, (0, -2, 0), np.zeros(3)) * np.array((1, 0.5, 0.25))
    assert middle() == pytest.approx(expected, rel=5e-3)
    own.count = 0
    make(**LIT)
    assert middle() == pytest.approx(expected, rel=5e-3)
    assert middle(48) == pytest.approx(0)  # the lamp has died, and the studio light stays off
    source.location = 30, -30, 0
    assert middle() == pytest.approx(from_point(100, (30, -30, 0), 0) * np.array((1, 0.5, 0.25)), rel=0.01)


def test_a_few_lamps_for_each_emitter_carry_all_of_a_layers_light():
    make(**LIT)
    first = glowing((0, -2, 0), count=50, max_lights=2)
    api.add_emitter(first.emberline.effect, (1, 3, 0)).emberline.tint = (0.1, 0.1, 0.1, 1)
    assert middle() == pytest.approx(from_point(5000, (0, -2, 0), 0) + from_point(500, (1, 3, 0), 0), rel=5e-3)


def test_among_many_lamps_each_effect_keeps_those_that_light_it():
    """The brightest are spots that point away, and a hundred more are far off. The effects share one draw."""
    for number in range(20):
        lamp("SPOT", (number - 10, -9, 0), (number - 10, -20, 0), energy=1e5)
    for number in range(100):
        lamp("POINT", (number, 500, 500), energy=1)
    for x in range(0, 12_000, 2000):
        make((x, 0, 0), **LIT, size=0.5)
        for number in range(16):
            lamp("POINT", (x, -2 - number / 100, 0), energy=5 + x / 1000, shadow_soft_size=0)
    for x in (0, 10_000):
        expected = sum(from_point(5 + x / 1000, (0, -2 - number / 100, 0), 0) for number in range(16))
        assert middle(view=pictures.look_at((x, -10, 0), (x, 0, 0))) == pytest.approx(expected, rel=0.01)


def test_more_lamps_than_one_draw_holds():
    """Each sprite is within a cloud of its own sixteen lamps, so that those left out are much like a world."""
    ways = np.array([(math.cos(2.4 * n), 0, math.sin(2.4 * n)) for n in range(16)])
    heights = (np.arange(16)[:, None] + 0.5) / 8 - 1
    offsets = ways * np.sqrt(1 - heights**2) + heights * (0, 1, 0)
    for x in range(-50, 70, 20):
        make((x, 0, 0), **LIT, size=0.1)
        for offset in offsets:
            lamp("POINT", np.add(offset, (x, 0, 0)), energy=10, shadow_soft_size=0)
    wide = pictures.orthographic(128)
    wide[1][1] = 10
    found = pictures.picture(api, pictures.look_at((0.025, -10, 0), (0.025, 0, 0)), wide, (2560, 4), linear=True)
    shown = found[found[..., 3] > 0.5, 0]
    assert len(shown) >= 6
    assert shown == pytest.approx(from_point(10, offsets, 0).sum(), rel=0.2)


def test_lamps_past_the_limit_still_add_their_light():
    """Equal lamps all round are much like an even world: a surface takes a quarter of their summed irradiance."""
    make(**LIT, size=0.1)
    for number in range(200):
        z = (number + 0.5) / 100 - 1
        level = math.sqrt(1 - z * z)
        lamp("POINT", np.array((level * math.cos(2.4 * number), level * math.sin(2.4 * number), z)) * 5, energy=20)
    assert middle() == pytest.approx(200 * 20 / (4 * pi * 25) / 4 / pi, rel=0.1)
