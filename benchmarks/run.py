"""Measures Emberline beside its peers in one run, and prints the tables of docs/performance.md.

Usage: python tools/environments.py 5.2 benchmarks/run.py [--runs 3] [SECTION ...]
It needs the peers' scripts and the wawa-vfx samples in ../shared, and Linux for the memory figures.
"""

import argparse
import os
import statistics
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

import whole_shots
from measure import (
    HERE,
    by_feature,
    chromium,
    contact,
    cycles,
    first_release,
    from_skin,
    in_turns,
    ours,
    peer,
    peer_to_frame_1000,
    pixel_costs,
    players,
    presets_in_window,
    saves,
    window_playback,
)
from scenes import SCENES
from tables import report, table

BEFORE_PIXEL_TOOLS = "6ab7204"
WAWA = "wawa-vfx in Chromium"
SIZES = (10_000, 200_000, 1_000_000)
PEERS = {
    "legacy-quads": "Legacy particles",
    "nodes-instances": "Simulation nodes, instances",
    "nodes-mesh": "Simulation nodes, one mesh",
}


def fountain_table() -> tuple[list[Any], list[float]]:
    """For each size: every system's figures, and the fastest peer's frame."""
    results, times = [], {}
    for live in SIZES:
        runs = {"ours": partial(ours, "playback", live), "wawa": partial(chromium, "Fountain", live)}
        runs |= {kind: partial(peer, kind, live) for kind in (*PEERS, "floor")} | {"empty": partial(peer, "empty", 1)}
        results.append(each := in_turns(3 if live < 1_000_000 else 1, runs))
        found = {"Emberline": each["ours"]["frame"], "Emberline, Preview: Fastest": each["ours"]["fastest"]}
        for kind, name in PEERS.items():
            found[name] = each[kind]["evaluate_ms"] + each[kind]["draw_ms"] - each["empty"]["draw_ms"]
        for name, value in (found | {WAWA: each["wawa"]["frame"], "Bare shader": each["floor"]["draw_ms"]}).items():
            times.setdefault(name, []).append(value)
    rivals = list(map(min, *(times[name] for name in (*PEERS.values(), WAWA))))
    table(
        ("Frame, ms", *(f"{live:,}" for live in SIZES)),
        *((name, *values) for name, values in times.items()),
        ("Fastest peer / Emberline", *(f"**{a / b:.2f}**" for a, b in zip(rivals, times["Emberline"], strict=True))),
    )
    return results, rivals


def targets() -> None:
    others, rivals = fountain_table()
    _, middle, large = (each["ours"] for each in others)
    small, unseen, idle = ours("playback", 1000), ours("unseen"), ours("no_emitters")
    crowds = {how: ours("crowd", how) for how in ("drifting", "circling", "constrained")}
    edit, keyed, render, first, sheet, order = (
        ours("key_edit"),
        ours("triggers"),
        ours("render"),
        ours("first_render", cold=True),
        ours("sheet"),
        ours("sorting"),
    )
    simulated, setups = peer_to_frame_1000(), first["setup"]
    worst, leanest = (
        max(setups, key=setups.get),
        min(others[2][kind]["peak_mb"] for kind in PEERS) - others[2]["empty"]["peak_mb"],
    )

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
        *(
            (f"500 {how} emitters of 400 / one of 200,000, {when}", "1.5 or less", ratio(each[key], each["one"]))
            for how, each in crowds.items()
            for key, when in (("first", "first play"), ("again", "played again"))
        ),
        *(
            (f"An effect that is {how} / visible", "0.05 or less", ratio(max(unseen[how], 0), unseen["visible"]))
            for how in ("off screen", "hidden", "finished")
        ),
        ("Added memory, leanest peer / Emberline, 1,000,000", "20 or more", ratio(leanest, large["memory"], "MB")),
        ("Frame change with no emitters, enabled / disabled", "1", ratio(idle["addon_enable"], idle["addon_disable"])),
        ("Shaders compiled by enabling", "0", idle["compiled"]),
        (
            "Stepping a heavy scene / a key edit reaching the screen",
            "50 or more",
            ratio(edit["stepping"], edit["edit"]),
        ),
        ("1,000 triggers / one", "1.2 or less", ratio(keyed["thousand"], keyed["one"])),
        (
            "Unevenness of motion at frames 100 and 100,000",
            "Equal",
            f"{keyed['jitter 100']:.4f} and {keyed['jitter 100000']:.4f} mm",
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


def effects() -> None:
    def cell(name: str, live: int) -> str:
        runs = {"wawa": partial(chromium, name, live), "ours": partial(ours, "sample", name, live)}
        theirs, mine = (each["frame"] for each in in_turns(3 if live < 1_000_000 else 1, runs).values())
        return f"**{theirs / mine:.2f}** ({theirs:,.0f} / {mine:,.0f})"

    table(
        ("wawa-vfx / Emberline, ms", *(f"{live:,}" for live in SIZES)),
        *((name, *(cell(name, live) for live in SIZES)) for name in list(SCENES)[1:]),
    )


def memory() -> None:
    gained = ours("endurance", 1_000_000)
    table(("Frames", *gained), ("Memory gained, MB", *gained.values()))


def costs() -> None:
    frames = ours("features", 200_000)
    table(
        ("Feature", "Ratio"), *((name.capitalize(), f"{each / frames['plain']:.2f}") for name, each in frames.items())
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


def shots() -> None:
    """Saves, and playback in the window, beside the first release."""

    def row(label: str, figure: str, old: Any, new: Any) -> tuple[str, ...]:
        values = (f"{each[figure]:,.{0 if each[figure] >= 20 else 2}f}" for each in (old, new))
        return label, *values, f"**{old[figure] / new[figure]:.1f}**"

    figures = {"first": "first save, s", "again": "next save, s", "undone": "save after an undo past both, s"}
    figures |= {"memory": "added memory, MB", "nodes": "nodes"}
    rows = []
    with first_release() as released:
        for case, rounds in (("five", 3), ("eighteen", 1)):
            both = in_turns(
                rounds, {name: partial(saves, at, case) for name, at in (("old", released), ("new", HERE.parent))}
            )
            rows += [row(f"{case.title()} presets: {label}", name, *both.values()) for name, label in figures.items()]
        both = list(map(window_playback, (released, HERE.parent)))
        for kind in ("mean", "worst"):
            rows += [
                row(f"Playing from frame {at:,}: {kind} frame change, ms", f"{kind} {at}", *both)
                for at in (200, 10_000)
            ]
    table(("Measure", "First release", "Now", "Ratio"), *rows)
    crowd = saves(HERE.parent, "rockets")
    table(
        ("200 keyed Rocket Trails, 2,000 frames", "Save, s", "Added memory, MB", "File, MB"),
        ("Now", crowd["first"], crowd["memory"], crowd["file"]),
    )


def keys() -> None:
    found = {f"Frame {frame:,}": ours("directed", frame) for frame in (100, 10_000)}

    def cell(each: Any, what: str) -> str:
        keyed, plain = each[f"keyed{what}"], each[f"plain{what}"]
        return f"**{keyed / plain:.2f}** ({keyed:,.0f} / {plain:,.0f})"

    rows = {"Playing": "", "A slider's edit": " edit"}
    table(
        ("Keyed / unkeyed, ms", *found),
        *((name, *(cell(each, what) for each in found.values())) for name, what in rows.items()),
    )
    cases = {
        "Campfire, keyed wind": ("Campfire", 1, ["wind"]),
        "Campfire, driven rate": ("Campfire", 1, ["driver"]),
        "Sparks, keyed gravity over a ground": ("Sparks", 1, ["gravity"]),
        "500 Campfires, each with its own controls": ("Campfire", 500, ["controls"]),
        "The same, and keyed wind": ("Campfire", 500, ["controls", "wind"]),
    }
    pairs = {name: ours("keyed_preset", *arguments).values() for name, arguments in cases.items()}
    table(
        ("Keyed / unkeyed, ms", *next(iter(pairs[next(iter(cases))]))),
        *(
            (name, *(f"**{keyed[it] / plain[it]:.2f}** ({keyed[it]:,.0f} / {plain[it]:,.0f})" for it in plain))
            for name, (plain, keyed) in pairs.items()
        ),
    )


def renders() -> None:
    """Cycles, beside the first release."""
    with first_release() as released:
        old, new = in_turns(3, {"old": partial(cycles, released), "new": partial(cycles, HERE.parent)}).values()
    for each in (old, new):
        each["share"] = each["noise"] / each["light"]
    labels = {"light": "Light on the figure", "noise": "Its noise", "share": "Its noise / its light"}
    labels |= {name: f"Processor time that {name} adds to a frame, s" for name in ("Campfire", "Smoke", "Explosion")}
    table(
        ("Measure", "First release", "Now", "Ratio"),
        *((text, f"{old[it]:.3g}", f"{new[it]:.3g}", f"**{new[it] / old[it]:.2f}**") for it, text in labels.items()),
    )


def colliders() -> None:
    """Hail on a head and a floor. Legacy particles are far the slowest, and take one turn."""
    columns, empty = {}, contact("empty", 1, 3)["frame"]
    for live, (triangles, levels) in product((50_000, 500_000), ((63_000, 3), (1_000_000, 5))):
        runs = {kind: partial(contact, kind, live, levels) for kind in ("ours", "nodes")}
        own, nodes = in_turns(3 if live < 500_000 else 1, runs).values()
        legacy = contact("legacy", live, levels)
        frames = [each["frame"] - empty for each in (legacy, nodes)]
        columns[f"{live:,} on {triangles:,}"] = {
            "Reach frame 240: legacy particles": legacy["reach"],
            "Simulation nodes": nodes["reach"],
            "Emberline": own["reach"],
            "**Fastest peer / Emberline** (target 5)": f"**{min(legacy['reach'], nodes['reach']) / own['reach']:.1f}**",
            "Emberline at frame 20,000": own["late"],
            "A slider edit": own["edit"],
            "Dragging the collider, with Blender's own update": own["drag"],
            "The first frame, which builds the tree": own["first"],
            "A played frame: legacy particles": frames[0],
            "Simulation nodes, played": frames[1],
            "Emberline, played": own["frame"],
            "**Legacy / Emberline** (target 3)": f"**{frames[0] / own['frame']:.1f}**",
            "**Simulation nodes / Emberline** (target 1)": f"**{frames[1] / own['frame']:.1f}**",
            "Python's share of that frame": own["python"],
            "`api.particles`": own["api"],
            "A render's set-up": own["set-up"],
            "Its nodes, for each frame": own["nodes"],
        }
    first = next(iter(columns.values()))
    table(
        ("Particles on triangles, ms", *columns), *((row, *(each[row] for each in columns.values())) for row in first)
    )
    labels = {
        "first": "The first frame, ms",
        "reach": "A jump, ms",
        "drag": "A drag, ms",
        "built": "Trees that it builds",
    }
    large = contact("set", 50_000, 5)
    table(("One of 300 crates, beside 1,000,000 triangles", ""), *((text, large[it]) for it, text in labels.items()))


def sources() -> None:
    mesh, legacy, own = map(from_skin, ("mesh", "legacy", "ours"))
    theirs, frame = legacy["frame"] - mesh["frame"], own["frame"] - own["skinning"]
    table(
        (f"200,000 particles from {own['vertices']:,} skinned vertices", ""),
        ("A played frame, less the mesh's own: legacy particles, ms", theirs),
        ("Emberline, ms", frame),
        ("**Legacy / Emberline** (target 3)", f"**{theirs / frame:.1f}**"),
        ("Emberline's worst frame, ms", own["worst"]),
        ("A jump to frame 200, ms", own["near"]),
        ("To frame 2,000, ms", own["far"]),
        ("A slider edit, ms", own["edit"]),
        ("An edit that halves or doubles the rate, ms", own["rate_edit"]),
        ("Samplings by those edits (target 0)", own["samplings"]),
        ("`api.particles`, ms", own["api"]),
        ("A render's set-up, ms", own["staging"]),
        ("Saving 250 frames, s", own["save"]),
        ("The file's growth, uncompressed, MB", own["growth"]),
        ("The same with 1,000 particles, MB", own["light_growth"]),
    )


def pixels() -> None:
    with first_release(BEFORE_PIXEL_TOOLS) as before:
        runs = {name: partial(pixel_costs, each, "plain") for name, each in (("old", before), ("new", HERE.parent))}
        old, new = in_turns(3, runs).values()
    table(
        ("With no tool, ms", "Before", "Now", "Ratio"),
        *((name, old[name], each, f"**{each / old[name]:.2f}**") for name, each in new.items()),
    )
    found = pixel_costs(HERE.parent)
    table(
        ("Tool", "Frame, ms", "Ratio"), *((name, each, f"{each / found['None']:.2f}") for name, each in found.items())
    )


def exports() -> None:
    rows = [
        (
            f"three.js, {'a half-float target' if is_linear else 'a plain canvas'}",
            players("web", 200_000, True, is_linear),
        )
        for is_linear in (False, True)
    ]
    rows += [(f"Godot, {each}", players("in_godot", 200_000, each)) for each in ("forward_plus", "gl_compatibility")]
    table(
        ("200,000 particles", "Player, ms", "Peer", "Peer, ms", "Peer / player", "Script, ms: player", "Peer"),
        *(
            (
                name,
                float(own["frame"]),
                peer,
                float(it["frame"]),
                f"**{it['frame'] / own['frame']:.1f}**",
                float(own["script"]),
                float(it["script"]),
            )
            for name, found in rows
            for own in [found["Player"]]
            for peer, it in found.items()
            if peer not in ("Player", "Nothing")
        ),
    )
    table(
        ("Script in three.js, ms", *(f"{each:,}" for each in SIZES)),
        ("The fountain", *(float(players("web", it, False, False)["Player"]["script"]) for it in SIZES)),
    )
    crowds = {name: players("copies", name, 30) for name in ("Sparks", "Campfire")}
    table(
        ("Script for each of 30 copies, ms", "three.js, still", "three.js, moving", "Godot, still"),
        *((name, *(f"{it['script'] / 30:.2f}" for it in each.values())) for name, each in crowds.items()),
    )
    presets = list(players("exports").values())
    labels = {
        "code": "Code, KB gzipped",
        "data": "Curves, meshes and points, KB gzipped",
        "whole": "The module with its images, MB",
    }
    labels |= {each: f"Export to {each}, ms" for each in ("THREE", "GODOT", "HTML")}
    table(
        ("Of the presets", "Median", "Greatest"),
        *(
            (text, *(pick([it[name] for it in presets]) for pick in (statistics.median, max)))
            for name, text in labels.items()
        ),
    )


def presets() -> None:
    """The first release's, in the window."""
    with first_release() as released:
        old, new = (presets_in_window(each, released / "presets") for each in (released, HERE.parent))
    names = [each.removesuffix(" frame") for each in new if each.endswith(" frame") and each != "all frame"]

    def row(label: str, target: object, figure: str, over: list[str]) -> tuple[object, ...]:
        before, now = ([each[f"{name} {figure}"] for name in over] for each in (old, new))
        ratio = statistics.median(a / b for a, b in zip(before, now, strict=True))
        return label, statistics.median(before), f"{statistics.median(now):,.3g}", f"**{ratio:.1f}**", target

    table(
        ("Time, ms", "First release", "Now", "Ratio", "Target"),
        row("54 effects: a played frame", 5, "frame", ["all"]),
        row("Python's share of it", "", "python", ["all"]),
        row("Python's time in orbiting them", "", "orbit", ["all"]),
        row("One preset: Python's time in a played frame", 10, "python", names),
        row("In orbiting", "", "orbit", names),
        row("Cold shaders: the whole picture", 3, "first picture", names),
        row("Its first layer", "", "first layer", names),
        row("The longest redraw", "", "longest block", names),
    )
    table(("", "First release", "Now"), ("54 effects: worst frame / median", old["all worst"], new["all worst"]))


def features() -> None:
    for count in (1, 20):
        found = by_feature(count)
        table((f"Emitters: {count}", *found["None"]), *((name, *each.values()) for name, each in found.items()))


def whole(head: Sequence[str], rows: whole_shots.Rows) -> None:
    table(head, *((label, *(f"{it:,.{0 if it >= 20 else 2}f}" for it in each)) for label, each in rows.items()))


def crowds() -> None:
    with first_release() as released:
        whole(whole_shots.ADDING, whole_shots.adding(released))
        whole(whole_shots.SAMPLING, whole_shots.sampling(released))


def production() -> None:
    whole(whole_shots.PRODUCTION, whole_shots.production())


if __name__ == "__main__":
    every = targets, presets, crowds, production, features, effects, memory, costs, keys, shots, renders
    every += colliders, sources, pixels, exports
    sections = {section.__name__: section for section in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=list(sections))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    for name in options.sections or sections:
        report(sections[name], options.runs)
