"""Hail on a head and a floor, as in the peers' contact.py. Prints a line of JSON, in milliseconds.

Usage: python contact.py KIND LIVE_PARTICLES SUBDIVISIONS, where KIND is ours, legacy, nodes, empty or set.
The peers are built by their own script, and drawn as quads in Solid shading.
"""

import json
import os
import sys
from typing import Any

from harness import Bench, api, median, milliseconds

# isort: split
import bpy
from bl_ext.user_default.emberline import state
from bl_ext.user_default.emberline.core.environment import trees
from bl_ext.user_default.emberline.render.staging import Staging
from scenery import box
from scenes import BENCH
from support import STREAM, layer_of, make

KIND, LIVE, LEVELS = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
FAR, WIDTH = 240, 0.02

bench = Bench()
peers: dict[str, Any] = {}
sys.argv[1] = "legacy" if KIND == "legacy" else "nodes"
script = (BENCH / "contact.py").read_text().partition("\nscene = bpy.context.scene")[0]
exec(script.replace(".levels = 3", f".levels = {LEVELS}"), peers)
bench.scene.frame_end = FAR + 12
collider = peers["collider"] = peers["scenery"]()


def with_quads(emitter: Any) -> None:
    quad = bench.facing_quad(WIDTH)
    if KIND == "legacy":
        settings = emitter.particle_systems[0].settings
        settings.render_type, settings.instance_object, settings.particle_size = "OBJECT", quad, 1
        emitter.show_instancer_for_viewport = False
        return
    tree = emitter.modifiers[0].node_group
    output = next(each for each in tree.nodes if each.type == "GROUP_OUTPUT").inputs[0]
    info, instances = (tree.nodes.new(f"GeometryNode{each}") for each in ("ObjectInfo", "InstanceOnPoints"))
    info.inputs[0].default_value = quad
    tree.links.new(output.links[0].from_socket, instances.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], instances.inputs["Instance"])
    tree.links.new(instances.outputs[0], output)


def peer() -> dict[str, float]:
    """The collider itself is not drawn, here or for us. Quads are added once it has reached the frame."""
    bpy.ops.mesh.primitive_plane_add(size=4, location=(0, 0, 5))
    peers[KIND](emitter := bpy.context.object)
    collider.hide_set(True)
    reach = milliseconds(lambda: [bench.scene.frame_set(frame) for frame in range(1, FAR + 1)])
    with_quads(emitter)
    for frame in range(1, 50):
        bench.scene.frame_set(frame)
    bench.viewport()
    frame = median(lambda each: (bench.scene.frame_set(each), bench.viewport()), range(50, 55))
    return {"reach": reach, "frame": frame}


def empty() -> dict[str, float]:
    collider.hide_set(True)
    bench.viewport()
    return {"frame": median(lambda _: bench.viewport(), range(5))}


def hail() -> Any:
    emitter = make((0, 0, 5), **STREAM | {"rate": LIVE / 2}, life=2, volume=(4, 4, 0), size=WIDTH, use_collision=True)
    layer = layer_of(emitter)
    layer.gravity, layer.restitution, layer.friction = (0, 0, -9.81), (peers["BOUNCE"],) * 2, 1 - peers["BOUNCE"]
    return emitter


def ours() -> dict[str, float]:
    """Its first frame also reads the collider and builds its tree. Shaders are compiled before that."""
    emitter, stand_in = hail(), box()
    bench.frame(2)
    bpy.data.objects.remove(stand_in)
    collider.modifiers.new("Collision", "COLLISION")
    bpy.context.view_layer.update()
    found = {"first": milliseconds(lambda: bench.frame(FAR)), "frame": bench.playback(FAR + 1)}
    found["python"] = bench.python_time(FAR + 20, 7)
    found["reach"] = median(bench.frame, (1000, FAR, 1000, FAR, 1000))
    found["late"] = median(bench.frame, (20_000, 19_000, 20_000, 19_000, 20_000))

    def edit(step: int) -> None:
        layer_of(emitter).restitution[1] = 0.4 + step / 1000
        bench.draw()

    def drag(step: int) -> None:
        collider.location.x = step / 100
        bench.draw()

    bench.frame(FAR)
    found |= {"edit": median(edit, range(1, 6)), "drag": median(drag, range(1, 6))}
    found["api"] = milliseconds(lambda: api.particles(emitter, FAR))
    made = []
    found["set-up"] = milliseconds(
        lambda: made.extend(Staging(bench.scene).stage(bench.scene, (1, 250)).render_objects)
    )
    made[0].hide_viewport = False
    bench.scene.frame_set(FAR)
    return found | {"nodes": milliseconds(lambda: bench.scene.frame_set(FAR + 1))}


def large_set() -> dict[str, float]:
    """One of 300 crates is dragged beside the head."""
    collider.modifiers.new("Collision", "COLLISION")
    crates = [box(0.2 + each / 3000, location=(each % 20 / 2 - 5, each // 20 / 2 - 4, 0.1)) for each in range(300)]
    hail()
    bench.frame(FAR)
    state.reset(state.Until.LOAD)
    first, built, build = milliseconds(bench.draw), [], trees.Tree.of
    trees.Tree.of = lambda *given: built.append(1) or build(*given)

    def drag(step: int) -> None:
        crates[170].location.z = step / 10
        bench.draw()

    found = {"first": first, "drag": median(drag, range(1, 8)), "built": len(built)}
    return found | {"reach": median(bench.frame, (900, 1000, 900))}


print(json.dumps({"ours": ours, "empty": empty, "set": large_set}.get(KIND, peer)()), flush=True)
os._exit(0)
