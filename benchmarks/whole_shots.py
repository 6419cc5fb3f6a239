"""Tables of crowds and of a production shot. Each function measures once, and returns its rows: numbers by their label.

The names of a table's columns are in the constant before its function.
"""

from pathlib import Path

from measure import HERE, crowds, in_window

Rows = dict[str, tuple[float, ...]]

ADDING = ("Adding emitters by script, s", "First release", "Now", "Ratio")


def adding(released: Path) -> Rows:
    """`released` is a checkout of the first release."""
    rows: Rows = {}
    for count in (1250, 5000):
        old, new = (crowds(each, count)["seconds"] for each in (released, HERE.parent))
        rows[f"{count:,} emitters"] = old, new, old / new
    return rows


SAMPLING = ("500 emitters, ms", "Jump", "Median frame", "Mean frame", "Worst frame", "Worst / median")


def sampling(released: Path) -> Rows:
    rows: Rows = {}
    for motion in ("drifting", "circling", "constrained"):
        for label, checkout in (("first release", released), ("now", HERE.parent)):
            found = crowds(checkout, motion)
            times = (found[each] for each in ("jump", "median", "mean", "worst"))
            rows[f"{motion.title()}, {label}"] = *times, found["worst"] / found["median"]
    return rows


PRODUCTION = ("A shot of 30 effects and 2,000 frames", "30 emitters", "300 emitters", "Ratio")
_LABELS = {
    "median frame": "Playback: the median frame, ms",
    "worst frame": "The worst frame, ms",
    "frame change": "The mean frame change, with its sampling, ms",
    "scrub": "A jump, ms",
    "slider": "A slider's edit, ms",
    "undo": "An undo, ms",
    "first save": "The first save, ms",
    "save": "The next save, ms",
    "file": "The file, MB",
    "open": "Opening it, ms",
    "F12 set-up": "F12: Emberline's set-up, ms",
    "F12 render": "F12: Cycles, with the nodes' evaluation, ms",
}


def production() -> Rows:
    """The larger shot comes second in the same process, so its first save has the nodes built already."""
    tools = (HERE.parent / "tools" / f"{name}.py" for name in ("examples", "character"))
    modules, tiny = (HERE / "production_shot.py", *tools), ("-p", 0, 0, 480, 320)
    small, large = in_window(HERE.parent, "production.py", *modules, options=tiny).values()
    return {label: (small[name], large[name], large[name] / small[name]) for name, label in _LABELS.items()}
