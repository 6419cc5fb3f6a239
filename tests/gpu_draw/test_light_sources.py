"""Which lamps and worlds light the viewport's Lit layers, and what finding them costs."""

import sys
from contextlib import contextmanager
from math import pi

import bpy
import gpu
import numpy as np
import pictures
import pytest
from bl_ext.user_default.emberline.gpu_draw import capture, offscreen, sources
from gpu_calls import recording
from light_rigs import LIT, feed, lamp, middle, world
from mathutils import Matrix
from support import FRONT, collection, empty, image, key, make, seen

STUDIO = 0.8
WATTS = 8 * pi * pi  # which give a white sprite a radiance of 1 from a meter away


def bulb(location=(0, -2, 0)):
    return lamp("POINT", location, location, energy=WATTS, shadow_soft_size=0)


def close(value):
    return pytest.approx(value, rel=4e-3, abs=1e-4)


def out_of_the_scene(obj):
    held = collection("Held", obj)
    bpy.context.scene.collection.children.unlink(held)
    return held


@pytest.fixture
def sprite():
    return make(**LIT)


@pytest.mark.parametrize("others", [0, 20], ids=["read on each draw", "cached"])
def test_keyed_parented_and_edited_lamps(sprite, others):
    for _ in range(others):
        lamp("POINT", energy=0)
    light = bulb((0, -1, 0))
    assert middle() == close(1)
    light.data.energy = WATTS * 2
    assert middle() == close(2)
    light.parent = empty()
    key(light.parent, "location", {1: (0, 0, 0), 3: (0, -2, 0)})
    assert [middle(frame)[0] for frame in (1, 2, 2.5)] == close([2, 2 / 4, 2 / 2.5**2])
    light.parent = None
    key(light.data, "energy", {1: 0, 3: WATTS})
    assert [middle(frame)[0] for frame in (1, 2, 3)] == close([0, 0.5, 1])
    key(light, "hide_viewport", {1: False, 5: True}, "CONSTANT")
    assert [middle(frame)[0] for frame in (4, 5, 4)] == close([1, 0, 1])


def test_a_lamp_that_a_frame_handler_moves(sprite):
    light = bulb()

    def move(scene, _depsgraph):
        light.location.y = -scene.frame_current

    bpy.app.handlers.frame_change_pre.append(move)
    try:
        assert [middle(frame)[0] for frame in (1, 2, 4)] == close([1, 1 / 4, 1 / 16])
    finally:
        bpy.app.handlers.frame_change_pre.remove(move)


def test_hidden_excluded_deleted_and_our_own_lamps_give_nothing(sprite):
    bulb()
    bulb().hide_set(True)
    bulb().hide_viewport = True
    bulb()["emberline_render"] = True
    collection("Excluded", bulb())
    bpy.context.view_layer.layer_collection.children["Excluded"].exclude = True
    doomed = bulb()
    assert middle() == close(0.5)
    bpy.data.objects.remove(doomed)
    assert middle() == close(0.25)


def test_a_background_sets_lamps(scene, sprite):
    scene.background_set = bpy.data.scenes.new("Set")
    for is_ours in (False, True):
        light = bulb()
        scene.collection.objects.unlink(light)
        scene.background_set.collection.objects.link(light)
        if is_ours:
            light["emberline_render"] = True
    assert middle() == close(0.25)


def test_nested_collection_instances_that_move(sprite):
    inner = out_of_the_scene(bulb((5, -1, 0)))
    inner.instance_offset = 5, 0, 0
    outer = out_of_the_scene(empty(instance_type="COLLECTION", instance_collection=inner, location=(0, -1, 0)))
    still, moving = (empty(instance_type="COLLECTION", instance_collection=outer) for _ in range(2))
    key(moving, "location", {1: (0, 0, 0), 2: (0, 3, 0)})
    assert [middle(frame)[0] for frame in (1, 2)] == close([0.5, 1.25])
    still.hide_set(True)
    assert middle(2) == close(1)


def points(*places):
    obj = bpy.data.objects.new("Points", bpy.data.meshes.new("Points"))
    obj.data.from_pydata(places, [], [])
    bpy.context.scene.collection.objects.link(obj)
    return obj


def test_lamps_on_vertices(sprite):
    mesh = points((0, -1, 0), (0, 2, 0))
    mesh.instance_type, bulb((0, 0, 0)).parent = "VERTS", mesh
    mesh.location.y = -1
    assert middle() == close(1 / 4 + 1)


def test_lamps_that_geometry_nodes_scatter(sprite):
    mesh, tree = points((0, -1, 0), (0, 2, 0)), bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    scatter = feed(tree.nodes.new("NodeGroupOutput").inputs[0], "GeometryNodeInstanceOnPoints")
    feed(scatter.inputs["Points"], "NodeGroupInput")
    source = feed(scatter.inputs["Instance"], "GeometryNodeCollectionInfo")
    source.inputs[0].default_value = out_of_the_scene(bulb((0, 0, 0)))
    mesh.modifiers.new("Scatter", "NODES").node_group = tree
    key(mesh, "location", {1: (0, 0, 0), 2: (0, -3, 0)})
    assert [middle(frame)[0] for frame in (1, 2)] == close([1 + 1 / 4, 1 / 16 + 1])


def test_light_linking_tells_apart_the_emitters_of_one_draw():
    left, right = (make((x, 0, 0), **LIT) for x in (-1, 1))
    receivers = bpy.data.collections.new("Receivers")
    receivers.objects.link(left)
    lamp("SUN", energy=2 * pi, angle=0).light_linking.receiver_collection = receivers
    assert seen()[32, (16, 48), 0] == close([1, 0])
    receivers.collection_objects[0].light_linking.link_state = "EXCLUDE"
    assert seen()[32, (16, 48), 0] == close([0, 1])
    receivers.children.link(collection("Group", right))
    receivers.collection_children[0].light_linking.link_state = "EXCLUDE"
    assert seen()[32, (16, 48), 0] == close([0, 0])


def test_the_studio_light_stands_in_only_where_there_is_no_light(sprite):
    assert middle() == close(STUDIO)
    background = world((0.051,) * 3)
    assert middle() == close(STUDIO)
    night = lamp("POINT", energy=0)
    assert middle() == close(0.051)
    night.hide_set(True)
    assert middle() == close(STUDIO)
    background.inputs[1].default_value = 4
    assert middle() == close(0.204)


def test_thumbnails_and_sheets_keep_the_studio_light(scene, sprite):
    bulb(), world((0, 3, 0))
    assert capture.Capture(sprite, scene).light(1, FRONT, pictures.orthographic(1), (2, 2))[0, 0, :3] == close(STUDIO)


def in_viewport(**shading):
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    space = next(area for area in areas if area.type == "VIEW_3D").spaces[0]
    for name, value in shading.items():
        setattr(space.shading, name, value)
    with gpu.types.GPUOffScreen(1, 1, format="RGBA32F").bind():
        gpu.state.active_framebuffer_get().clear(color=(0, 0, 0, 0), depth=1)
        projection = Matrix.Diagonal((4, 4, -0.001, 1))
        offscreen.draw(bpy.context.scene, bpy.context.view_layer, space, FRONT, projection, is_linear=True)
        return pictures.read_pixels(1, 1)[0, 0, 0]


@pytest.mark.parametrize(("mode", "ending"), [("MATERIAL", ""), ("RENDERED", "_render")])
def test_a_viewports_switches(sprite, mode, ending):
    def shade(lights, world):
        switches = {f"use_scene_lights{ending}": lights, f"use_scene_world{ending}": world}
        return in_viewport(type=mode, studiolight_intensity=0.5, **switches)

    assert shade(True, True) == close(0)
    bulb(), world((2, 2, 2))
    make((0, -1, 0), orientation="LIGHT", light_power=WATTS, size=0.001)
    assert shade(True, True) == close(3.25)
    assert shade(False, True) == close(2)
    assert shade(True, False) == close(1.25 + STUDIO / 2)
    assert shade(False, False) == close(STUDIO / 2)
    assert in_viewport(type="SOLID") == close(3.25)


def test_no_lamp_or_world_compiles_a_shader(sprite):
    middle()
    before = sources.compile_count()
    for kind in ("SUN", "POINT", "SPOT", "AREA") * 5:
        lamp(kind).location.x = 1
        middle()
    world()
    middle()
    assert sources.compile_count() == before


@contextmanager
def calls_in(*modules):
    """Gives a list that fills with the names of the functions that are called in these modules."""
    names = []

    def profile(frame, event, _):
        if event == "call" and frame.f_globals.get("__name__", "").endswith(modules):
            names.append(frame.f_code.co_name)

    sys.setprofile(profile)
    try:
        yield names
    finally:
        sys.setprofile(None)


def test_nothing_is_gathered_or_bound_until_a_lit_layer_is_on_screen():
    bulb(), world()
    for _ in range(2):
        make(blend="NORMAL", alpha=0.5)
    make(orientation="LIGHT")
    far = make((100, 0, 0), **LIT)
    for is_on_screen in (False, True):
        far.location.x = 0 if is_on_screen else 100
        with recording("uniform_block") as blocks:
            middle()
        with calls_in(".lights", ".scene_lamps", ".world_light", ".light_block") as names:
            middle()
        assert bool(names) == any(call.arguments[0] == "lights" for call in blocks) == is_on_screen


def test_playback_neither_looks_for_lamps_nor_measures_the_environment_again(sprite):
    feed(world().inputs[0], "ShaderNodeTexEnvironment", image=image(np.ones((2, 2, 4))))
    empty(instance_type="COLLECTION", instance_collection=out_of_the_scene(bulb()))
    moving = bulb()
    key(moving, "location", {1: (0, -1, 0), 9: (0, -2, 0)})
    with calls_in(".scene_lamps", ".world_light") as first:
        middle()
    with calls_in(".scene_lamps", ".world_light") as later:
        for frame in range(2, 6):
            middle(frame)
    assert {"_chains", "_measure"} <= set(first)
    assert not {"_chains", "_instances", "_measure"} & set(later)
    moving.data.energy = 1
    with calls_in(".world_light") as after_an_edit:
        middle()
    assert "_measure" not in after_an_edit
