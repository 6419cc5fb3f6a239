"""Renders, and reads what geometry nodes make."""

import json
import math
import tempfile
from contextlib import contextmanager

import bpy
import numpy as np
from bl_ext.user_default.emberline.render import pool, staging
from support import in_new_process

EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
ENGINES = {"eevee": EEVEE, "cycles": "CYCLES"}
NODE = """
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
assert not hasattr(bpy.types.Object, "emberline")
scene = bpy.context.scene
for frame in sys.argv[3:]:
    scene.frame_set(int(frame))
    scene.render.filepath = f"{sys.argv[2]}/{int(frame):04}"
    bpy.ops.render.render(write_still=True)
import os, shutil
shutil.rmtree(installed.SCRATCH, ignore_errors=True)
os._exit(0)  # after EEVEE, Mesa 22's OpenGL driver can hang as Blender frees its contexts
"""


def camera(location=(0, -10, 0), rotation=(math.pi / 2, 0, 0), width=None):
    """With a width, it is orthographic."""
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location, scene.camera.rotation_euler = location, rotation
    if width:
        scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", width
    return scene.camera


def matrices(scene):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    shape = {"x": scene.render.resolution_x, "y": scene.render.resolution_y}
    return scene.camera.matrix_world.inverted(), scene.camera.calc_matrix_camera(depsgraph, **shape)


def set_up(engine, size=64, samples=8):
    scene = bpy.context.scene
    scene.render.engine = ENGINES[engine]
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.render.filter_size = scene.cycles.filter_width = 0.01
    scene.render.dither_intensity = 0
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    scene.cycles.use_denoising = False
    scene.render.image_settings.file_format = "OPEN_EXR"
    return scene


def load(path):
    """Top row first."""
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:], np.float32).reshape(image.size[1], image.size[0], 4)[::-1]
    bpy.data.images.remove(image)
    return pixels


def render(frame=None, **options):
    scene = bpy.context.scene
    if frame is not None:
        scene.frame_set(int(frame), subframe=frame % 1)
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/picture"
        bpy.ops.render.render(write_still=True, **options)
        return load(scene.render.filepath + scene.render.file_extension)


def on_farm(path, *frames):
    """A saved file's pictures, from a Blender that lacks the extension."""
    with tempfile.TemporaryDirectory() as folder:
        in_new_process(NODE, path, folder, *frames, extension=False)
        return [load(f"{folder}/{frame:04}.exr") for frame in frames]


def saved(folder, name="shot.blend"):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / name))
    return str(folder / name)


@contextmanager
def staged(first, last):
    """Gives a function from a frame to the corners and attributes of the faces that the nodes make."""
    scene = bpy.context.scene
    render_objects = staging.Staging(scene).stage(scene, (first, last)).render_objects
    for each in render_objects:
        each.hide_viewport = False

    def faces(frame):
        scene.frame_set(int(frame), subframe=frame % 1)
        found = list(map(faces_of, render_objects))
        return {name: np.concatenate([each[name] for each in found]) for name in found[0]}

    def faces_of(render_object):
        mesh = render_object.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        order = np.empty(len(mesh.loops), np.int32)
        mesh.loops.foreach_get("vertex_index", order)
        found = {}
        for name, field, width in (
            ("position", "vector", 3),
            ("velocity", "vector", 3),
            ("color", "color", 4),
            ("age", "value", 1),
        ):
            values = np.empty((len(mesh.vertices), width), np.float32)
            if len(values):
                mesh.attributes.get(name.title(), mesh.attributes.get(name)).data.foreach_get(field, values.ravel())
            found[name] = values[order].reshape(-1, 4, width)
        return found

    try:
        yield faces
    finally:
        pool.release()


def evaluated_lamps(frame):
    """A row for each lamp that is on: its location, watts and radius."""
    scene = bpy.context.scene
    objects = staging.Staging(scene).stage(scene, (frame, frame)).lamps
    for obj in objects:
        obj.hide_viewport = False
    scene.frame_set(frame)
    found = [obj.evaluated_get(bpy.context.evaluated_depsgraph_get()) for obj in objects if obj.type == "LIGHT"]
    rows = [(*each.matrix_world.translation, each.data.energy, each.data.shadow_soft_size) for each in found]
    pool.release()
    return np.array([row for row in rows if row[3] > 0])


def painted(obj, kind, **inputs):
    """Gives an object a new material of one node."""
    material = bpy.data.materials.new("Paint")
    material.use_nodes = True
    node = material.node_tree.nodes.new(kind)
    for name, value in inputs.items():
        node.inputs[name].default_value = value
    material.node_tree.links.new(node.outputs[0], material.node_tree.nodes["Material Output"].inputs[0])
    obj.data.materials.clear()
    obj.data.materials.append(material)
    return material


def as_multilayer(scene):
    settings = scene.render.image_settings
    if hasattr(settings, "media_type"):
        settings.media_type = "MULTI_LAYER_IMAGE"
    settings.file_format, settings.color_depth = "OPEN_EXR_MULTILAYER", "32"


def load_passes(path):
    """The pixels of each pass of a multilayer EXR file by its name, and the file's Cryptomatte manifests in one."""
    bpy.utils.expose_bundled_modules()
    import OpenImageIO

    file, channels, names, part = OpenImageIO.ImageInput.open(str(path)), {}, {}, 0
    while file.seek_subimage(part, 0):
        pixels = file.read_image("float")
        for number, name in enumerate(file.spec().channelnames):
            channels.setdefault(name.split(".")[1], {})[name[-1].upper()] = pixels[..., number]
        for each in file.spec().extra_attribs:
            names |= json.loads(each.value) if each.name.endswith("/manifest") else {}
        part += 1
    file.close()
    return {name: np.dstack([own[each] for each in "RGBAXYZW" if each in own]) for name, own in channels.items()}, names


def render_passes(frame=1):
    scene = bpy.context.scene
    as_multilayer(scene)
    scene.frame_set(frame)
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/picture"
        bpy.ops.render.render(write_still=True)
        return load_passes(f"{folder}/picture.exr")
