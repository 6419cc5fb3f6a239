"""Force fields against Blender's legacy particles, and Flow against numerical integration."""

import math

import bpy
import numpy as np
import pytest
from scenery import GRAVITY, at, dropped, field, place, plane, primitive
from support import STREAM, add_layer, api, assert_same, configure, key, key_layer, layer_of, make

TILT = (0.4, -0.7, 0.2)
STARTS = [(1, 0.5, 0.8), (-0.7, 1.2, -0.4), (0.3, -1.5, 1.6)]
LAUNCH = (0.5, 0.2, -0.3)


def legacy(starts, frames, launch=LAUNCH):
    """Where Blender's own particles of 1 kg are after so many frames, in small steps."""
    mesh = bpy.data.meshes.new("Starts")
    mesh.from_pydata(starts, [], [])
    obj = bpy.data.objects.new("Legacy", mesh)
    scene = bpy.context.scene
    scene.collection.objects.link(obj)
    obj.modifiers.new("Particles", "PARTICLE_SYSTEM")
    own = obj.particle_systems[0].settings
    own.count, own.emit_from, own.use_emit_random, own.frame_end, own.lifetime = len(starts), "VERT", False, 1, 500
    own.normal_factor, own.object_align_factor, own.effector_weights.gravity = 0, launch, 0
    own.timestep, own.subframes, own.integrator = 1 / 24, 20, "RK4"
    for frame in range(1, frames + 2):
        scene.frame_set(frame)
    particles = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).particle_systems[0].particles
    return np.array([each.location for each in particles])


def ours(starts, frames, **settings):
    launch = {"speed": math.hypot(*LAUNCH), "direction": LAUNCH, "use_force_fields": True}
    return np.array([place(make(each, **launch | settings), frames / 24) for each in starts])


FIELDS = {
    "force": ("FORCE", {"strength": 3}),
    "force from a line": ("FORCE", {"strength": 3, "shape": "LINE"}),
    "force from a plane": ("FORCE", {"strength": 3, "shape": "PLANE"}),
    "gravitation": ("FORCE", {"strength": 2, "use_gravity_falloff": True}),
    "force with flow": ("FORCE", {"strength": 3, "flow": 2}),
    "wind": ("WIND", {"strength": 4}),
    "wind on one side": ("WIND", {"strength": 4, "z_direction": "POSITIVE"}),
    "sphere falloff": (
        "WIND", {"strength": 6, "shape": "POINT", "falloff_power": 1.5, "use_min_distance": True, "distance_min": 0.5}),
    "maximum distance": ("FORCE", {"strength": 1, "use_max_distance": True, "distance_max": 1.8}),
    "tube": ("WIND", {"strength": 8, "falloff_type": "TUBE", "falloff_power": 0.5, "radial_falloff": 1}),
    "cone": (
        "WIND", {"strength": 30, "falloff_type": "CONE", "radial_falloff": 0.5,
                 "use_radial_min": True, "radial_min": 10}),
    "vortex": ("VORTEX", {"strength": 2}),
    "vortex at a point": ("VORTEX", {"strength": 2, "shape": "POINT"}),
    "vortex with falloff": ("VORTEX", {"strength": 3, "falloff_power": 1, "flow": 0.5}),
    "harmonic": ("HARMONIC", {"strength": 6}),
    "damped spring": ("HARMONIC", {"strength": 6, "harmonic_damping": 0.3, "rest_length": 0.8}),
    "mostly square drag": ("DRAG", {"linear_drag": 1.5, "quadratic_drag": 0}),
    "mostly linear drag": ("DRAG", {"linear_drag": 0.2, "quadratic_drag": 1.5}),
}  # fmt: skip
# Where a path crosses a jump in the force, a step of 1/24 s feels it up to half a step early or late.
JUMPS = {"force from a plane": 6}


@pytest.mark.parametrize("name", FIELDS)
def test_a_field_moves_particles_as_it_does_blenders_own(name):
    kind, settings = FIELDS[name]
    field(kind, (0.2, 0.1, -0.1), TILT, **settings).scale = (2, 2, 2)
    expected, unmoved = legacy(STARTS, 24), np.add(STARTS, LAUNCH)
    moved = np.linalg.norm(expected - unmoved, axis=1).max()
    assert moved > 0.1
    np.testing.assert_allclose(ours(STARTS, 24), expected, atol=0.025 * moved + JUMPS.get(name, 0) / 48)


def test_a_keyed_and_moving_field_does_too():
    obj = field("FORCE", strength=0, falloff_power=1)
    key(obj, "field.strength", {1: 0, 12: 9, 25: -4})
    key(obj, "location", {1: (0, 0, -1), 25: (2, 0, 0)})
    np.testing.assert_allclose(ours(STARTS, 24), legacy(STARTS, 24), atol=0.04)


@pytest.mark.parametrize("size", [0, 3])
def test_turbulence_is_as_strong_and_as_wide_as_blenders(size):
    """The pattern is our own, so the mean force and its likeness at a distance are compared."""
    field("TURBULENCE", strength=1, size=size)
    emitter = make(count=1500, volume=(40, 40, 40), use_force_fields=True)
    starts, found = at(emitter, 0).position, []
    for shift in (0, 0.25 * (size or 1)):
        emitter.location.x = shift
        own = np.add(starts, (shift, 0, 0))
        found.append([at(emitter, 0.25).position - own, legacy(own.tolist(), 6, (0, 0, 0)) - own])
    here, there = np.array(found)
    here, there = here - here.mean(axis=1, keepdims=True), there - there.mean(axis=1, keepdims=True)
    squares = (here**2).sum(axis=2).mean(axis=1)
    likeness = (here * there).sum(axis=2).mean(axis=1) / squares
    assert math.sqrt(squares[0] / squares[1]) == pytest.approx(1, abs=0.1)
    assert likeness[0] == pytest.approx(likeness[1], abs=0.1)


@pytest.mark.parametrize("fps", [24, 30, 60])
@pytest.mark.parametrize("how", ["keys", "driver"])
def test_a_gust_starts_on_its_frame(scene, fps, how):
    scene.render.fps = fps
    wind = field("WIND", rotation=(0, math.pi / 2, 0), flow=0)
    if how == "keys":
        key(wind, "field.strength", {0: 0, fps: 4, 2 * fps: 0}, "CONSTANT")
    else:
        wind.field.driver_add("strength").driver.expression = f"4 if {fps} <= frame < {2 * fps} else 0"
    emitter = make(use_force_fields=True)
    emitter.emberline.start_frame = 0
    found = [api.particles(emitter, each * fps).position[0, 0] for each in (1, 2, 3)]
    np.testing.assert_allclose(found, (0, 2, 6), atol=1e-4)


def test_the_weight_scales_the_force_and_a_layers_own_drag_still_acts():
    field("WIND", strength=4, flow=0)
    emitter = make(use_force_fields=True, field_weight=0.5, use_drag=True, drag=2)
    assert place(emitter, 1)[2] == pytest.approx(2 / 2 * (1 - (1 - math.exp(-2)) / 2), abs=1e-4)
    configure(layer_of(emitter), use_drag=False)
    key_layer(layer_of(emitter), "field_weight", {1: 1, 25: 0}, "CONSTANT")
    assert place(emitter, 2)[2] == pytest.approx(2 + 4, abs=1e-3)


def test_a_gust_blows_resting_leaves_along_the_ground_once_it_beats_friction():
    key(field("WIND", rotation=(0, math.pi / 2, 0), flow=0), "field.strength", {1: 2, 49: 8}, "CONSTANT")
    emitter = dropped((0, 0, 0), use_ground=True, use_force_fields=True, friction=0.5, restitution=0)
    assert place(emitter, 2)[0] == pytest.approx(0, abs=1e-4)
    np.testing.assert_allclose(place(emitter, 3), ((8 - 0.5 * GRAVITY) / 2, 0, 0), atol=1e-3)


def test_other_fields_and_local_layers_are_left_alone():
    emitter, local = make(**STREAM, speed=1, use_force_fields=True), make(**STREAM, speed=1, space="LOCAL")
    configure(layer_of(local), use_force_fields=True, use_collision=True)
    add_layer(local, use_force_fields=True, delay=5)  # in the world
    before = [at(each, 1) for each in (emitter, local)]
    field("MAGNET", strength=9)
    bpy.context.view_layer.objects.active = primitive("cube")
    bpy.ops.object.forcefield_toggle()
    bpy.context.object.field.shape = "SURFACE"
    assert_same(at(emitter, 1), before[0])
    field("WIND", strength=9)
    plane(location=(0, 0, 0.2))
    assert_same(at(local, 1), before[1])


FLOW = {"use_turbulence": True, "turbulence_mode": "FLOW", "turbulence_onset": 0.001, "turbulence_size": 2}


def test_flow_carries_particles_at_its_speed_and_along_their_velocity():
    emitter = make(count=4000, volume=(20, 20, 20), flow_speed=0.7, **FLOW)
    frames = [api.particles(emitter, 13 + each / 2) for each in range(49)]
    velocities = np.array([each.velocity for each in frames])
    assert np.sqrt((velocities**2).sum(axis=2).mean()) == pytest.approx(0.7, rel=0.03)
    integral = (velocities[1:] + velocities[:-1]).sum(axis=0) / 96
    np.testing.assert_allclose(frames[-1].position - frames[0].position, integral, atol=0.01)


def test_flow_stretches_a_cloud_and_keeps_its_volume():
    emitter = make(count=3000, volume=(0.01, 0.01, 0.01), flow_speed=1, **FLOW)
    before, after = (np.linalg.eigvalsh(np.cov(at(emitter, each).position.T)) for each in (0, 1.5))
    assert after[-1] > 4 * before[-1]
    assert math.sqrt(after.prod() / before.prod()) == pytest.approx(1, abs=0.1)
