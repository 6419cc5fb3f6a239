"""Puts lamps and worlds into the scene."""

import bpy
from mathutils import Vector
from support import seen

LIT = {"shading": "LIT", "blend": "NORMAL"}


def middle(frame=1, **options):
    """The color at the very middle of the view."""
    return seen(frame, width=0.05, size=3, **options)[1, 1, :3]


def lamp(kind, location=(0, -2, 0), target=(0, 0, 0), scale=(1, 1, 1), **settings):
    obj = bpy.data.objects.new(kind, bpy.data.lights.new(kind, kind))
    bpy.context.scene.collection.objects.link(obj)
    obj.location, obj.scale = location, scale
    obj.rotation_euler = (Vector(target) - obj.location).to_track_quat("-Z", "Y").to_euler()
    for name, value in ({"use_shadow": False} | settings).items():
        setattr(obj.data, name, value)
    return obj


def world(color=(1, 1, 1), strength=1):
    """Gives its Background node."""
    made = bpy.context.scene.world = bpy.data.worlds.new("World")
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    background = made.node_tree.nodes["Background"]
    background.inputs[0].default_value, background.inputs[1].default_value = (*color, 1), strength
    return background


def feed(socket, kind, **settings):
    """Links a new node to a socket."""
    node = socket.id_data.nodes.new(kind)
    for name, value in settings.items():
        setattr(node, name, value)
    socket.id_data.links.new(next(each for each in node.outputs if each.enabled), socket)
    return node
