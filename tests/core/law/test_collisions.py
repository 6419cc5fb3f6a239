"""Hits on still colliders, against the formulas of mechanics."""

import math

import numpy as np
import pytest
from scenery import FALLING, GRAVITY, at, box, colliding, dropped, head, place, plane, primitive
from support import FRONT, STREAM, add_layer, api, assert_same, configure, key, key_layer, layer_of, make, pictures

SLOPE = math.radians(30)
DOWNHILL, NORMAL = np.array([math.cos(SLOPE), 0, -math.sin(SLOPE)]), np.array([math.sin(SLOPE), 0, math.cos(SLOPE)])


def with_splash(emitter, **settings):
    add_layer(emitter, **{"emission": "BOUNCE", "parent": layer_of(emitter)} | settings)
    return emitter


def only(found, layer):
    return type(found)(**{name: each[found.layer == layer] for name, each in vars(found).items()})


@pytest.mark.parametrize("fps", [24, 60])
def test_scenario_28_a_drop_bounces_on_a_table_and_one_beside_it_falls_to_the_floor(scene, fps):
    scene.render.fps = fps
    plane()
    box(location=(0, 0, 0.5))
    above, beside = with_splash(dropped((0, 0, 3))), dropped((0.6, 0, 3))
    assert 1 - only(at(above, 1), 1).age[0] == pytest.approx(0.6386, abs=1e-3)
    heights = [only(at(above, each), 0).position[0, 2] - 1 for each in np.arange(0.9, 1.02, 0.01)]
    assert max(heights) == pytest.approx(0.5, abs=5e-3)
    assert place(beside, 5)[2] == pytest.approx(0, abs=1e-3)


def test_scenario_29_no_spark_passes_a_plane_and_each_splash_starts_on_it():
    plane(400, location=(0, 0, 3), rotation=(0, SLOPE, 0))
    sparks = make(count=100_000, speed=200, direction_mode="CONE", spread=0.6, life=0.3, use_collision=True)
    found = at(with_splash(sparks), 0.21)
    heights = [(only(found, layer).position - (0, 0, 3)) @ NORMAL for layer in (0, 1)]
    assert len(heights[0]) == len(heights[1]) == 100_000
    assert heights[0].max() < 0 and np.abs(heights[1]).max() < 2e-3


def test_scenario_30_no_rain_is_under_a_roof_and_an_emitter_there_still_hits_the_floor():
    plane()
    plane(2, location=(0, 0, 3))
    rain = dropped((0, 0, 6), **STREAM | {"rate": 5000}, life=2, volume=(6, 6, 0), on_ground="DIE")
    found = at(with_splash(rain, life=0.3), 2).position
    assert (np.abs(found[:, :2]).max(axis=1) < 1).sum() > 500 and (found[:, 2] < 3).sum() > 1000
    assert not ((np.abs(found[:, :2]).max(axis=1) < 1) & (found[:, 2] < 3)).any()
    np.testing.assert_allclose(place(dropped((0, 0, 2)), 5), 0, atol=1e-3)


@pytest.mark.parametrize("friction", [0, 0.3])
def test_scenario_30_a_landed_particle_slides_down_a_slope(friction):
    plane(rotation=(0, SLOPE, 0))
    emitter = dropped((0, 0, 0.1), restitution=0, friction=friction)
    a, b, c = (place(emitter, each) for each in (0.5, 1, 1.5))
    expected = GRAVITY * (math.sin(SLOPE) - friction * math.cos(SLOPE))
    np.testing.assert_allclose((a - 2 * b + c) / 0.25, DOWNHILL * expected, atol=0.02 * expected)
    assert c @ NORMAL == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("is_still", [True, False])
def test_friction_holds_a_particle_on_a_slope_and_stops_its_spin(is_still):
    """While anything in the scene moves, a particle at rest is still stepped."""
    if not is_still:
        key(box(location=(0, 9, 9)), "location", {1: (0, 9, 9), 200: (0, 19, 9)})
    plane(rotation=(0, SLOPE, 0))
    emitter = dropped((0, 0, 0.1), friction=0.7, use_rotation=True, spin_min=(0, 0, 5), spin_max=(0, 0, 5))
    early, late = (api.quads(emitter, each, FRONT, pictures.orthographic(4)).corners for each in (60, 200))
    np.testing.assert_allclose(early, late, rtol=0, atol=0 if is_still else 1e-5)
    assert np.abs(at(emitter, 5).velocity).max() <= (0 if is_still else 1e-5)


def test_a_slide_keeps_its_speed_at_the_hit_and_brakes_by_coulombs_law():
    plane()
    emitter = dropped((0, 0, 0.2), on_ground="SLIDE", friction=0.4, speed=3, direction=(1, 0, 0))
    expected = 3 * math.sqrt(2 * 0.2 / GRAVITY) + 3**2 / (2 * 0.4 * GRAVITY)
    np.testing.assert_allclose(place(emitter, 3), (expected, 0, 0), atol=5e-3)


def test_it_slides_off_a_table_and_lands_beyond_it():
    plane()
    box(location=(0, 0, 0.5))
    emitter = with_splash(dropped((0, 0, 1.001), restitution=0, speed=1, direction=(1, 0, 0)), mute=True)
    found = at(emitter, 0.8)
    assert found.position[0, 2] == pytest.approx(1 - GRAVITY * 0.3**2 / 2, abs=GRAVITY * 0.3 / 24)
    assert place(emitter, 2)[2] == pytest.approx(0, abs=1e-3)


def test_it_leaves_a_ball_where_mechanics_says():
    """A bead that slides from the top leaves at two thirds of the radius."""
    colliding(primitive("uv_sphere", segments=256, ring_count=256, radius=4))
    emitter = dropped((0.1, 0.01, 4), restitution=0)
    add_layer(emitter, emission="PATH", parent=layer_of(emitter), rate=48, solo=True)
    found = at(emitter, 3.2)
    path = found.position[np.argsort(-found.age)]
    left = path[np.linalg.norm(path, axis=1) > 4.005][0]
    assert left[2] == pytest.approx(4 * 2 / 3, abs=0.4)


def test_it_runs_down_a_groove():
    for side in (-1, 1):
        plane(rotation=(side * math.radians(45), SLOPE, 0))
    emitter = dropped((0, 0.05, 0.2), restitution=0)
    a, b, c = (place(emitter, each) for each in (1, 1.5, 2))
    assert (a - 2 * b + c) @ DOWNHILL / 0.25 == pytest.approx(GRAVITY * math.sin(SLOPE), rel=0.05)
    assert abs(c[1]) < 0.01 and 0 <= c @ NORMAL < 0.01


@pytest.mark.parametrize("speed", [2, 60])
@pytest.mark.parametrize("room", ["cube", "ico_sphere", "cone"])
def test_nothing_leaks_out_of_a_closed_room(room, speed):
    obj = colliding(primitive(room, rotation=(0.3, 0.2, 0.1), location=(30, -20, 5)))
    sparks = dropped(obj.location, count=3000, speed=speed, direction_mode="CONE", spread=math.pi, restitution=(0, 0.9))
    layer_of(sparks).friction = 0.05
    found = at(sparks, 2.3).position
    faces = [(obj.matrix_world @ each.center, obj.matrix_world.to_3x3() @ each.normal) for each in obj.data.polygons]
    assert max(((found - center) @ normal).max() for center, normal in faces) < 1e-4


@pytest.mark.parametrize("direction", [(0, 0, 1), (1, 0, 0), (0, 0, -1)])
def test_one_that_is_born_on_a_floor_stays_above_it(direction):
    plane()
    emitter = dropped((0, 0, 0), speed=3, direction=direction)
    assert min(place(emitter, each)[2] for each in (0.02, 0.3, 1, 3)) >= 0
    if direction == (0, 0, 1):
        assert place(emitter, 0.3)[2] == pytest.approx(0.9 - GRAVITY * 0.045, abs=1e-5)


def test_the_colliders_damping_and_friction_count():
    floor = plane()
    floor.collision.damping_factor, floor.collision.friction_factor = 0.4, 0.25
    emitter = dropped(speed=1, direction=(1, 0, 0), friction=0.2)
    hit = math.sqrt(4 / GRAVITY)
    expected = 0.8 * 0.75, 0, GRAVITY * (hit * 0.5 * 0.6 - 0.05)
    np.testing.assert_allclose(at(emitter, hit + 0.05).velocity[0], expected, atol=2e-3)
    floor.collision.use_particle_kill = True
    assert [len(at(emitter, hit + each)) for each in (-0.002, 0.002)] == [1, 0]
    floor.collision.use = False
    assert place(emitter, 1)[2] == pytest.approx(2 - GRAVITY / 2, abs=1e-5)


def test_a_mesh_particle_rests_on_its_radius_and_a_sprite_on_its_center():
    plane(rotation=(0, 0.2, 0))
    normal, rock = np.array([math.sin(0.2), 0, math.cos(0.2)]), primitive("ico_sphere", location=(9, 9, 9))
    emitter = dropped(size=0.4, friction=0.4, speed=4, direction=(0, 1, 0), orientation="MESH", mesh=rock)
    heights = [place(emitter, each) @ normal for each in np.arange(0.5, 4, 0.07)]
    assert min(heights) > 0.199 and heights[-1] == pytest.approx(0.2, abs=1e-3)
    layer_of(emitter).orientation = "BILLBOARD"
    assert place(emitter, 4) @ normal == pytest.approx(0, abs=1e-3)
    configure(layer_of(emitter), use_sprite_radius=True, collision_radius=0.5)
    assert place(emitter, 4) @ normal == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize(("event", "on_ground"), [("BOUNCE", "BOUNCE"), ("BOUNCE", "STICK"), ("DEATH", "DIE")])
def test_children_start_at_the_hit_and_are_turned_to_the_slope(event, on_ground):
    plane(rotation=(0, SLOPE, 0))
    emitter = dropped(speed=3, direction=(1, 0, 0), on_ground=on_ground, size=0.2, use_sprite_radius=True)
    with_splash(emitter, emission=event, speed=1, direction=(0, 0, 1), orientation="GROUND", solo=True)
    hit = max(np.roots([-GRAVITY / 2 * NORMAL[2], 3 * NORMAL[0], 2 * NORMAL[2] - 0.1]))
    expected = np.array([3 * hit, 0, 2 - GRAVITY * hit**2 / 2]) + NORMAL * (1.5 - hit - 0.1)
    np.testing.assert_allclose(place(emitter, 1.5), expected, atol=1e-3)
    (corners,) = api.quads(emitter, 37, FRONT, pictures.orthographic(4)).corners
    assert np.ptp(corners @ NORMAL) < 1e-5


def test_a_stuck_particle_stays_at_its_hit():
    plane(location=(2, 0, 0), rotation=(0, math.pi / 2, 0))
    emitter = dropped(speed=4, direction=(1, 0, 0), on_ground="STICK")
    np.testing.assert_allclose(place(emitter, 7), (2, 0, 2 - GRAVITY / 8), atol=1e-3)


def test_a_trail_and_children_along_the_path_follow_the_bounces():
    plane()
    emitter = dropped(speed=1, direction=(1, 0, 0), size=0.01, use_trail=True, trail_length=0.8, trail_segments=8)
    path = np.array([place(emitter, each) for each in np.linspace(1.2, 0.4, 9)])
    assert path[0, 2] > path[5, 2] < path[8, 2]
    quads = api.quads(emitter, 1 + 1.2 * 24, FRONT, pictures.orthographic(4))
    np.testing.assert_allclose(quads.corners[quads.is_trail].mean(axis=1), (path[1:] + path[:-1]) / 2, atol=1e-4)
    add_layer(emitter, emission="PATH", parent=layer_of(emitter), rate=10, life=0.85, solo=True)
    found = at(emitter, 1.2)
    np.testing.assert_allclose(found.position[np.argsort(found.age)], path, atol=1e-4)


EVERYTHING = {
    **STREAM, "life": (1, 2), "speed": (-2, 4), "gravity": (0, 1, -3), "use_drag": True, "wind": (1, 0, 0),
    "use_turbulence": True, "use_orbit": True, "use_attraction": True, "easing": "OUT_QUAD", "use_rotation": True,
}  # fmt: skip


def test_a_layer_that_meets_nothing_has_its_formulas_particles():
    emitter = make(**EVERYTHING)
    add_layer(emitter, emission="DEATH", parent=layer_of(emitter), speed=1, inherit_velocity=0.5, life=0.5)
    key_layer(layer_of(emitter), "wind", {1: (0, 0, 0), 40: (3, 0, 0)})
    alone = api.particles(emitter, 57.3)
    head(location=(0, 0, 40))
    for index in (0, 1):
        configure(layer_of(emitter, index), use_collision=True, use_force_fields=True)
    assert_same(api.particles(emitter, 57.3), alone, 2e-4)


def test_a_swirling_particle_is_stopped_too():
    plane(location=(0, 0, -0.6))
    emitter = make(**EVERYTHING | {"rate": 1000, "speed": (0, 4), "gravity": (0, 0, -9)})
    assert (at(emitter, 2).position[:, 2] < -0.6).sum() > 100
    layer_of(emitter).use_collision = True
    assert at(emitter, 2).position[:, 2].min() > -0.6


def test_keyed_gravity_lifts_a_particle_that_has_come_to_rest():
    plane()
    emitter = dropped((0, 0, 0.1))
    key_layer(layer_of(emitter), "gravity", {1: (0, 0, -GRAVITY), 49: (0, 0, 2)}, "CONSTANT")
    assert place(emitter, 3)[2] == pytest.approx(1, abs=1e-3)


def test_colliders_replace_a_ground_at_the_emitters_feet_but_not_the_worlds():
    emitter = dropped(use_ground=True, ground_space="EMITTER", ground_height=-1)
    assert place(emitter, 5)[2] == pytest.approx(1, abs=1e-4)
    plane(location=(0, 0, -3))
    assert place(emitter, 9)[2] == pytest.approx(-3, abs=1e-3)
    layer_of(emitter).ground_space = "WORLD"
    assert place(emitter, 9)[2] == pytest.approx(-1, abs=1e-4)


@pytest.mark.parametrize(("on_ground", "reach"), [("STICK", 0), ("SLIDE", 3**2 / (2 * 0.4 * GRAVITY))])
def test_sticking_and_sliding_on_a_plain_ground(on_ground, reach):
    emitter = make((0, 0, 0.2), **FALLING | {"friction": 0.4}, use_ground=True, on_ground=on_ground, speed=3)
    configure(layer_of(emitter), direction=(1, 0, 0))
    np.testing.assert_allclose(place(emitter, 3), (3 * math.sqrt(0.4 / GRAVITY) + reach, 0, 0), atol=5e-3)


@pytest.mark.parametrize("is_inside_out", [False, True])
@pytest.mark.parametrize("kind", ["SOLID", "KILL"])
def test_volumes(kind, is_inside_out):
    volume = box(2, location=(0, 0, 0.5))
    if is_inside_out:
        volume.data.flip_normals()
    snow = dropped((0, 0, 1), count=4000, volume=(4, 4, 4), gravity=(0, 0, -1), restitution=0)
    add_layer(snow, emission="BOUNCE", parent=layer_of(snow))
    born = at(snow, 0).position
    volume.emberline.collider_kind = kind
    is_over = np.abs(born[:, :2]).max(axis=1) < 1
    is_inside, is_above = is_over & (np.abs(born[:, 2] - 0.5) < 1), is_over & (born[:, 2] > 1.5)
    assert is_inside.sum() > 300 and len(at(snow, 0)) == 4000 - is_inside.sum()
    later = at(snow, 3)
    assert len(only(later, 0)) == 4000 - is_inside.sum() - is_above.sum() * (kind == "KILL")
    assert len(only(later, 1)) == is_above.sum() * (kind == "SOLID")


def test_a_particle_is_stepped_alike_on_every_frame(scene):
    """Bounces on a curved surface would magnify any difference in rounding."""
    head()
    plane()
    emitter = dropped((0, 0, 4), **STREAM | {"rate": 777}, life=6, volume=(2, 2, 0), restitution=0.6, friction=0.3)
    early, late = (at(emitter, each) for each in (8, 9.5))
    at_rest = early.position[(early.age > 3) & (early.age < 4.4) & ~early.velocity.any(axis=1)]
    assert len(at_rest) > 200
    assert set(map(tuple, at_rest)) <= set(map(tuple, late.position))
