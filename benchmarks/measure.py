"""Runs one measurement, of Emberline or of a peer, in a process of its own."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tools"))

import browser
import scenes

FIRST_RELEASE = "896f1e2"


def _measured(
    *arguments: object, cold: bool = False, program: object = sys.executable, folder: str | None = None
) -> Any:
    environment = os.environ | {"MESA_SHADER_CACHE_DISABLE": str(cold).lower(), "LIMIT": "1800"}
    command = list(map(str, (program, *arguments)))
    result = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=folder)
    lines = [line for line in result.stdout.splitlines() if line.startswith("{")]
    if not lines:
        raise RuntimeError(result.stdout + result.stderr)
    print(*arguments[1:], lines[-1], file=sys.stderr, flush=True)
    return json.loads(lines[-1])


def ours(case: str, *arguments: object, cold: bool = False) -> Any:
    return _measured(HERE / "cases.py", case, *map(json.dumps, arguments), cold=cold)


@contextmanager
def first_release(commit: str = FIRST_RELEASE) -> Iterator[Path]:
    """A checkout of it, or of another commit."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", commit], cwd=HERE.parent, capture_output=True, check=True)
        subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
        yield Path(folder)


def saves(checkout: Path, case: str) -> Any:
    return _measured(HERE / "saves.py", checkout, case)


def pixel_costs(checkout: Path, *case: str) -> Any:
    return _measured(HERE / "pixels.py", checkout, *case)


def cycles(checkout: Path) -> Any:
    return _measured(HERE / "renders.py", checkout)


def crowds(checkout: Path, case: object) -> Any:
    return _measured(HERE / "crowds.py", checkout, case)


def in_window(checkout: Path, script: str, *beside: Path, options: Sequence[object] = (), cold: bool = False) -> Any:
    subprocess.run([sys.executable, checkout / "tools" / "installed.py"], capture_output=True, check=True)
    with tempfile.TemporaryDirectory() as folder:  # that Blender sees only its working folder
        for path in (checkout / "build" / "emberline.zip", HERE / script, *beside):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, Path(folder, path.name))
        launcher = HERE.parent / "tools" / "debian-window"
        start = "env", f"MESA_SHADER_CACHE_DISABLE={str(cold).lower()}", "blender", "--factory-startup", "-noaudio"
        return _measured(*start, "--offline-mode", *options, "-P", script, program=launcher, folder=folder)


def window_playback(checkout: Path) -> Any:
    return in_window(checkout, "window_playback.py")


def presets_in_window(checkout: Path, presets: Path) -> Any:
    return in_window(
        checkout, "window_presets.py", HERE / "timing.py", presets, options=("-p", 0, 0, 320, 240), cold=True
    )


def players(case: str, *arguments: object) -> Any:
    return _measured(HERE / "players.py", case, *map(json.dumps, arguments))


def by_feature(emitters: int) -> Any:
    return _measured(HERE / "features.py", emitters)


def from_skin(kind: str) -> Any:
    return _measured(HERE / "sources.py", kind)


def contact(kind: str, live: int, subdivisions: int) -> Any:
    return _measured(HERE / "contact.py", kind, live, subdivisions)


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
