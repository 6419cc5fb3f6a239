"""Runs one measurement, of Emberline or of a peer, in a process of its own."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tools"))

import browser
import scenes


def _measured(*arguments: object, cold: bool = False) -> Any:
    environment = os.environ | {"MESA_SHADER_CACHE_DISABLE": str(cold).lower()}
    result = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, env=environment)
    lines = [line for line in result.stdout.splitlines() if line.startswith("{")]
    if not lines:
        raise RuntimeError(result.stdout + result.stderr)
    print(*arguments[1:], lines[-1], file=sys.stderr, flush=True)
    return json.loads(lines[-1])


def ours(case: str, *arguments: object, cold: bool = False) -> Any:
    return _measured(HERE / "cases.py", case, *map(json.dumps, arguments), cold=cold)


def peer(kind: str, live: int) -> Any:
    return _measured(scenes.BENCH / "peers.py", kind, live)


def peer_to_frame_1000() -> float:
    script = f"exec(open({str(scenes.BENCH / 'peers.py')!r}).read().replace('range(1, 101)', 'range(1, 1001)'))"
    return _measured("-c", script, "nodes-instances", 200_000)["reach_frame_100_ms"]


def chromium(name: str, live: int) -> dict[str, float]:
    scene = scenes.SCENES[name]
    view = {
        "eye": scene.eye,
        "target": scene.target,
        "fov": scene.fov,
        "width": scenes.SIZE[0],
        "height": scenes.SIZE[1],
    }
    _, times = browser.wawa_in_chromium(scene.settings(live), seconds=100 / 24, timedFrames=5, **view)
    return {"frame": float(statistics.median(times))}


def in_turns(rounds: int, runs: Mapping[str, Callable[[], Any]]) -> dict[str, Any]:
    """The median of each figure. Taking turns spreads the machine's slow spells over all of them."""
    found = [{name: run() for name, run in runs.items()} for _ in range(rounds)]
    return {
        name: {
            figure: statistics.median(each[name][figure] for each in found)
            for figure, value in found[0][name].items()
            if not isinstance(value, str)
        }
        for name in runs
    }
