"""Moves images and meshes between Blender datablocks and `core.model.assets` data."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core.evaluation.drawables import used_objects
from ..core.model import srgb
from ..core.model.assets import Mesh, Texture
from ..core.model.effect import Effect
from ..formats import images


def read_array(collection: Any, name: str, width: int, dtype: Any) -> Any:
    values = np.empty(len(collection) * width, dtype)
    collection.foreach_get(name, values)
    return values.reshape(-1, width)


def read_mesh(evaluated: Any, with_edges: bool) -> Mesh:
    """An evaluated object's shape: with its modifiers and its scale, about its origin."""
    mesh = evaluated.to_mesh() if evaluated.type in ("MESH", "CURVE", "FONT", "SURFACE") else None
    if mesh is None:
        return Mesh.of((), (), ())
    try:
        corners = read_array(mesh.loop_triangles, "loops", 3, np.int32).ravel()
        layer = mesh.uv_layers.active
        uvs = read_array(layer.uv, "vector", 2, np.float32)[corners] if layer else np.full((len(corners), 2), 0.5)
        vertices = read_array(mesh.vertices, "co", 3, np.float32) * np.array(evaluated.scale, np.float32)
        edges = read_array(mesh.edges, "vertices", 2, np.int32) if with_edges else np.empty((0, 2))
        if with_edges and (is_loose := read_array(mesh.edges, "is_loose", 1, bool).ravel()).any():
            edges = edges[is_loose]
        edges = np.unique(np.sort(edges, axis=1), axis=0) if with_edges else edges  # the same order after an import
        return Mesh.of(vertices, read_array(mesh.loop_triangles, "vertices", 3, np.int32), uvs, edges)
    finally:
        evaluated.to_mesh_clear()


def shape_objects(tree: Any, effect: Effect, is_whole: bool) -> dict[str, tuple[bpy.types.Object, bool]]:
    """The objects that an effect uses, by name, and whether it needs their edges.

    With `is_whole`, those that are set but switched off are included.
    """
    wanted: dict[str, Any] = {}
    for layer, group in zip(effect.layers, tree.emberline.layers, strict=True):
        for setting in ("mesh", "shape_object") if is_whole else used_objects(layer):
            wanted[getattr(layer, setting)] = getattr(group, setting)
    lined = {layer.shape_object for layer in effect.layers if layer.shape == "CURVE"}
    return {name: (obj, name in lined or obj.type != "MESH") for name, obj in wanted.items() if obj}


def new_mesh_object(name: str, mesh: Mesh) -> Any:
    """An object in no scene, which lives for as long as a layer uses it."""
    data = bpy.data.meshes.new(name)
    # Edges go on vertices of their own if there are faces too, so that they alone are the loose ones.
    vertices, edges = mesh.vertices.tolist(), mesh.edges
    if mesh.triangle_bytes and mesh.edge_bytes:
        vertices, edges = vertices * 2, edges + len(vertices)
    data.from_pydata(vertices, edges.tolist(), mesh.triangles.tolist())
    if layer := data.uv_layers.new():
        layer.uv.foreach_set("vector", mesh.uvs.ravel())
    return bpy.data.objects.new(name, data)


def _pixels(image: Any) -> Any:
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def web_pixels(image: Any) -> Any:
    """Straight-alpha sRGB, top row first."""
    pixels = _pixels(image)[::-1]
    if is_premultiplied(image):
        pixels[..., :3] /= np.maximum(pixels[..., 3:], 1e-6)
    if image.is_float or image.colorspace_settings.name != "sRGB":
        pixels[..., :3] = srgb.encode(pixels[..., :3])
    return pixels


def read_texture(image: Any) -> Texture:
    """The image's own file if it is up to date and a kind that presets hold; otherwise its pixels, losslessly."""
    if image.source not in ("FILE", "GENERATED"):
        raise ValueError(f'the image "{image.name}" is not a single picture')
    if not all(image.size):
        raise ValueError(f'the image "{image.name}" cannot be read from "{image.filepath}"')
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    color_space, alpha_mode = image.colorspace_settings.name, image.alpha_mode
    is_saved = image.source == "FILE" and not image.is_dirty
    data = image.packed_file.data if image.packed_file else path.read_bytes() if is_saved and path.is_file() else b""
    if is_saved and images.size_of(data):
        return Texture(data, color_space, alpha_mode)
    # Saving the artist's own image would mark their unsaved painting as saved, so a copy of its pixels is saved.
    copy: Any = bpy.data.images.new("Copy", *image.size, alpha=True, float_buffer=image.is_float)
    try:
        if image.is_float and not image.colorspace_settings.is_data:
            color_space, alpha_mode = copy.colorspace_settings.name, "PREMUL"  # as float pixels always are
        copy.colorspace_settings.is_data = True  # or saving converts them
        copy.pixels.foreach_set(_pixels(image).ravel())
        copy.file_format = "OPEN_EXR" if image.is_float else "PNG"
        with tempfile.TemporaryDirectory() as folder:
            copy.save(filepath=f"{folder}/image")
            return Texture(Path(folder, "image").read_bytes(), color_space, alpha_mode)
    finally:
        bpy.data.images.remove(copy)


def _holds(image: Any, texture: Texture) -> bool:
    packed = image.packed_file
    if image.library or image.is_dirty or packed is None or packed.size != len(texture.data):
        return False
    return Texture(packed.data, image.colorspace_settings.name, image.alpha_mode) == texture


def find_image(texture: Texture) -> Any:
    """An image that is already this texture, or None."""
    return next((image for image in bpy.data.images if _holds(image, texture)), None)


def fill_image(image: Any, texture: Texture) -> None:
    image.pack(data=texture.data, data_len=len(texture.data))
    image.source = "FILE"
    try:
        image.colorspace_settings.name = texture.color_space
    except TypeError:
        raise ValueError(f"this Blender has no color space {texture.color_space!r}") from None
    image.alpha_mode = texture.alpha_mode
    if not all(image.size):
        raise ValueError("not an image that Blender can read")


def is_premultiplied(image: Any) -> bool:
    """Whether Blender's GPU copy of the image is."""
    return image.alpha_mode == "PREMUL" or (
        image.is_float and (image.alpha_mode != "STRAIGHT" or image.type == "UV_TEST")
    )
