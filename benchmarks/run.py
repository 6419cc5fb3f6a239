"""Measures Emberline beside its peers in one run, and prints the tables of docs/performance.md.

Usage: python tools/environments.py 5.2 benchmarks/run.py [targets] [costs]
It needs the peers' scripts in ../shared/bench, and Linux for the memory figures.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tools"))

import browser

BENCH = HERE.parent.parent / "shared" / "bench"
SIZES = (10_000, 200_000, 1_000_000)
PEERS = {
    "legacy-quads": "Legacy particles",
    "nodes-instances": "Simulation nodes, instances",
    "nodes-mesh": "Simulation nodes, one mesh",
}


def measured(*arguments: object, cold: bool = False) -> Any:
    environment = os.environ | {"MESA_SHADER_CACHE_DISABLE": str(cold).lower()}
    result = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, env=environment)
    lines = [line for line in result.stdout.splitlines() if line.startswith("{")]
    if not lines:
        raise RuntimeError(result.stdout + result.stderr)
    print(*arguments[1:], lines[-1], file=sys.stderr, flush=True)
    return json.loads(lines[-1])


def ours(*arguments: object, cold: bool = False) -> Any:
    return measured(HERE / "cases.py", *arguments, cold=cold)


def peer(kind: str, live: int) -> Any:
    return measured(BENCH / "peers.py", kind, live)


def peer_to_frame_1000() -> float:
    script = f"exec(open({str(BENCH / 'peers.py')!r}).read().replace('range(1, 101)', 'range(1, 1001)'))"
    return measured("-c", script, "nodes-instances", 200_000)["reach_frame_100_ms"]


def chromium(live: int) -> float:
    """From Blender's default camera."""
    effect = json.loads((BENCH / "fountain.json").read_text())
    effect["emitters"][0]["settings"]["nbParticles"], effect["particles"][0]["settings"]["nbParticles"] = (
        live,
        round(live * 1.1),
    )
    view = {"eye": (7.359, 4.958, 6.926), "target": (0, 0.05, 0.05), "fov": 22.9, "width": 1280, "height": 720}
    return sorted(browser.wawa_in_chromium(effect, seconds=2.5, timedFrames=5, **view)[1])[2]


def table(*rows: Any) -> None:
    def cell(value: Any) -> str:
        return f"{value:,.{0 if abs(value) >= 20 else 1}f}" if isinstance(value, float) else str(value)

    head, *body = ("| " + " | ".join(map(cell, row)) + " |" for row in rows)
    print(head, "|---" * len(rows[0]) + "|", *body, "", sep="\n", flush=True)


def fountain_table() -> tuple[Any, Any, Any, Any]:
    blank = peer("empty", 1)
    frames: dict[str, list[float]] = {}
    mine, others = [], []
    for live in SIZES:
        others.append({kind: peer(kind, live) for kind in (*PEERS, "floor")})
        mine.append(ours("playback", live))
        found = {"Emberline": mine[-1]["frame"], "Emberline, Preview: Fastest": mine[-1]["fastest"]}
        for kind, each in others[-1].items():
            found[PEERS.get(kind, "Bare shader")] = (
                each["evaluate_ms"] + each["draw_ms"] - blank["draw_ms"] * (kind in PEERS)
            )
        for name, value in (found | {"wawa-vfx in Chromium": float(chromium(live))}).items():
            frames.setdefault(name, []).append(value)
    rivals = [
        min(frames[name][index] for name in (*PEERS.values(), "wawa-vfx in Chromium")) for index in range(len(SIZES))
    ]
    speeds = [f"{rival / each['frame']:.2f}" for rival, each in zip(rivals, mine, strict=True)]
    table(
        ("Frame, ms", *(f"{live:,}" for live in SIZES)),
        *((name, *values) for name, values in frames.items()),
        ("Fastest peer / Emberline", *speeds),
    )
    return mine, others, rivals, blank


def targets() -> None:
    mine, others, rivals, blank = fountain_table()
    _, middle, large = mine
    small, many, unseen, idle, memory = (
        ours("playback", 1000),
        ours("crowd"),
        ours("unseen"),
        ours("no_emitters"),
        ours("endurance"),
    )
    edit, shots, render, first, sheet, order = (
        ours("key_edit"),
        ours("triggers"),
        ours("render"),
        ours("first_render", cold=True),
        ours("sheet"),
        ours("sorting"),
    )
    simulated, setups = peer_to_frame_1000(), first["setup"]
    worst, leanest = max(setups, key=setups.get), min(others[2][kind]["peak_mb"] for kind in PEERS) - blank["peak_mb"]

    def ratio(a: float, b: float, unit: str = "ms") -> str:
        return f"**{a / b:.3g}** ({a:,.1f} / {b:,.1f} {unit})"

    table(
        ("Measure", "Target", "Result"),
        ("Fastest peer / Emberline, 200,000", "3 or more", ratio(rivals[1], middle["frame"])),
        ("The same, with Preview: Fastest", "", ratio(rivals[1], middle["fastest"])),
        ("Emberline / bare shader, 200,000", "1.25 or less", ratio(middle["frame"], others[1]["floor"]["draw_ms"])),
        ("Jump to frame 1,000 / ordinary frame", "1.5 or less", ratio(middle["jump"], middle["frame"])),
        ("Slider edit there / ordinary frame", "1.5 or less", ratio(middle["edit"], middle["frame"])),
        ("Shaders compiled by slider edits", "0", middle["compiled"]),
        ("Python's time, 1,000,000 / 1,000", "1", ratio(large["python"], small["python"])),
        *(
            (
                f"Evaluation of {PEERS[kind].lower()} / Python's time, 1,000,000",
                "30 or more",
                ratio(others[2][kind]["evaluate_ms"], large["python"]),
            )
            for kind in ("nodes-mesh", "nodes-instances")
        ),
        (
            "The same, with Preview: Fastest",
            "",
            ratio(others[2]["nodes-instances"]["evaluate_ms"], large["python_fastest"]),
        ),
        *(
            (
                f"500 {how} emitters of 400 / one of 200,000",
                "1.5 or less",
                ratio(many[f"{how}_median"], many["one"]) + f"; mean with sampling {many[how]:,.0f} ms",
            )
            for how in ("drifting", "circling")
        ),
        *(
            (f"An effect that is {how} / visible", "0.05 or less", ratio(max(unseen[how], 0), unseen["visible"]))
            for how in ("off screen", "hidden", "finished")
        ),
        ("Added memory, leanest peer / Emberline, 1,000,000", "20 or more", ratio(leanest, large["memory"], "MB")),
        ("Memory gained over 5,000 frames and 500 edits, 1,000", "Flat", f"{memory['1000']:.1f} MB"),
        ("Memory gained over 30 frames and 10 edits, 1,000,000", "Flat", f"{memory['1000000']:.1f} MB"),
        ("Frame change with no emitters, enabled / disabled", "1", ratio(idle["addon_enable"], idle["addon_disable"])),
        ("Shaders compiled by enabling", "0", idle["compiled"]),
        (
            "Stepping a heavy scene / a key edit reaching the screen",
            "50 or more",
            ratio(edit["stepping"], edit["edit"]),
        ),
        ("1,000 triggers / one", "1.2 or less", ratio(shots["thousand"], shots["one"])),
        (
            "Unevenness of motion at frames 100 and 100,000",
            "Equal",
            f"{shots['jitter 100']:.4f} and {shots['jitter 100000']:.4f} mm",
        ),
        ("Simulation nodes / Emberline, to frame 1,000 for a render", "20 or more", ratio(simulated, render["again"])),
        ("The same, building the nodes too", "", ratio(simulated, render["first"])),
        ("Node trees rebuilt by a value edit", "0", render["rebuilt"]),
        ("First render set-up / first EEVEE frame, Campfire", "0.1 or less", ratio(setups["Campfire"], first["eevee"])),
        (
            f"The slowest preset's set-up ({worst}) / that same frame",
            "0.1 or less",
            ratio(setups[worst], first["eevee"]),
        ),
        ("Sorted / unsorted smoke, 100,000", "1.5 or less", ratio(order["sorted"], order["unsorted"])),
        ("EEVEE / sprite sheet, 64 frames", "10 or more", ratio(sheet["eevee"], sheet["sheet"])),
    )


def costs() -> None:
    few, lots = ours("features", 1000), ours("features", 200_000)
    table(
        ("Feature", "1,000", "200,000"),
        *((name.capitalize(), *(f"{each[name] / each['plain']:.2f}" for each in (few, lots))) for name in few),
    )
    cold = ours("cold_presets", cold=True)
    table(
        ("Preset, ms", "First picture", "Frame", "Python"),
        *((name, *times) for name, times in cold.items()),
    )
    calls = ours("interfaces")
    hardware = calls.pop("gpu")
    table(("Call", "ms"), *calls.items())
    print(f"{hardware}, {os.cpu_count()} cores")


if __name__ == "__main__":
    for section in sys.argv[1:] or ("targets", "costs"):
        {"targets": targets, "costs": costs}[section]()
