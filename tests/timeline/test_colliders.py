"""Which objects collide, and where they are met as they move and deform."""

import math

import bpy
import numpy as np
import pytest
from bl_ext.user_default.emberline.core.environment import colliders, lighter
from scenery import GRAVITY, at, box, colliding, dropped, field, place, plane, primitive
from support import (
    FRONT,
    STREAM,
    add_layer,
    api,
    assert_same,
    collection,
    datablocks,
    empty,
    key,
    layer_of,
    link,
    make,
    reopen,
    reset,
)


def rests_at(emitter):
    return round(float(place(emitter, 4)[2]), 2)


FELL = round(2 - GRAVITY * 8, 2)


def test_only_objects_with_a_collision_modifier_collide_unless_the_emitter_has_a_collection():
    primitive("plane", location=(0, 0, 1))
    plain, floor = bpy.context.object, plane()
    first = dropped()
    second = api.add_emitter(first.emberline.effect, (0, 0, 2))
    second.emberline.colliders = collection("Own", plain)
    assert (rests_at(first), rests_at(second)) == (0, 1)
    floor.modifiers.clear()
    assert rests_at(first) == FELL


@pytest.mark.parametrize("hidden", ["hide_render", "hide_viewport", "eye"])
def test_a_hidden_stand_in_collides_with_its_modifiers(hidden):
    floor = plane()
    floor.modifiers.new("Thick", "SOLIDIFY").thickness = -0.5
    floor.hide_set(True) if hidden == "eye" else setattr(floor, hidden, True)
    assert rests_at(dropped()) == 0.5


def test_excluded_and_wholly_disabled_objects_do_not():
    floor, emitter = plane(), dropped()
    collection("Other Set", floor)
    bpy.context.view_layer.layer_collection.children["Other Set"].exclude = True
    assert rests_at(emitter) == FELL
    bpy.context.view_layer.layer_collection.children["Other Set"].exclude = False
    floor.hide_render = floor.hide_viewport = True
    assert rests_at(emitter) == FELL


@pytest.mark.parametrize("scale", [(1, 1, 0), (-1, 2, 1), (1e-2, 1e-2, 1e-2)])
def test_flattened_mirrored_and_tiny_colliders(scale):
    plane().scale = scale
    assert rests_at(dropped()) == 0


def scattered(obj, source):
    """Geometry nodes put another object on each of its vertices."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    start, info, scatter, end = map(tree.nodes.new, kinds)
    info.inputs[0].default_value, info.inputs["As Instance"].default_value = source, True
    for a, b in ((start.outputs[0], scatter.inputs[0]), (info.outputs["Geometry"], scatter.inputs["Instance"])):
        tree.links.new(a, b)
    tree.links.new(scatter.outputs[0], end.inputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return obj


@pytest.mark.parametrize("how", ["nodes", "collection", "vertices", "background set", "linked"])
def test_instances_collide(how, scene, tmp_path):
    """A unit cube at (5, 5, 0)."""
    if how == "nodes":
        colliding(scattered(primitive("plane", size=10), primitive("cube", size=1, location=(50, 0, 0))))
    elif how == "vertices":
        box().parent = parent = primitive("plane", size=10)
        parent.instance_type = "VERTS"
    elif how == "background set":
        scene.background_set = bpy.data.scenes.new("Set")
        scene.background_set.collection.objects.link(obj := box(location=(5, 5, 0)))
        scene.collection.objects.unlink(obj)
    else:
        scene.collection.children.unlink(props := collection("Props", box(location=(1, 0, 0))))
        if how == "linked":
            bpy.data.libraries.write(str(tmp_path / "props.blend"), {props})
            reset()
            props = link(tmp_path / "props.blend", "collections", "Props")
        empty(
            instance_type="COLLECTION",
            instance_collection=props,
            location=(5, 4, 0),
            rotation_euler=(0, 0, math.pi / 2),
        )
    assert (rests_at(dropped((5.2, 5.2, 2))), rests_at(dropped((2, 2, 2)))) == (0.5, FELL)


def rising(how):
    """A floor that is at Z = 0 on frame 1, and rises 1 m a second."""
    floor = plane()
    if how == "keys":
        key(floor, "location", {1: (0, 0, 0), 241: (0, 0, 10)})
    elif how == "parent":
        floor.parent = empty()
        key(floor.parent, "location", {1: (0, 0, 0), 241: (0, 0, 10)})
    elif how == "driver":
        floor.driver_add("location", 2).driver.expression = "(frame - 1) / 24"
    elif how == "shape key":
        floor.shape_key_add()
        for point in floor.shape_key_add(name="Up").data:
            point.co.z = 10
        key(floor.data.shape_keys, 'key_blocks["Up"].value', {1: 0, 241: 1})
    else:
        bpy.ops.object.armature_add()
        floor.modifiers.new("Rig", "ARMATURE").object = rig = bpy.context.object
        floor.vertex_groups.new(name="Bone").add(range(4), 1, "REPLACE")
        key(rig, 'pose.bones["Bone"].location', {1: (0, 0, 0), 241: (0, 10, 0)})
    return floor


@pytest.mark.parametrize("how", ["keys", "parent", "driver", "shape key", "armature"])
def test_a_rising_floor_is_met_where_it_was_and_passes_on_its_velocity(how):
    rising(how)
    emitter = dropped()
    hit = max(np.roots([GRAVITY / 2, 1, -2]))
    up = 1 + 0.5 * (GRAVITY * hit + 1)
    assert place(emitter, hit + 0.2)[2] == pytest.approx(hit + up * 0.2 - GRAVITY * 0.02, abs=2e-3)
    assert place(emitter, 5.3)[2] == pytest.approx(5.3, abs=1e-3)
    np.testing.assert_allclose(at(emitter, 5.3).velocity[0], (0, 0, 1), atol=1e-3)


def test_each_of_many_bodies_is_met_as_they_scatter():
    emitter = dropped((0, 0, 1), count=400, volume=(8, 8, 0), on_ground="STICK")
    starts, ends = at(emitter, 0).position * (1, 1, 0), []
    ways = np.random.default_rng(2).uniform(-9, 9, (64, 3)) * (1, 1, 0)
    for number, way in enumerate(ways):
        corner = np.array([number % 8 - 3.5, number // 8 - 3.5, 0])
        key(plane(1), "location", {25: corner, 49: corner + way})
    for each in starts:
        ends.append(each + ways[int(each[0] + 4) + 8 * int(each[1] + 4)])
    np.testing.assert_allclose(at(emitter, 2).position, ends, atol=1e-3)


def test_a_bat_sweeps_up_a_particle_at_rest():
    bat = plane(rotation=(0, math.pi / 2, 0))
    key(bat, "location", {1: (-3, 0, 0), 25: (27, 0, 0)})
    found = at(dropped(gravity=(0, 0, 0)), 0.5)
    np.testing.assert_allclose(found.velocity[0], (45, 0, 0), atol=0.01)
    assert found.position[0, 0] == pytest.approx(45 * 0.4, abs=0.01)


def test_a_wall_pushes_a_particle_along_a_floor():
    plane()
    key(box(location=(-1, 0, 0.3)), "location", {1: (-1, 0, 0.3), 97: (3, 0, 0.3)})
    x, _, z = place(dropped((0, 0, 0.01), friction=0.5, restitution=0), 3)
    assert 2.5 < x < 2.6 and z == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("on_ground", ["STICK", "BOUNCE"])
def test_a_particle_rides_a_turntable(on_ground):
    key(plane(), "rotation_euler", {25: (0, 0, 0), 121: (0, 0, 2)})
    emitter = dropped((1, 0, 0.01), on_ground=on_ground, friction=1, restitution=0)
    tolerance = 1e-3 if on_ground == "STICK" else 0.02  # friction takes a moment to bring it up to speed
    np.testing.assert_allclose(place(emitter, 4), (math.cos(1.5), math.sin(1.5), 0), atol=tolerance)
    np.testing.assert_allclose(at(emitter, 4).velocity[0], (-math.sin(1.5) / 2, math.cos(1.5) / 2, 0), atol=0.02)


def test_a_mark_rides_a_moving_collider_and_a_splash_sets_off_with_it():
    deck = plane()
    key(deck, "location", {1: (0, 0, 0), 25: (3, 0, 0)})
    key(deck, "rotation_euler", {25: (0, 0, 0), 49: (0, 0.5, 0)})
    emitter, hit = dropped(on_ground="DIE"), math.sqrt(4 / GRAVITY)
    add_layer(emitter, emission="BOUNCE", parent=layer_of(emitter), orientation="GROUND")
    add_layer(emitter, emission="BOUNCE", parent=layer_of(emitter), speed=1, direction=(0, 0, 1))
    mark, splash = api.quads(emitter, 49, FRONT, np.eye(4)).corners
    along, normal = np.array([math.cos(0.5), 0, -math.sin(0.5)]), np.array([math.sin(0.5), 0, math.cos(0.5)])
    np.testing.assert_allclose(mark.mean(axis=0), np.array([3, 0, 0]) - along * 3 * hit, atol=1e-3)
    assert np.ptp(mark @ normal) < 1e-4
    np.testing.assert_allclose(splash.mean(axis=0), np.array([3, 0, 1]) * (2 - hit), atol=2e-3)


def test_a_stuck_particle_rides_a_bending_sheet():
    sheet = plane(2)
    sheet.shape_key_add()
    for point in sheet.shape_key_add(name="Tilt").data:
        point.co.z, point.co.x = point.co.x, point.co.x * 2
    key(sheet.data.shape_keys, 'key_blocks["Tilt"].value', {25: 0, 49: 1})
    np.testing.assert_allclose(place(dropped((0.5, 0.2, 1), on_ground="STICK"), 3), (1, 0.2, 0.5), atol=1e-3)


def test_rain_on_a_dense_waving_sheet_is_met_through_a_lighter_mesh(scene):
    sheet = colliding(primitive("grid", size=4, x_subdivisions=150, y_subdivisions=150))
    wave = sheet.modifiers.new("Wave", "WAVE")
    wave.height, wave.speed, wave.time_offset = 0.3, 0.03, -200
    assert len(sheet.data.polygons) > 4 * lighter.MOST_TRIANGLES
    rain = dropped((0, 0, 2), **STREAM | {"rate": 2000}, life=1.5, volume=(3, 3, 0), speed=5, direction=(0, 0, -1))
    layer_of(rain).on_ground = "STICK"
    found = api.particles(rain, 40)
    scene.frame_set(40)
    surface = sheet.evaluated_get(bpy.context.evaluated_depsgraph_get())
    gaps = np.array(
        [math.dist(each, surface.closest_point_on_mesh(each)[1]) for each in found.position[found.age > 0.4]]
    )
    assert len(gaps) > 2000 and np.quantile(gaps, 0.99) < 0.01


def test_drops_that_graze_a_swaying_column_stick_on_it_and_not_beside_it():
    column = colliding(primitive("uv_sphere", scale=(0.2, 0.2, 1)))
    column.shape_key_add()
    for point in column.shape_key_add(name="Sway").data:
        point.co.x += point.co.z
    key(column.data.shape_keys, 'key_blocks["Sway"].value', {1: 0, 9: 1, 17: 0, 25: 1, 33: 0})
    rain = dropped((0, 0, 1.5), **STREAM | {"rate": 5000}, volume=(1, 0.4, 0), speed=6, direction=(0, 0, -1))
    layer_of(rain).on_ground = "STICK"
    found = api.particles(rain, 40)
    stuck = found.position[~found.velocity.any(axis=1)]
    assert len(stuck) > 1000 and max(math.dist(each, column.closest_point_on_mesh(each)[1]) for each in stuck) < 1e-3


def test_a_rigid_body_is_met_where_blender_has_it_and_keeps_its_cache(scene):
    primitive("plane", size=20)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    crate = box(location=(0, 0, 3))
    bpy.ops.rigidbody.object_add()
    heights = {frame: scene.frame_set(frame) or crate.matrix_world.translation.z for frame in range(1, 61)}
    emitter, before = dropped((0, 0, 3.6), on_ground="STICK", speed=3, direction=(0, 0, -1)), datablocks()
    for frame in (10, 17, 60):
        assert api.particles(emitter, frame).position[0, 2] == pytest.approx(heights[frame] + 0.5, abs=2e-3)
    scene.frame_set(15)
    assert crate.matrix_world.translation.z == heights[15] and datablocks() == before


@pytest.mark.parametrize("is_baked", [False, True])
def test_a_particle_sticks_to_a_cloth_as_it_sags(scene, is_baked):
    cloth = primitive("grid", x_subdivisions=6, y_subdivisions=6)
    cloth.vertex_groups.new(name="Pin").add(range(7), 1, "REPLACE")
    simulation = cloth.modifiers.new("Cloth", "CLOTH")
    simulation.settings.vertex_group_mass, simulation.point_cache.frame_end = "Pin", 40
    colliding(cloth)
    if is_baked:
        bpy.ops.ptcache.bake_all()
    emitter = dropped((0.1, 0.1, 0.01), on_ground="STICK", speed=3, direction=(0, 0, -1))
    (found,) = api.particles(emitter, 14).position
    for frame in range(1, 15):
        scene.frame_set(frame)
    nearest = cloth.evaluated_get(bpy.context.evaluated_depsgraph_get()).closest_point_on_mesh(found)[1]
    assert found[2] < -0.3 and math.dist(found, nearest) < 1e-3


def test_a_collider_that_is_switched_off_lets_go():
    key(plane(), "collision.use", {1: True, 49: False}, "CONSTANT")
    emitter = dropped((0, 0, 0.1))
    assert place(emitter, 1.9)[2] == pytest.approx(0, abs=1e-3)
    assert place(emitter, 3)[2] == pytest.approx(-GRAVITY / 2, abs=GRAVITY / 24)


def test_slow_motion_meets_the_scene_at_the_scenes_time_and_a_freeze_holds():
    rising("keys")
    emitter = dropped()
    key(emitter, "emberline.time_scale", {1: 0.5, 37: 0, 61: 0.5}, "CONSTANT")
    hit = max(np.roots([GRAVITY / 2, 2, -2]))  # by its own clock, the floor rises twice as fast
    up, since = 2 + 0.5 * (GRAVITY * hit + 2), 0.75 - hit
    for seconds in (1.5, 2, 2.5):
        assert place(emitter, seconds)[2] == pytest.approx(2 * hit + up * since - GRAVITY * since**2 / 2, abs=3e-3)


@pytest.mark.parametrize("fps_base", [1, 1.001])
def test_frame_20000_is_as_frame_1(scene, fps_base):
    scene.render.fps_base, floor, found = fps_base, plane(), []
    for start in (1, 20_001):
        floor.animation_data_clear()
        key(floor, "location", {start: (0, 0, 0), start + 48: (1, 0, 2)})
        emitter = dropped(friction=0.3)
        emitter.emberline.start_frame = start
        found.append(api.particles(emitter, start + 30).position)
    np.testing.assert_allclose(*found, atol=1e-3)


def test_too_many_triangles_are_refused_at_once_with_the_objects_name(monkeypatch):
    dense = primitive("grid", x_subdivisions=100, y_subdivisions=100, location=(90, 0, 0))
    colliding(scattered(primitive("grid", x_subdivisions=30, y_subdivisions=30), dense)).name = "Forest"
    monkeypatch.delattr(colliders.RigidGroup, "parts")
    with pytest.raises(
        ValueError, match=r'"Layer" would meet 19,220,000 triangles .* "Forest"; the limit is 8,000,000'
    ):
        at(dropped(), 1)
    assert len(at(make(), 1)) == 1


def test_a_pile_of_copies_in_one_place_is_refused_though_the_set_is_large():
    plane(2000)
    heap = colliding(primitive("cube"))
    heap.modifiers.new("Copies", "ARRAY").count, heap.name = 60_000, "Heap"
    heap.modifiers["Copies"].relative_offset_displace = 0, 0, 0
    with pytest.raises(ValueError, match='triangles on top of one another, in "Heap"'):
        at(dropped(), 1)


def test_too_many_steps_or_fields_are_refused():
    plane()
    with pytest.raises(ValueError, match='"Layer" needs 600 seconds of steps for a particle; the limit is 120'):
        at(dropped(life=600), 1)
    with pytest.raises(ValueError, match="4,800,000,000 steps for a frame; the limit is 2,000,000,000"):
        at(dropped(life=100, count=2_000_000), 1)
    for _ in range(33):
        field("WIND")
    with pytest.raises(ValueError, match="33 force fields; the limit is 32"):
        at(dropped(use_force_fields=True), 1)
    assert len(at(dropped(), 1)) == 1


def test_a_mesh_whose_vertices_come_and_go_is_refused_by_name():
    floor = colliding(primitive("grid"))
    floor.modifiers.new("Build", "BUILD")
    with pytest.raises(ValueError, match='"Grid", whose number of vertices changes'):
        at(dropped(), 1)


def test_reopening_gives_identical_particles(tmp_path):
    rising("armature")
    key(box(), "location", {1: (-2, 0, 1), 60: (2, 0, 2)}, "BEZIER")
    key(field("VORTEX"), "field.strength", {1: 0, 50: 2})
    emitter = dropped((0, 0, 4), **STREAM, life=2, volume=(3, 3, 0), use_force_fields=True)
    add_layer(emitter, emission="BOUNCE", parent=layer_of(emitter), life=0.3)
    before, name = api.particles(emitter, 60), emitter.name
    reopen(tmp_path)
    assert_same(api.particles(bpy.data.objects[name], 60), before)
