"""The effects that Emberline and wawa-vfx both draw, and where they are seen from, in three.js's axes."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SHARED = Path(__file__).resolve().parent.parent.parent / "shared"
BENCH = SHARED / "bench"
SIZE = (1280, 720)


@dataclass(frozen=True)
class Scene:
    path: str
    size_factor: float = 1  # the samples were made for a few thousand particles
    eye: tuple[float, ...] = (7.359, 4.958, 6.926)  # Blender's default camera
    target: tuple[float, ...] = (0, 0.05, 0.05)
    fov: float = 22.9

    def settings(self, live: int) -> Any:
        """With a steady flow that keeps this many alive."""
        document = json.loads((SHARED / self.path).read_text())
        (emitter,), (pool,) = ([each["settings"] for each in document[key]] for key in ("emitters", "particles"))
        lives = emitter.get("particlesLifetime", (0.1, 1))
        emitter |= {"nbParticles": live, "duration": sum(lives) / 2, "loop": True, "spawnMode": "time"}
        emitter["size"] = [size * self.size_factor for size in emitter["size"]]
        pool["nbParticles"] = round(live * 1.1 * max(lives) / emitter["duration"])
        return document


SCENES = {
    "Fountain": Scene("bench/fountain.json"),
    "Fountain, from inside": Scene("bench/fountain.json", eye=(0.5, 0, 2), target=(0, -0.5, 0), fov=70),
    "Basic: squares": Scene("wawa/samples/wawa-basic.json", 0.2),
    "Reverse: discs": Scene("wawa/samples/wawa-reverse.json", 0.2),
    "Sparks: stretched discs": Scene("wawa/samples/robot-sparks.json"),
    "Snow: discs": Scene("wawa/samples/klaus-snow.json", 0.2, (0, 10, 90), (0, 10, 0), 40),
}
