"""Work that the viewport leaves out or puts off, and that it still shows what is so."""

import sys
from collections import Counter
from contextlib import contextmanager
from itertools import pairwise

import bpy
import ui
from bl_ext.user_default.emberline import api
from bl_ext.user_default.emberline.gpu_draw import sources


@contextmanager
def counting():
    """The calls to each of Blender's functions."""
    calls = Counter()
    sys.setprofile(lambda _, event, function: event == "c_call" and calls.update([function.__name__]))
    try:
        yield calls
    finally:
        sys.setprofile(None)


def red_square():
    emitter = api.add_emitter()
    layer = emitter.emberline.effect.emberline.layers[0]
    settings = {"emission": "BURST", "count": 1, "loop": False, "life": (99, 99), "speed": (0, 0), "size": (1, 1)}
    for name, value in (settings | {"appearance": "SQUARE", "use_alpha_fade": False, "blend": "NORMAL"}).items():
        setattr(layer, name, value)
    layer.colors[0].color, layer.use_size_fade, layer.gravity = (1, 0, 0), False, (0, 0, 0)
    bpy.context.scene.frame_set(2)
    yield from ui.look((0, -8, 0))
    assert shows()
    return layer


def shows():
    return ui.is_red(ui.color_at((0.2, 0, 0.2)))


def play(frames):
    with ui.in_viewport():
        if not bpy.context.screen.is_animation_playing:
            bpy.ops.screen.animation_play()
    until = ui.redraws[0] + frames
    yield from ui.wait_for(lambda: ui.redraws[0] >= until, "It does not play")


def stop():
    with ui.in_viewport():
        bpy.ops.screen.animation_cancel(restore_frame=False)
    yield from ui.settle()


def depth_is_read_only_after_a_change():
    layer, scene = (yield from red_square()), bpy.context.scene
    bpy.ops.mesh.primitive_cube_add(location=(5, -2, 0))
    wall = bpy.context.object
    yield from play(2)
    with counting() as calls:
        yield from play(6)
    assert calls["draw_instanced"] >= 6 and calls["read_depth"] == 0, calls["read_depth"]
    yield from stop()
    with counting() as calls:
        layer.intensity = 1.1
        yield from ui.settle()
    assert calls["draw_instanced"] and calls["read_depth"] == 0, calls["read_depth"]

    wall.location.x = 0
    yield from ui.settle()
    assert not shows()
    ui.space().show_object_viewport_mesh = False
    yield from ui.settle()
    assert shows()
    ui.space().show_object_viewport_mesh = True
    yield from ui.look((0, 8, 0))
    assert shows()
    yield from ui.look((0, -8, 0))

    def shown_on(*frames):
        for frame in frames:
            scene.frame_set(frame)
            yield from ui.settle()
        return shows()

    for path, values in (("hide_viewport", (False, True)), ("location", ((0, -2, 0), (5, -2, 0)))):
        for frame, value in zip((10, 11), values, strict=True):
            setattr(wall, path, value)
            wall.keyframe_insert(path, frame=frame)
        assert not (yield from shown_on(10))
        assert (yield from shown_on(11))
        assert not (yield from shown_on(10))
        wall.animation_data_clear()
    bpy.app.handlers.frame_change_post.append(lambda *_: setattr(wall.location, "x", 5 * (scene.frame_current > 20)))
    assert not (yield from shown_on(19, 20))
    assert (yield from shown_on(21))


def changes_show_in_playback():
    """Blender reports neither of them."""
    layer = yield from red_square()
    layer.use_size_curve = True
    points = layer.id_data.nodes[f"{layer.key}.size_curve"].mapping.curves[0].points
    for height, is_shown in ((1, True), (0.01, False)):
        yield from play(2)
        for point in points:
            point.location.y = height
        yield from play(26)
        assert shows() == is_shown
    layer.use_size_curve = False
    yield from play(2)
    bpy.app.handlers.frame_change_pre.append(lambda *_: setattr(layer, "alpha", 0))
    yield from play(3)
    assert not shows()


def one_layer_compiles_in_each_redraw():
    counts = [sources.compile_count()]
    yield from red_square()
    bpy.types.SpaceView3D.draw_handler_add(lambda: counts.append(sources.compile_count()), (), "WINDOW", "POST_PIXEL")

    def compiled():
        counts[:] = [sources.compile_count()]
        yield from ui.settle()
        return [after - before for before, after in pairwise(counts) if after > before]

    effect = api.add_emitter(location=(2, 0, 0)).emberline.effect
    layers = ("use_turbulence", "use_orbit", "use_twinkle")
    for switch in layers:
        setattr(api.add_layer(effect), switch, True)
    steps = yield from compiled()
    assert len(steps) >= 4 and max(steps[1:]) == 1, steps
    effect.emberline.layers[1].use_rotation = True
    assert (yield from compiled()) == [1]
