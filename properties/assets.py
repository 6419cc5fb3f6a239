"""Moves images and meshes between Blender datablocks and `core.model.assets` data."""

import tempfile
from pathlib import Path
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import ID, Image, NodeTree, Object
from numpy.typing import NDArray

from ..core.evaluation.drawables import used_objects
from ..core.model import srgb
from ..core.model.assets import Mesh, Texture
from ..core.model.effect import Effect
from ..formats import images
from .stubs import as_floats, image_size, present, set_enum
from .typed import layers_of

Pixels = NDArray[np.floating]  # rows of pixels, with a last axis for the channels
_Number = TypeVar("_Number", bound=np.generic)
_Item = TypeVar("_Item")


def read_array(
    collection: "bpy.types.bpy_prop_collection[_Item]", name: str, width: int, dtype: type[_Number]
) -> NDArray[_Number]:
    values = np.empty(len(collection) * width, dtype)
    collection.foreach_get(name, values)
    return values.reshape(-1, width)


def read_mesh(evaluated: Object, with_edges: bool) -> Mesh:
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
        if with_edges and (is_loose := read_array(mesh.edges, "is_loose", 1, np.bool_).ravel()).any():
            edges = edges[is_loose]
        edges = np.unique(np.sort(edges, axis=1), axis=0) if with_edges else edges  # the same order after an import
        return Mesh.of(vertices, read_array(mesh.loop_triangles, "vertices", 3, np.int32), uvs, edges)
    finally:
        evaluated.to_mesh_clear()


def shape_objects(tree: NodeTree, effect: Effect, is_whole: bool) -> dict[str, tuple[Object, bool]]:
    """The objects that an effect uses, by name, and whether it needs their edges.

    With `is_whole`, those that are set but switched off are included.
    """
    wanted: dict[str, Object | None] = {}
    for layer, group in zip(effect.layers, layers_of(tree), strict=True):
        for setting in ("mesh", "shape_object") if is_whole else used_objects(layer):
            wanted[getattr(layer, setting)] = getattr(group, setting)
    lined = {layer.shape_object for layer in effect.layers if layer.shape == "CURVE"}
    return {name: (obj, name in lined or obj.type != "MESH") for name, obj in wanted.items() if obj}


def new_mesh_object(name: str, mesh: Mesh) -> Object:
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


def read_pixels(image: Image) -> NDArray[np.float32]:
    """RGBA, bottom row first."""
    width, height = image_size(image)
    pixels = np.empty((height, width, 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def write_pixels(image: Image, pixels: NDArray[np.float32]) -> None:
    image.pixels.foreach_set(as_floats(pixels.ravel()))


def write_preview(datablock: ID, pixels: Pixels) -> None:
    """From square RGBA, bottom row first."""
    preview = present(datablock.preview_ensure())
    preview.image_size = pixels.shape[:2]  # pyright: ignore[reportAttributeAccessIssue]
    preview.image_pixels_float = pixels.ravel()  # pyright: ignore[reportAttributeAccessIssue]


def _color_space(image: Image) -> str:
    return present(image.colorspace_settings).name


def web_pixels(image: Image) -> NDArray[np.float32]:
    """Straight-alpha sRGB, top row first."""
    pixels = read_pixels(image)[::-1]
    if is_premultiplied(image):
        pixels[..., :3] /= np.maximum(pixels[..., 3:], 1e-6)
    if image.is_float or _color_space(image) != "sRGB":
        pixels[..., :3] = srgb.encode(pixels[..., :3])
    return pixels


def read_texture(image: Image) -> Texture:
    """The image's own file if it is up to date and a kind that presets hold; otherwise its pixels, losslessly."""
    if image.source not in ("FILE", "GENERATED"):
        raise ValueError(f'the image "{image.name}" is not a single picture')
    if not all(image_size(image)):
        raise ValueError(f'the image "{image.name}" cannot be read from "{image.filepath}"')
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    color_space, alpha_mode = _color_space(image), image.alpha_mode
    is_saved = image.source == "FILE" and not image.is_dirty
    data = image.packed_file.data if image.packed_file else path.read_bytes() if is_saved and path.is_file() else b""
    if is_saved and images.size_of(data):
        return Texture(data, color_space, alpha_mode)
    # Saving the artist's own image would mark their unsaved painting as saved, so a copy of its pixels is saved.
    copy = bpy.data.images.new("Copy", *image_size(image), alpha=True, float_buffer=image.is_float)
    try:
        if image.is_float and not present(image.colorspace_settings).is_data:
            color_space, alpha_mode = _color_space(copy), "PREMUL"  # as float pixels always are
        present(copy.colorspace_settings).is_data = True  # or saving converts them
        write_pixels(copy, read_pixels(image))
        copy.file_format = "OPEN_EXR" if image.is_float else "PNG"
        with tempfile.TemporaryDirectory() as folder:
            copy.save(filepath=f"{folder}/image")
            return Texture(Path(folder, "image").read_bytes(), color_space, alpha_mode)
    finally:
        bpy.data.images.remove(copy)


def _holds(image: Image, texture: Texture) -> bool:
    packed = image.packed_file
    if image.library or image.is_dirty or packed is None or packed.size != len(texture.data):
        return False
    return Texture(packed.data, _color_space(image), image.alpha_mode) == texture


def find_image(texture: Texture) -> Image | None:
    """An image that is already this texture, or None."""
    return next((image for image in bpy.data.images if _holds(image, texture)), None)


def fill_image(image: Image, texture: Texture) -> None:
    image.pack(data=texture.data, data_len=len(texture.data))
    image.source = "FILE"
    try:
        set_enum(present(image.colorspace_settings), "name", texture.color_space)
    except TypeError:
        raise ValueError(f"this Blender has no color space {texture.color_space!r}") from None
    set_enum(image, "alpha_mode", texture.alpha_mode)
    if not all(image_size(image)):
        raise ValueError("not an image that Blender can read")


def is_premultiplied(image: Image) -> bool:
    """Whether Blender's GPU copy of the image is."""
    if image.alpha_mode == "CHANNEL_PACKED":
        return False
    return image.alpha_mode == "PREMUL" or (
        image.is_float and (image.alpha_mode != "STRAIGHT" or image.type == "UV_TEST")
    )
