"""Keeps additive light in pictures that are saved with a transparent film and straight alpha.

During a render, and in a saved file, such a scene's compositor ends with the group of `film_nodes.py`, and its view
layers have the passes that show which light is the particles'.
"""

import traceback
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple, cast

import bpy
from bpy.types import CompositorNodeRLayers, NodeSocket, NodeTree, Scene, SceneStrip, ViewLayer

from ..gpu_draw.view_transform import Transform
from ..properties import detached
from ..properties.groups import is_editable
from ..properties.reading import played_effect
from ..properties.stubs import add_driver, full_context, present
from ..properties.typed import effect_of
from ..properties.versions import compositor_nodes, compositor_trees, strip_frames
from ..timeline import placements
from . import aovs, film_nodes, generated, last_step, method, strips
from .builder import Builder, put
from .last_step import MARK

_IMAGE_FORMATS = ("PNG", "WEBP", "TIFF", "TARGA", "TARGA_RAW", "JPEG2000", "DPX", "IRIS", "AVIF", "BMP")
_MOVIE_CODECS = ("FFV1", "QTRLE", "PNG", "WEBM", "HUFFYUV")
_OTHERS_BLENDED = 2
_BLOOM_REACH = 0.5  # of the picture's longer side


class _Source(NamedTuple):
    """A view layer that goes into the picture."""

    scene: Scene
    layer: ViewLayer


def _formats(scene: Scene) -> tuple[str, ...]:
    """Those that have straight alpha."""
    movie = present(scene.render.ffmpeg)
    has_alpha = movie.codec in _MOVIE_CODECS or (movie.codec == "PRORES" and "4444" in movie.ffmpeg_prores_profile)
    return (*_IMAGE_FORMATS, "FFMPEG") if has_alpha else _IMAGE_FORMATS


def _saves_straight_alpha(scene: Scene) -> bool:
    file = scene.render.image_settings
    return file.file_format in _formats(scene) and file.color_mode == "RGBA"


def _has_additive_light(scene: Scene) -> bool:
    if not scene.render.film_transparent or str(scene.render.engine) == "BLENDER_WORKBENCH":
        return False
    trees = {effect_of(chain[-1]) for chain in placements.chains_with_sets(scene, "hide_render")}
    layers = (line[0] for tree in trees for _, line in played_effect(tree).playing())
    return any((layer.blend != "NORMAL" or layer.use_intersection) and layer.orientation != "LIGHT" for layer in layers)


def _output_of(scene: Scene, rendered: Scene) -> Scene | None:
    """The scene whose settings save its picture. None if an edit lays it over another, which adds its light."""
    edit = strips.all_strips(rendered) if rendered.render.use_sequencer else []
    pictures = [each for each in edit if each.type != "SOUND" and not each.mute]
    own = [each for each in pictures if isinstance(each, SceneStrip) and each.scene == scene]
    for strip in own:
        start, end = strip_frames(strip)
        below = (strip_frames(each) for each in pictures if each.channel < strip.channel and each.type != "SCENE")
        if any(first < end and start < last for first, last in below):
            return None
    return rendered if own else scene


def _shown_layer(scene: Scene, is_scripted: bool) -> list[_Source]:
    """The one that is saved when nothing is composited, if that can be known. A script may have named any."""
    if scene.render.use_single_layer and len(scene.view_layers) > 1:
        windows = full_context().window_manager.windows if bpy.app.is_job_running("RENDER") else ()
        layers = {present(window.view_layer) for window in windows if window.scene == scene}
    else:
        layers = [layer for layer in scene.view_layers if layer.use][: None if is_scripted else 1]
    if len(layers) != 1 and _has_additive_light(scene):
        print(f'Emberline: additive light in "{scene.name}" gets no alpha. Choose its view layer in the compositor')
    return [_Source(scene, layer) for layer in layers] if len(layers) == 1 else []


def _sources(scene: Scene, is_scripted: bool) -> list[_Source]:
    if not compositor_nodes(scene):
        return _shown_layer(scene, is_scripted)
    if not last_step.makes_the_picture(scene):
        return []
    nodes = [node for node in compositor_nodes(scene) if isinstance(node, CompositorNodeRLayers) and not node.mute]
    named = [(node.scene or scene, node.layer) for node in nodes]
    found = [_Source(each, each.view_layers[name]) for each, name in named if name in each.view_layers]
    first = compositor_trees(scene)[0]
    if any(present(link.from_node).type == "GROUP_INPUT" for link in first.links):
        found.append(_Source(scene, scene.view_layers[0]))
    return list(dict.fromkeys(found))


def _add_passes(scene: Scene, layer: ViewLayer) -> None:
    """EEVEE writes no AOV for blended materials, and has them in its Transparent pass."""
    if aovs.FOR_FILM in layer:
        return
    eevee, chosen = present(layer.eevee), method.of(scene)
    is_needed = chosen == "CYCLES" or (chosen != "BLENDED" and aovs.can_add_color(layer))
    adds_aov = is_needed and aovs.EMISSION not in layer.aovs
    added = {"aov": adds_aov, "active": layer.active_aov_index, "blended": not eevee.use_pass_transparent}
    layer[aovs.FOR_FILM], eevee.use_pass_transparent = added, True
    if adds_aov:
        layer.aovs.add().name = aovs.EMISSION


def _remove_passes(layer: ViewLayer) -> None:
    added = layer[aovs.FOR_FILM]
    if added["blended"]:
        present(layer.eevee).use_pass_transparent = False
    if added["aov"] and aovs.EMISSION in layer.aovs:
        layer.aovs.remove(layer.aovs[aovs.EMISSION])
        if layer.aovs:
            layer.active_aov_index = added["active"]
    del layer[aovs.FOR_FILM]


@detached.editing_drivers()
def _drive(socket: NodeSocket, scene: Scene, expression: str, **paths: str) -> None:
    """The driver needs no Python."""
    driver = present(add_driver(socket, "default_value").driver)
    for name, path in paths.items():
        variable = driver.variables.new()
        variable.name = name
        variable.targets[0].id_type, variable.targets[0].id, variable.targets[0].data_path = "SCENE", scene, path
    driver.expression = expression


def _follow_format(socket: NodeSocket, output: Scene) -> None:
    """A farm may ask for another, such as OpenEXR."""
    settings = output.render.image_settings.bl_rna.properties
    formats, modes = (cast(bpy.types.EnumProperty, settings[each]).enum_items for each in ("file_format", "color_mode"))
    is_straight = " or ".join(f"file == {formats[name].value}" for name in _formats(output) if name in formats)
    put(socket, 1)
    paths = {"file": "render.image_settings.file_format", "mode": "render.image_settings.color_mode"}
    _drive(socket, output, f"mode == {modes['RGBA'].value} and ({is_straight})", **paths)


def _group(output: Scene, layers: int, has_bloom: bool) -> NodeTree:
    render = output.render
    is_overridden = render.image_settings.color_management == "OVERRIDE"
    owner = cast(Scene, render.image_settings) if is_overridden else output  # both have view and display settings
    transform = Transform.of(owner)
    tree = film_nodes.group(transform, layers, has_bloom)
    tree[MARK] = True
    gain = film_nodes.value_of(tree, film_nodes.GAIN)
    put(gain, 2 ** (present(owner.view_settings).exposure - transform.exposure))
    path = "render.image_settings.view_settings.exposure" if is_overridden else "view_settings.exposure"
    _drive(gain, output, f"pow(2, exposure - {transform.exposure})", exposure=path)
    _follow_format(film_nodes.value_of(tree, film_nodes.STRENGTH), output)
    blended = (each for each in bpy.data.materials if each.users and each.surface_render_method == "BLENDED")
    are_all_ours = all(map(generated.is_generated, blended))
    put(film_nodes.value_of(tree, film_nodes.OTHERS_BLENDED), 0 if are_all_ours else _OTHERS_BLENDED)
    if has_bloom:
        side = max(render.resolution_x, render.resolution_y) * render.resolution_percentage / 100
        put(film_nodes.value_of(tree, film_nodes.REACH), side * _BLOOM_REACH)
    return tree


def _step(output: Scene, sources: Sequence[_Source], b: Builder, image: NodeSocket | None) -> NodeSocket:
    passes: list[NodeSocket | tuple[float, ...]] = []
    for scene, layer in sources:
        node = b.node("CompositorNodeRLayers", scene=scene, layer=layer.name)
        found = {socket.name: socket for socket in node.outputs if socket.enabled}
        blended = found.get("Transparent") or found.get("Transp")
        passes += [each or (0, 0, 0, 0) for each in (node.outputs[0], found.get(aovs.EMISSION), blended)]
    return b.call(_group(output, len(sources), has_bloom=image is not None), image or passes[0], *passes)[0]


def _install(scene: Scene, rendered: Scene, is_scripted: bool) -> None:
    output = _output_of(scene, rendered)
    if output is None or not _saves_straight_alpha(output):
        return
    sources = _sources(scene, is_scripted)
    if lit := [each for each in sources if _has_additive_light(each.scene)]:
        for source in lit:
            if is_editable(source.scene):
                _add_passes(*source)
        last_step.add(scene, partial(_step, output, sources))


def is_installed() -> bool:
    return any(MARK in scene for scene in bpy.data.scenes if is_editable(scene))


def may_be_needed() -> bool:
    """It only reads, so a render's thread can ask."""
    is_transparent = any(scene.render.film_transparent for scene in bpy.data.scenes)
    return is_installed() or (is_transparent and placements.has_effects())


def install(scenes: Iterable[Scene], rendered: Scene, is_scripted: bool = False) -> None:
    """In those that need it. One that has it is left alone, since a render may be using it."""
    for scene in scenes:
        if is_editable(scene) and MARK not in scene and may_be_needed():
            try:
                _install(scene, rendered, is_scripted and scene == rendered)
            except Exception:  # the picture is then as it would be without the step
                traceback.print_exc()
                if MARK in scene:
                    last_step.remove(scene)


def take_down() -> None:
    for scene in filter(is_editable, bpy.data.scenes):
        if MARK in scene:
            last_step.remove(scene)
        for layer in scene.view_layers:
            if aovs.FOR_FILM in layer:
                _remove_passes(layer)
    last_step.remove_trees()
