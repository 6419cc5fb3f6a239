"""Scenes with a transparent film, and their pictures as another program reads them."""

import tempfile

import bpy
import numpy as np
from PIL import Image
from rendering import camera, set_up
from support import make

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
ORANGE = (1, 0.35, 0.08)


def transparent(engine="cycles", size=32, samples=4, view="AgX"):
    scene = set_up(engine, size, samples)
    scene.view_settings.view_transform, scene.render.film_transparent = view, True
    file = scene.render.image_settings
    file.file_format, file.color_mode, file.color_depth = "PNG", "RGBA", "8"
    camera(width=4)
    return scene


def glow(location=(0, 0, 0), color=ORANGE, **settings):
    own = {"appearance": "GLOW", "blend": "ADDITIVE", "colors": [color], "intensity": 3, "size": 3}
    return make(location, **own | settings)


def as_light(pixels):
    """From straight sRGB in bytes, to linear light laid over black, and alpha."""
    x = np.asarray(pixels) / 255
    color = np.where(x[..., :3] <= 0.04045, x[..., :3] / 12.92, ((x[..., :3] + 0.055) / 1.055) ** 2.4)
    return np.concatenate([color * x[..., 3:], x[..., 3:]], axis=-1)


def read(path):
    return as_light(Image.open(path).convert("RGBA"))


def picture(scene=None, **options):
    scene = scene or bpy.context.scene
    before = scene.render.filepath
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/picture"
        bpy.ops.render.render(write_still=True, scene=scene.name, **options)
        scene.render.filepath = before
        return read(f"{folder}/picture{scene.render.file_extension}")


def on_black(scene=None):
    """The same render with an opaque film and no world."""
    transparent_scenes = [each for each in bpy.data.scenes if each.render.film_transparent]
    for each in transparent_scenes:
        each.render.film_transparent = False
    found = picture(scene)
    for each in transparent_scenes:
        each.render.film_transparent = True
    return found


def as_blender_saves_it():
    """A render for OpenEXR, which is left exact, saved as a PNG."""
    file = bpy.context.scene.render.image_settings
    file.file_format = "OPEN_EXR"
    bpy.ops.render.render()
    file.file_format, file.color_depth = "PNG", "8"
    with tempfile.TemporaryDirectory() as folder:
        bpy.data.images["Render Result"].save_render(f"{folder}/picture.png")
        return read(f"{folder}/picture.png")


def assert_keeps_light(found, wanted):
    kept = (found[..., :3] @ LUMINANCE).sum() / (wanted[..., :3] @ LUMINANCE).sum()
    assert 0.9 < kept < 1.1, f"{kept:.1%} of the light is kept"


def compositor(scene):
    """A new tree that passes the render through: the tree, its Render Layers node, and the input of its output."""
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        tree = scene.node_tree
        tree.nodes.clear()
        output = tree.nodes.new("CompositorNodeComposite")
    else:
        tree = bpy.data.node_groups.new("Own", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        output = tree.nodes.new("NodeGroupOutput")
        use_tree(scene, tree)
    scene.render.compositor_device = "CPU"
    layers = tree.nodes.new("CompositorNodeRLayers")
    layers.scene = scene
    tree.links.new(layers.outputs[0], output.inputs[0])
    return tree, layers, output.inputs[0]


def use_tree(scene, tree):
    if bpy.app.version >= (5, 3):
        scene.compositor_effects.new("Own").node_group = tree
    else:
        scene.compositing_node_group = tree


def _described(tree):
    if tree is None:
        return None
    nodes = {node.name: (node.mute, node.select, node.location[:]) for node in tree.nodes}
    links = [(it.from_node.name, it.from_socket.name, it.to_node.name, it.is_muted) for it in tree.links]
    return (
        tree.name,
        tree.is_embedded_data or tree.users,
        nodes,
        sorted(links),
        tree.nodes.active and tree.nodes.active.name,
    )


def settings():
    """All of the user's that the compositor depends on."""
    found = {"trees": sorted(each.name for each in bpy.data.node_groups if each.type == "COMPOSITING")}
    for scene in bpy.data.scenes:
        if bpy.app.version >= (5, 3):
            trees = [
                (each.name, each.enable_for_render, each.is_active, _described(each.node_group))
                for each in scene.compositor_effects
            ]
        elif bpy.app.version >= (5, 0):
            trees = _described(scene.compositing_node_group)
        else:
            trees = scene.use_nodes, _described(scene.node_tree)
        layers = [
            (each.aovs.keys(), each.active_aov_index, each.eevee.use_pass_transparent, set(each.keys()) - {"cycles"})
            for each in scene.view_layers
        ]
        own = set(scene.keys()) - {"cycles", "emberline", "emberline_render"}
        found[scene.name] = trees, layers, own, scene.render.use_compositing, scene.render.compositor_device
    return found
