"""Compiles each shader that `record_passes.py` saved, and runs the law's passes. It needs only numpy and moderngl.

Usage: python on_card.py FILE
"""

import lzma
import pickle
import sys
import time
from typing import Any

import moderngl
import numpy as np

SAMPLERS = {"FLOAT_2D": "sampler2D", "FLOAT_3D": "sampler3D", "DEPTH_2D": "sampler2D"}

context = moderngl.create_context(standalone=True, backend="egl", require=430)
print(context.info["GL_RENDERER"], context.info["GL_VERSION"])
with lzma.open(sys.argv[1]) as file:
    shaders, arrays, cases = pickle.load(file)


def compiled(calls: dict[str, list[Any]]) -> Any:
    """With the declarations that Blender writes from a create-info."""

    def lines(name: str, write: Any) -> str:
        return "".join(f"{write(*each)}\n" for each in calls.get(name, ()))

    def passed(way: str) -> str:
        own = ((kind, *it) for (each,) in calls.get("vertex_out", ()) for kind in each for it in each[kind])
        return "".join(f"{kind.replace('_', '')} {way} {holds.lower()} {name};\n" for kind, holds, name in own)

    head = "#version 430\n" + lines("define", "#define {} {}".format) + lines("typedef_source", str)
    head += lines("push_constant", lambda kind, name: f"uniform {kind.lower()} {name};")
    head += lines("sampler", lambda _, kind, name: f"uniform {SAMPLERS[kind]} {name};")
    head += lines(
        "image", lambda slot, held, _, name: f"layout(binding={slot}, {held.lower()}) uniform image2D {name};"
    )
    head += lines("uniform_buf", "layout(binding={0}, std140) uniform _{2} {{ {1} {2}; }};".format)
    if "compute_source" in calls:
        return context.compute_shader(head + "layout(local_size_x=64) in;\n" + lines("compute_source", str))
    attributes = lines("vertex_in", lambda _, kind, name: f"in {kind.lower()} {name};")
    targets = lines("fragment_out", lambda _, kind, name: f"out {kind.lower()} {name};")
    return context.program(
        head + attributes + passed("out") + lines("vertex_source", str),
        head + passed("in") + targets + lines("fragment_source", str),
    )


programs, seconds, made = {}, [], {}
for key, calls in shaders.items():
    began = time.perf_counter()
    programs[key] = compiled(calls)
    seconds.append(time.perf_counter() - began)
print(f"{len(programs)} shaders compiled, in a median of {np.median(seconds):.2f} s and at most {max(seconds):.2f} s")


def run(passes: list[dict[str, Any]]) -> float:
    """Returns the milliseconds."""
    context.finish()
    began = time.perf_counter()
    for each in passes:
        for key, size in each["sizes"].items():
            made[key] = made.get(key) or context.texture(
                size, 4, arrays[key].tobytes() if key in arrays else None, dtype="f4"
            )
        made[each["values"]] = made.get(each["values"]) or context.buffer(arrays[each["values"]].tobytes())
        made[each["values"]].bind_to_uniform_block(0)
        made[each["target"]].bind_to_image(0, read=False)
        program, units = programs[each["shader"]], {name: unit for unit, name in enumerate(each["samplers"])}
        for name, key in each["samplers"].items():
            made[key].use(units[name])
        for name, value in (units | each["numbers"] | {"span_count": each["span_count"]}).items():
            if program.get(name, None):
                program[name] = value
        count = each["numbers"]["count"]
        program.run(-(-min(count, 1024) // 64), -(-count // 1024))
        context.memory_barrier()
    context.finish()
    return 1000 * (time.perf_counter() - began)


print("| Case | Within 1 mm of the recording | A jump, ms | The next frame, ms |\n|---|---|---|---|")
for name, case in cases.items():
    run(case["jump"])
    target = made[case["jump"][-1]["target"]]
    found = np.frombuffer(target.read(), np.float32).reshape(target.height, -1, 4)[:, :1024, :3].reshape(-1, 3)
    agree = (np.linalg.norm(found[: len(case["positions"])] - case["positions"], axis=1) < 1e-3).mean()
    jump, frame = np.median([(run(case["jump"]), run(case["next"])) for _ in range(9)], axis=0)
    print(f"| {name} | {agree:.2%} | {jump:.2f} | {frame:.2f} |")
