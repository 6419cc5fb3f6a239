"""The preview beside an emission mesh of the same colour, on each display and in each working space."""

import bpy
import numpy as np
import ui
from bl_ext.user_default.emberline import api
from mathutils import Color

REC709 = [(1, 1, 1), (1, 0.01, 0), (0.18, 0.18, 0.18), (0.02, 0.3, 0.9), (4, 1, 0.1)]
UNCLIPPED = 4  # of those
WIDE_GREEN = (0.05, 0.5, 0.03)  # in ACEScg and in Rec.2020, it lies outside Rec.709
VIEWS = [
    ("sRGB", "Standard"),
    ("sRGB", "AgX"),
    ("Display P3", "Standard"),
    ("Display P3", "AgX"),
    ("Display P3", "Raw"),
    ("Rec.1886", "Standard"),
    ("Rec.2100-PQ", "Standard"),
    ("Rec.2100-PQ", "ACES 2.0 - HDR 1000 nits"),
    ("Rec.2100-HLG", "Standard"),
    ("Rec.2100-HLG", "AgX - HDR 1000 nits"),
]
LEVELS = 4  # of 255. The overlay has eight bits, and the table is interpolated


def add_pair(x, color):
    emitter = api.add_emitter(None, (x, 0, 0.6))
    layer = emitter.emberline.effect.emberline.layers[0]
    layer.emission, layer.count, layer.appearance, layer.blend = "BURST", 1, "SQUARE", "NORMAL"
    layer.life, layer.speed, layer.size = (10, 10), (0, 0), (0.8, 0.8)
    layer.colors[0].color = color
    layer.use_soft = True  # or Standard would draw an opaque layer as Fastest does
    emitter.empty_display_size = 0.01
    with ui.in_viewport():
        bpy.ops.mesh.primitive_plane_add(size=0.8, location=(x, 0, -0.6), rotation=(np.pi / 2, 0, 0))
        material = bpy.data.materials.new("Emission")
        bpy.context.object.data.materials.append(material)
    tree = material.node_tree
    emission = tree.nodes.new("ShaderNodeEmission")
    emission.inputs[0].default_value = (*color, 1)
    tree.links.new(emission.outputs[0], tree.nodes["Material Output"].inputs[0])


def differences(label, count, is_fastest=False):
    ui.area().tag_redraw()
    yield from ui.rest()
    screen = ui.screen()
    ours, blenders = (
        np.array([screen[ui.place((index - 2.3, 0, z))[::-1]] for index in range(count)]) for z in (0.8, -0.4)
    )
    if is_fastest:  # it writes plain light to the overlay, which Blender shows with a gamma of 2.2
        encoded = blenders / 255
        light = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
        blenders = np.rint(255 * light ** (1 / 2.2))
    print(label, np.abs(ours - blenders).max(axis=1), ours[:2].tolist(), blenders[:2].tolist(), flush=True)
    return [label] if np.abs(ours - blenders).max() > LEVELS else []


def compare(working_space):
    scene, colors = bpy.context.scene, []
    if working_space:
        bpy.ops.wm.set_working_color_space(working_space=working_space)
        colors.append(WIDE_GREEN)
    colors[:0] = [Color(each).from_rec709_linear_to_scene_linear() for each in REC709]
    for index, color in enumerate(colors):
        add_pair(index - 2.5, color)
    scene.render.dither_intensity, scene.eevee.taa_samples = 0, 1
    ui.space().shading.type, scene.emberline.use_geometry = "RENDERED", False
    yield from ui.look((0, -9, 0))
    yield from ui.wait_for(lambda: ui.is_red(ui.color_at((-1.3, 0, -0.4))), "EEVEE shows no mesh", 120)
    failed = []
    for scene.display_settings.emulation in ("OFF", "AUTO"):
        for scene.display_settings.display_device, scene.view_settings.view_transform in VIEWS:
            label = scene.display_settings.emulation, scene.display_settings.display_device
            failed += yield from differences((*label, scene.view_settings.view_transform), len(colors))
    scene.view_settings.view_transform, scene.view_settings.gamma = "Standard", 0.7
    failed += yield from differences("gamma", len(colors))
    scene.view_settings.gamma, scene.emberline.preview = 1, "DIRECT"
    for scene.display_settings.display_device in ("Rec.2100-PQ", "Display P3", "sRGB"):
        scene.view_settings.view_transform = "Standard"
        failed += yield from differences(("Fastest", scene.display_settings.display_device), UNCLIPPED, True)
    ui.screen(f"colors_{working_space or 'Rec709'}")
    assert not failed, failed


def in_rec709():
    yield from compare(None)


def in_acescg():
    yield from compare("ACEScg")
