"""The eight shots of docs/guides.md, by its steps. Python builds only Blender's part of each scene, and measures."""

from pathlib import Path

import bmesh
import bpy
import examples
import numpy as np
import object_examples
import renders
import sidebar
import ui
from bl_ext.user_default.emberline import api, state
from bpy_extras.object_utils import world_to_camera_view
from guides import active, add, export, transform
from mathutils import Matrix, Vector, kdtree


def begin(build):
    bpy.context.preferences.system.viewport_aa = "FXAA"
    bpy.data.batch_remove(list(bpy.data.objects))
    with ui.in_viewport():
        built = build()
        bpy.ops.ed.undo_push()
    bpy.context.scene.frame_end = 250
    view = ui.space().region_3d
    view.view_perspective, view.view_camera_zoom, view.view_camera_offset = "CAMERA", 2, (0.11, 0)
    yield from ui.open_sidebar()
    return built


def select(obj):
    for each in bpy.context.scene.objects:
        each.select_set(each == obj)
    bpy.context.view_layer.objects.active = obj
    yield from ui.move(400, 400)


def add_at(preset, place):
    bpy.context.scene.cursor.location = place
    yield from add(preset.lower())
    assert active().name == preset
    return active()


def emit(preset, source):
    yield from select(source)
    yield from sidebar.fill_in("emberline_search", preset.lower())
    ui.screen(f"shot_picking_{source.name}")
    yield from sidebar.click("emit_from_object")
    return active()


def show(name, frame):
    yield from ui.scrub(frame)
    yield from ui.move(400, 60)
    assert not (state.drawing_failures or state.sampling_failures)
    return ui.viewport(f"shot_{name}")


def particles(emitter, frame, layer):
    """The fields of one layer's."""
    found = api.particles(emitter, frame)
    chosen = found.layer == emitter.emberline.effect.emberline.layers.find(layer)
    return type(found)(**{name: value[chosen] for name, value in vars(found).items()})


def bands(emitter, frame, layer):
    """The corners of a layer's quads, as the camera sees them."""
    view = bpy.context.scene.camera.matrix_world.inverted()
    quads = api.quads(emitter, frame, view, ui.space().region_3d.window_matrix)
    return quads.corners[quads.layer == emitter.emberline.effect.emberline.layers.find(layer)]


def world_at(obj, frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    return obj.matrix_world.copy()


def moved(points, matrix):
    return points @ np.array(matrix)[:3, :3].T + np.array(matrix)[:3, 3]


def distances(points, others):
    tree = kdtree.KDTree(len(others))
    for number, each in enumerate(others):
        tree.insert(each, number)
    tree.balance()
    return np.array([tree.find(each)[2] for each in points])


def gap(obj, point):
    """To its surface. It has no scale."""
    point = obj.matrix_world.inverted() @ Vector(point)
    return (obj.closest_point_on_mesh(point)[1] - point).length


def burning():
    body = yield from begin(object_examples.walking_set)
    mesh = bmesh.new()
    mesh.from_mesh(body.data)
    bmesh.ops.poke(mesh, faces=[each for each in mesh.faces if each.calc_center_median().y > 0])
    mesh.to_mesh(body.data)
    yield from select(body)
    yield from ui.scrub(18)
    yield from sidebar.click("disintegrate")
    emitter = active()
    yield from show("burning_solid", 46)
    ui.space().shading.type = "MATERIAL"
    yield from ui.wait_for(lambda: state.rendered_viewports, "The geometry never shows", 300)
    yield from ui.settle()
    ui.screen("shot_burning")
    ui.space().shading.type = "SOLID"

    first, last = (particles(emitter, frame, "Embers") for frame in (20, 66))
    assert first.position[:, 2].max() < 0.3 and last.position[last.age < 0.05, 2].min() > 1.5
    embers = particles(emitter, 46, "Embers")
    old = embers.age > 0.8
    red, _, blue = embers.color[:, :3].T
    assert (blue > 3 * red).sum() > 2000 and (red > 5 * blue).sum() > 2000, "The clothes are blue and red"
    # A shin swings back and forth at about 3 m/s.
    assert old.sum() > 2000 and np.linalg.norm(embers.velocity[old], axis=1).mean() < 0.8
    newborn = [(each := particles(emitter, frame, "Embers")).position[each.age < 0.1] for frame in range(21, 66, 3)]
    assert abs((np.concatenate(newborn)[:, 1] > 0).mean() - 0.5) < 0.05, "They crowd on the side with more faces"


def welding():
    yield from begin(examples.workshop_set)
    scene = bpy.context.scene
    bpy.context.view_layer.objects.active = scene.objects["Table"]
    yield from sidebar.click("make_colliders")
    rain = yield from add_at("Rain", (0.8, 0.5, 0))
    torch = yield from add_at("Sparks", (-1.35, -0.3, 1.08))
    yield from transform("R", "y120")
    yield from sidebar.fill_in(torch.emberline.controls["Force"].path_from_id("value"), 0.7)
    yield from show("welding", 52)

    roof, ramp, cabin = (world_at(scene.objects[each], 52).inverted() for each in ("Roof", "Ramp", "Cabin"))
    drops = particles(rain, 52, "Drops")
    places, ways = moved(drops.position, roof), drops.velocity @ np.array(roof)[:3, :3].T
    crosses = (np.abs((places - ways * places[:, 2:] / ways[:, 2:])[:, :2]) < (1.8, 1.4)).all(axis=1)
    assert (crosses & (places[:, 2] > 0)).sum() > 50 and not (crosses & (places[:, 2] < 0)).any(), "It rains indoors"
    ripples = particles(rain, 52, "Ripples").position
    assert (np.abs(moved(ripples, roof)[:, 2] - 0.034) < 0.003).sum() > 20
    on_car = moved(ripples, cabin)[np.abs(ripples[:, 2] - 1.324) < 0.003]
    assert len(on_car) > 10 and np.abs(on_car[:, 0]).max() < 0.951, "Splashes stay behind the car"
    x, y, z = moved(particles(torch, 52, "Sparks").position, ramp).T
    assert ((np.abs(x) < 0.88) & (np.abs(y) < 0.45) & (np.abs(z - 0.02) < 1e-3)).sum() > 5, "None rolls down"
    hits = np.concatenate([(it := particles(torch, at, "Splinters")).position[it.age < 0.002] for at in range(30, 60)])
    solid = [each for each in scene.objects if each.collision and each.modifiers]
    gaps = [min(gap(obj, each) for obj in solid) for each in hits]
    assert len(hits) > 10 and max(gaps) < 0.01, "They bounce on air"


def sword_and_lightning():
    sword, mage = yield from begin(object_examples.duel_set)
    trail = yield from emit("Sword Trail", sword)
    yield from select(mage)
    yield from ui.press("TAB", ctrl=True)
    mage.data.bones.active = mage.data.bones["Hand.L"]
    yield from add("lightning")
    bolt = active()
    yield from transform("S", "0.5")
    yield from sidebar.fill_in("emberline.target", "mage")
    yield from sidebar.click("target_bone")
    ui.screen("shot_bones")
    yield from ui.write("hand.r")
    yield from ui.press("RET")
    yield from show("sword_and_lightning", 27)

    for frame in (10, 25, 27, 44):
        blade = moved(np.array([(0, -0.525, 0), (0, 0.525, 0)]), world_at(sword, frame))
        assert distances(blade, bands(trail, frame, "Trail")[-1]).max() < 1e-3, "The trail leaves the blade"
        hands = [mage.matrix_world @ mage.pose.bones[each].tail for each in ("Hand.L", "Hand.R")]
        core = bands(bolt, frame, "Core")
        ends = np.concatenate([core[:, :2].mean(axis=1), core[:, 2:].mean(axis=1)])
        assert distances(hands, ends).max() < 1e-3, "An end of the bolt drifts"


def missiles_and_birds():
    yield from begin(object_examples.sky_set)
    scene = bpy.context.scene
    birds = yield from add_at("Birds", (-6, 0, 0.6))
    yield from sidebar.fill_in("emberline.target", "path")
    missiles = yield from add_at("Homing Missiles", (-6, 0, 0.6))
    yield from sidebar.fill_in("emberline.target", "drone")
    yield from show("missiles_and_birds", 45)

    fire = particles(missiles, 60, "Fireball")
    bursts = np.unique((60 - fire.age * 24).round(3))
    assert len(bursts) >= 5
    for frame in bursts.tolist():
        burst = particles(missiles, frame + 0.01, "Fireball")
        miss = np.linalg.norm(
            burst.position[burst.age < 0.001] - world_at(scene.objects["Drone"], frame).translation, axis=1
        )
        assert miss.max() < 0.7, "They miss the drone, whose radius that is"
    path = scene.objects["Path"]
    path.data.resolution_u = 64
    line = moved(np.array([each.co for each in path.to_mesh().vertices]), path.matrix_world)
    flock = particles(birds, 45, "Birds")
    assert np.ptp(flock.position[:, 0]) > 0.7 * np.ptp(line[:, 0]) and distances(flock.position, line).max() < 3
    assert (flock.velocity[:, 0] > 1).all()
    tiles = api.quads(birds, 45, Matrix(), Matrix()).tile
    assert len(np.unique(np.floor(tiles))) > 6, "They flap as one"


def rocks():
    yield from begin(object_examples.quarry_set)
    scene = bpy.context.scene
    yield from select(scene.objects["Floor"])
    yield from sidebar.click("make_colliders")
    yield from add_at("Explosion", (0, 0, 0))
    debris = yield from add_at("Debris", (0, 0, 0))
    yield from transform("S", "2")
    bpy.context.window_manager.emberline_section = "display"
    for number in range(2):
        yield from sidebar.pick_layer(number)
        yield from sidebar.fill_in("mesh_collection", "rocks", page=1)
    ui.screen("shot_rocks_collection")
    yield from select(scene.objects["Floor"])
    yield from sidebar.key("emberline.time_scale", {6: 1, 18: 0, 64: 0, 76: 1})
    yield from show("rocks", 40)
    yield from show("rocks_landed", 135)

    frozen = [particles(debris, frame, "Chunks").position for frame in (20, 62, 80)]
    assert (frozen[0] == frozen[1]).all() and np.abs(frozen[2] - frozen[1]).max() > 1
    for layer in debris.emberline.effect.emberline.layers[:2]:
        assert (layer.shading, layer.colors[0].color[:]) == ("OBJECT", (1, 1, 1)), "The rocks lose their materials"
        landed = particles(debris, 135, layer.name)
        gaps = landed.position[:, 2] - scene.objects["Floor"].location.z - landed.size / 2
        assert gaps.min() > -1e-3 and np.median(gaps) < 1e-3, np.quantile(gaps, (0, 0.1, 0.5, 1))


def night():
    scene = yield from begin(examples.camp_set)
    smoke = yield from add_at("Smoke", (-1.6, 2.5, 0))
    fire = yield from add_at("Campfire", (0, 0, 0.02))
    yield from sidebar.key("emberline.recolor[3]", {24: 0, 48: 1}, 205)
    layers = ((fire, "Flames"), (fire, "Licks"), (fire, "Smoke"), (smoke, "Billows"))

    def tops(frame):
        return np.array([bands(each, frame, name)[:, 2:, 0].mean() for each, name in layers])

    calm = [tops(frame) for frame in (47, 72)]
    yield from add("gust")
    flames = []
    for frame in (24, 36, 72):
        yield from show(f"night_{frame}", frame)
        flames.append(ui.color_at((0.05, -0.2, 0.35)))
    assert [each.argmax() for each in flames[::2]] == [0, 2] and flames[1].argmax() != 1, flames
    assert np.abs(tops(47) - calm[0]).max() < 1e-3 and (tops(72) - calm[1] > 0.2).all(), tops(72) - calm[1]

    renders.set_up("BLENDER_EEVEE", (240, 135), samples=1)
    smoke.hide_render, scene.render.anisotropic_filter = True, "FILTER_0"  # with either, Mesa takes many minutes
    for layer in fire.emberline.effect.emberline.layers:
        layer.solo = layer.name in ("Flames", "Light")
    x, y, _ = world_to_camera_view(scene, scene.camera, scene.objects["Figure"].matrix_world @ Vector((0.26, 0, 1.24)))
    faces = []
    for fire.hide_render in (False, True):
        picture = yield from renders.f12(f"shot_night_render_{len(faces)}")
        faces.append(picture[int(y * 135), int(x * 240)])
    assert faces[0].argmax() == 2 and faces[0][2] > 2 * faces[1][2], f"The face is dark: {faces}"


def logo():
    words = yield from begin(object_examples.title_set)
    emitter, scene = (yield from emit("Logo Reveal", words)), bpy.context.scene
    assert words.hide_render and not words.visible_get()
    for frame in (25, 90, 60):
        yield from show(f"logo_{frame}", frame)
    whole, left = (particles(emitter, frame, "Logo").position for frame in (60, 88))
    dust = particles(emitter, 88, "Dust")
    assert 0.3 < len(left) / len(whole) < 0.8 and np.quantile(left[:, 0], 0.01) > whole[:, 0].min() + 0.5
    assert distances(dust.position[dust.age < 0.02], whole).max() < 0.02, "The dust does not leave the letters"

    scene.render.film_transparent, scene.render.image_settings.color_mode = True, "RGBA"
    renders.set_up("CYCLES", samples=8)
    yield from renders.f12("shot_logo_render")
    alpha = np.array(bpy.data.images.load(str(Path("shot_logo_render.png").resolve())).pixels).reshape(90, 160, 4)[
        ..., 3
    ]
    area = sum(each.area for each in words.to_mesh().polygons) * (160 / (7.5 * 36 / 40)) ** 2  # in pixels
    assert 0.7 < alpha.sum() / area < 1.3 and not alpha[:30].any(), alpha.sum() / area


def hit_and_shield():
    """test_window.py then plays the files."""
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    yield from begin(lambda: examples.new_set((0, -7.5, 2.2), (0, 0, 0.9), 48))
    for preset, place in (("Hit", (-1.6, -0.5, 1.25)), ("Shield", (1.4, 0, 0))):
        yield from add_at(preset, place)
        yield from export("three.js player")
        yield from export("godot player")
    yield from export("effect web page")
    yield from export("emberline sprite sheet", size=16, frames=2)
    yield from show("hit_and_shield", 4)
    renders.save("shot")
