"""One measurement of Emberline, in a process of its own. Prints a line of JSON, in milliseconds and megabytes.

Usage: python cases.py CASE [JSON ARGUMENTS...]
"""

import json
import sys
from typing import Any

from harness import Bench, api, fountain, installed, median, milliseconds, resident_megabytes

# isort: split
import bpy
import gpu
import numpy as np
import pictures
import rigs
from bl_ext.user_default.emberline import state
from bl_ext.user_default.emberline.gpu_draw import sources
from bl_ext.user_default.emberline.render import generated, pool
from bl_ext.user_default.emberline.render.staging import Staging
from library import catalog
from motions import set_moving
from scenes import SCENES, SIZE
from support import STREAM, add_layer, configure, curves_of, empty, key, key_layer, layer_of, make


def playback(live: int) -> dict[str, Any]:
    bench = Bench()
    bench.draw()
    before, layer = resident_megabytes("VmHWM"), layer_of(fountain(live))
    found = {"frame": bench.playback(), "python": bench.python_time(count=7)}
    found["memory"] = resident_megabytes("VmHWM") - before
    found["jump"] = median(bench.frame, (1000, 110, 1001, 111, 1002))
    compiled = sources.compile_count()

    def edit(step: int) -> None:
        layer.speed[1] = 6 + step / 100
        bench.draw()

    found |= {"edit": median(edit, range(1, 6)), "compiled": sources.compile_count() - compiled}
    bench.scene.emberline.preview = "DIRECT"
    return found | {"fastest": bench.playback()}


def sample(name: str, live: int) -> dict[str, Any]:
    bench, scene = Bench(), SCENES[name]
    api.from_text(json.dumps(scene.settings(live)), lambda _: None)
    eye, target = ((x, -z, y) for x, y, z in (scene.eye, scene.target))
    bench.view = pictures.look_at(eye, target), pictures.perspective(scene.fov, SIZE[0] / SIZE[1])
    return {"frame": bench.playback()}


def crowd(motion: str) -> dict[str, Any]:
    """Takes turns with one large emitter. The first pass over the frames includes sampling the motion."""
    bench = Bench()
    crowded, emitters = bench.scene, [fountain(400)]
    emitters += [api.add_emitter(emitters[0].emberline.effect) for _ in range(499)]
    set_moving(emitters, motion)
    lone = bpy.data.scenes.new("One")
    large = fountain(200_000)
    large.users_collection[0].objects.unlink(large)
    lone.collection.objects.link(large)

    times: dict[str, list[float]] = {"one": [], "first": [], "again": []}
    for name in ("first", "again"):
        for frame in range(100, 216):  # two whole rounds of sampling ahead
            for label, bench.scene in (("one", lone), (name, crowded)):
                taken = milliseconds(lambda frame=frame: bench.frame(frame))
                times[label] += [taken] * (frame > 100)
    return {name: float(np.mean(each)) for name, each in times.items()}


def unseen() -> dict[str, Any]:
    bench = Bench()
    nothing, emitter = bench.playback(count=31), fountain(200_000)
    found = {"visible": bench.playback() - nothing}
    for name, owner, setting, value in (
        ("off screen", emitter, "location", (60, 60, 0)),
        ("hidden", emitter, "hide_viewport", True),
        ("finished", layer_of(emitter), "loop", False),
    ):
        emitter.location, emitter.hide_viewport = (0, 0, 0), False
        setattr(owner, setting, value)
        found[name] = bench.playback(200, 31) - nothing
    return found


def no_emitters() -> dict[str, Any]:
    scene = Bench().scene
    for number in range(1000):
        key(empty(), "location", {1: (0, 0, 0), 250: (number, 0, 0)})
    found: dict[str, Any] = {"compiled": sources.compile_count()}
    times: dict[str, list[float]] = {"addon_enable": [], "addon_disable": []}
    for name in ("addon_disable", "addon_enable") * 30:
        getattr(bpy.ops.preferences, name)(module=installed.MODULE)
        times[name].append(median(scene.frame_set, range(1, 30)))
    return found | {name: float(np.median(each)) for name, each in times.items()}


def endurance(live: int) -> dict[str, Any]:
    """In a small view, since a software GPU is slow. An edit comes before every tenth frame."""
    bench = Bench()
    bench.target, layer = gpu.types.GPUOffScreen(160, 90), layer_of(fountain(live))
    bench.playback(count=5)
    before, found = resident_megabytes(), {}
    for frame in range(1, 5001):
        if frame % 10 == 0:
            layer.speed[1] = 6 + frame / 10_000
        bench.frame(110 + frame)
        if frame % 1000 == 0:
            found[f"{frame:,}"] = resident_megabytes() - before
    return found


def key_edit() -> dict[str, Any]:
    bench = Bench()
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=1000, y_subdivisions=1000)
    bpy.context.object.modifiers.new("Wave", "WAVE")
    emitter = make(**STREAM | {"rate": 1000}, life=4, size=0.05, speed=0.3)
    rigs.bone(emitter)
    bench.playback(count=3)
    stepping = milliseconds(lambda: [bench.scene.frame_set(frame) for frame in range(5, 101)])
    bench.draw()

    def edit(step: int) -> None:
        curves_of(emitter.parent)[0].keyframe_points[1].co.y = 5 + step / 10
        bench.draw()

    return {"stepping": stepping, "edit": median(edit, range(1, 8))}


def triggers() -> dict[str, Any]:
    found = {}
    for name, frames in (("one", [9990]), ("thousand", range(0, 10_000, 10))):
        bench = Bench()
        emitter = make(count=2000, life=0.4, speed=(1, 3), direction_mode="OUTWARD", size=0.03)
        for frame in frames:
            api.trigger(emitter, frame)
        bench.frame(9991)
        found[name] = median(bench.frame, [9992, 9995, 9997] * 15)
    for frame in (100, 100_000):
        emitter = make(speed=10, direction=(1, 0, 0))
        api.trigger(emitter, frame - 10)
        places = [api.particles(emitter, frame + step / 100).position[0, 0] for step in range(50)]
        found[f"jitter {frame}"] = float(np.abs(np.diff(places, 2)).max() * 1000)
    return found


def directed(first: int) -> dict[str, Any]:
    """Takes turns with an unkeyed fountain. Its time scale and ten settings never rest, and its count stays close."""
    bench = Bench()
    scenes, layers = {"plain": bench.scene, "keyed": bench.scene.copy()}, {}
    for name, scene in scenes.items():
        emitter = fountain(200_000)
        emitter.users_collection[0].objects.unlink(emitter)
        scene.collection.objects.link(emitter)
        layers[name] = layer_of(emitter)
    swing = {frame: 0.95 + 0.1 * (frame // 20 % 2) for frame in range(1, first + 200, 20)}
    key(emitter, "emberline.time_scale", swing, "BEZIER")
    for name in ("rate", "life", "volume", "speed", "direction_max", "gravity", "size", "intensity", "alpha"):
        value = np.array(getattr(layers["keyed"], name))
        key_layer(layers["keyed"], name, {frame: (value * each).tolist() for frame, each in swing.items()}, "BEZIER")
    colors = np.array([each.color for each in layers["keyed"].colors])
    key_layer(layers["keyed"], "colors", {frame: colors * each for frame, each in swing.items()}, "BEZIER")

    def edit(layer: Any) -> None:
        layer.offset[0] += 0.01
        bench.scene.view_layers[0].update()
        bench.draw()

    times: dict[str, list[float]] = {}
    for frame in range(first, first + 65):
        for name, bench.scene in scenes.items():
            times.setdefault(name, []).append(milliseconds(lambda frame=frame: bench.frame(frame)))
    for _ in range(8):
        for name, bench.scene in scenes.items():
            times.setdefault(f"{name} edit", []).append(milliseconds(lambda name=name: edit(layers[name])))
    return {name: float(np.mean(each[1:])) for name, each in times.items()}


def _keyed_wind(emitters: list[Any]) -> None:
    key_layer(layer_of(emitters[0]), "wind", {1: (0, 0, 0), 400: (3, 0, 0)}, "BEZIER")


def _keyed_gravity(emitters: list[Any]) -> None:
    key_layer(layer_of(emitters[0]), "gravity", {1: (0, 0, -9.81), 400: (0, 0, -7)}, "BEZIER")


def _driven_rate(emitters: list[Any]) -> None:
    layer_of(emitters[0]).driver_add("rate").driver.expression = "6 + sin(frame / 9)"


def _own_controls(emitters: list[Any]) -> None:
    for number, emitter in enumerate(emitters):
        for control in emitter.emberline.controls:
            control.value = 0.7 + 0.6 * number / len(emitters)


_KEYINGS = {"wind": _keyed_wind, "gravity": _keyed_gravity, "driver": _driven_rate, "controls": _own_controls}


def keyed_preset(preset: str, count: int, keyings: list[str]) -> dict[str, Any]:
    """Without the keyings, and then with them."""
    bench, effect = Bench(), api.load_effect(preset)
    emitters = [api.add_emitter(effect, (n % 25 / 4, n // 25 / 4, 0)) for n in range(count)]
    for emitter in emitters:
        emitter.scale = (count**-0.5,) * 3

    def prepared(frame: int) -> None:
        prepare(bench.scene, frame)
        pool.release()

    found = {}
    for name, own in (("plain", []), ("keyed", keyings)):
        for keying in own:
            _KEYINGS[keying](emitters)
        frames = [milliseconds(lambda frame=frame: bench.frame(frame)) for frame in range(100, 165)][1:]
        found[name] = {"Mean frame": float(np.mean(frames)), "Worst frame": max(frames)}
        found[name]["`api.particles`"] = median(lambda frame: api.particles(emitters[0], frame), range(100, 105))
        found[name]["A render's set-up"] = median(prepared, range(100, 103))
    return found


def prepare(scene: Any, frame: int) -> None:
    """Stages the particles and evaluates them, as a render does before it draws."""
    scene.frame_set(frame)
    for render_object in Staging(scene).stage(scene, (frame, frame)).render_objects:
        render_object.hide_viewport = False
    bpy.context.view_layer.update()


def render() -> dict[str, Any]:
    scene = Bench().scene
    layer = layer_of(fountain(200_000))
    found = {"first": milliseconds(lambda: prepare(scene, 1000))}
    trees = {tree.session_uid for tree in bpy.data.node_groups}

    def again(step: int) -> None:
        pool.release()
        layer.speed[1] = 6 + step / 100
        prepare(scene, 1000)

    return found | {
        "again": median(again, range(3)),
        "rebuilt": len({tree.session_uid for tree in bpy.data.node_groups} - trees),
    }


def first_render() -> dict[str, Any]:
    found = {}
    for name in api.library():
        scene = Bench().scene
        generated.free_templates()
        api.add_emitter(name)
        found[name] = milliseconds(lambda scene=scene: Staging(scene).stage(scene, (30, 30)))
    scene = Bench().scene
    api.add_emitter("Campfire")
    scene.render.resolution_percentage, scene.eevee.taa_render_samples = 25, 16
    Staging(scene).stage(scene, (1, 1))
    return {"setup": found, "eevee": milliseconds(bpy.ops.render.render)}


def sheet() -> dict[str, Any]:
    scene = Bench().scene
    emitter = api.add_emitter("Explosion")
    ours = milliseconds(lambda: api.export_sheet(emitter, installed.SCRATCH / "sheet.png", frames=64))
    scene.render.resolution_x = scene.render.resolution_y = 256
    scene.eevee.taa_render_samples = 4  # as many as a sheet takes for each pixel
    scene.camera.location *= 2.5

    def frame(number: int) -> None:
        scene.frame_set(number)
        bpy.ops.render.render()

    frame(10)
    return {"sheet": ours, "eevee": 64 * median(frame, (15, 45, 75))}


def features(live: int) -> dict[str, Any]:
    on = (
        "drag",
        "turbulence",
        "orbit",
        "attraction",
        "ground",
        "rotation",
        "size_curve",
        "color_ramp",
        "color_by_speed",
        "twinkle",
        "soft",
        "camera_fade",
        "trail",
        "rate_curve",
    )
    variants: dict[str, Any] = {"plain": {}} | {name.replace("_", " "): {f"use_{name}": True} for name in on}
    variants["ground"] |= {"ground_height": -2}
    variants["rate curve"] |= {"rate_curve": [(0, 0.5), (1, 1)]}
    variants["size curve"] |= {"size_curve": [(0, 1), (1, 0.9)]}
    variants |= {
        "sphere": {"shape": "SPHERE", "radius": 0.1},
        "mesh shape": {"shape": "MESH"},
        "easing": {"easing": "OUT_SINE"},
        "stretched": {"orientation": "STRETCHED", "stretch": 0.2},
        "texture": {"appearance": "TEXTURE"},
        "flipbook": {"appearance": "TEXTURE", "use_flipbook": True},
        "lit quads": {"orientation": "MESH", "shading": "LIT"},
        "sorted": {"blend": "NORMAL"},
        "sub-emitter": {},
    }
    found = {}
    for name, settings in variants.items():
        bench = Bench()
        puff = layer_of(smoke := api.add_emitter("Falling Leaves")).texture
        bpy.data.objects.remove(smoke)
        bpy.ops.mesh.primitive_monkey_add(size=0.2)
        emitter = fountain(live)
        configure(layer_of(emitter), texture=puff, shape_object=bpy.context.object, **settings)
        if name == "sub-emitter":  # as many again, on their parents' deaths
            add_layer(
                emitter, parent=configure(layer_of(emitter), life=1), life=1, size=0.02, appearance="DISC", speed=1
            )
        found[name] = bench.playback(count=5)
    return found


def sorting() -> dict[str, Any]:
    bench = Bench()
    emitter = api.add_emitter("Smoke")
    layer_of(emitter, 1).mute = True
    layer = configure(layer_of(emitter), rate=100_000 / 3.9, size=(0.04, 0.08), radius=1)
    ordered = bench.playback(count=5)
    layer.sort = False
    return {"sorted": ordered, "unsorted": bench.playback(count=5)}


def cold_presets() -> dict[str, Any]:
    """To the frame that has the most layers in it, and the same frame once compiled."""
    found = {}
    for name in api.library():
        bench = Bench()
        state.reset(state.Until.DISABLE)
        frame = catalog.SHOTS[name].frame
        cold = milliseconds(lambda name=name, bench=bench, frame=frame: (api.add_emitter(name), bench.frame(frame)))
        found[name] = (cold, median(bench.frame, [frame] * 3), bench.python_time(frame, 1))
    return found


def interfaces() -> dict[str, Any]:
    Bench()
    found = {}
    for live in (1000, 1_000_000):
        emitter = fountain(live)
        found[f"`api.particles`, {live:,}"] = median(
            lambda frame, emitter=emitter: api.particles(emitter, frame), range(100, 105)
        )
    emitter, path = api.add_emitter("Explosion"), installed.SCRATCH / "a.json"
    for format in ("QUARKS", "WAWA", "EMBERLINE"):
        found[f"Export Explosion as {format}"] = median(
            lambda _, format=format: api.export_preset(emitter, path, format), range(3)
        )
    found["Import Explosion"] = median(lambda _: api.import_preset(path), range(3))
    return found | {
        "gpu": f"{gpu.platform.renderer_get()}, {gpu.platform.backend_type_get()}, Blender {bpy.app.version_string}"
    }


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*map(json.loads, sys.argv[2:]))), flush=True)
