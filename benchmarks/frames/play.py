"""Plays what `record.py` saved, and compares the pictures with Blender's. It needs Python 3.10, numpy and moderngl.

Usage: python play.py FILE [CASE...] [--pictures FOLDER] [--repeats 9]

Distances are in levels of 255, over the pixels that either picture has drawn on. Times are until the GPU has finished,
and include this player's Python. "Cold" is a case's first frame, with every shader compiled anew.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np
import recording
from player import Player
from recording import Case

FAR = 8  # levels
COLUMNS = ("Case", "Pixels", "Mean distance", f"Over {FAR}", "Compiling, ms", "Cold, ms", "Jump, ms", "Next frame, ms")


def play(player: Player, case: Case) -> list[float]:
    """Each frame's milliseconds. It leaves the picture's framebuffer bound."""
    objects, times = {}, []
    player.bound.clear()
    for calls in case.frames:
        player.context.finish()
        began = time.perf_counter()
        recording.play(calls, player, objects)
        player.context.finish()
        times.append(1000 * (time.perf_counter() - began))
    if (error := player.context.error) != "GL_NO_ERROR":
        raise RuntimeError(error)
    return times


def distances(ours: np.ndarray, blenders: np.ndarray) -> np.ndarray:
    """Of the worst channel. The commonest colour is taken for the background."""
    colors, counts = np.unique(blenders[::4, ::4].reshape(-1, 3), axis=0, return_counts=True)
    background = colors[counts.argmax()]
    is_drawn = ((ours != background) | (blenders != background)).any(axis=-1)
    return np.abs(ours.astype(int) - blenders).max(axis=-1)[is_drawn]


def save_pictures(path: Path, ours: np.ndarray, blenders: np.ndarray) -> None:
    """Blender's, ours, and eight times their difference."""
    from PIL import Image

    difference = np.minimum(8 * np.abs(ours.astype(int) - blenders), 255).astype(np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.hstack([blenders, ours, difference])).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("cases", nargs="*", help="names, or patterns such as 'fountain*'")
    parser.add_argument("--pictures", type=Path, help="a folder for side-by-side pictures, which need Pillow")
    parser.add_argument("--repeats", type=int, default=9)
    given = parser.parse_args()

    os.environ.setdefault("__GL_SHADER_DISK_CACHE", "0")
    os.environ.setdefault("MESA_SHADER_CACHE_DISABLE", "true")
    cases, player = recording.load(given.file), Player()
    print(player.context.info["GL_RENDERER"], player.context.info["GL_VERSION"], sep=", ")
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for name in recording.chosen(cases, given.cases):
        case = cases[name]
        player.programs.clear()
        player.compile_seconds = 0
        cold, _, _ = play(player, case)
        drawn = recording.eight_bit(player.bound[-1].pixels())
        _, jump, following = np.median([play(player, case) for _ in range(given.repeats)], axis=0)
        apart = distances(drawn, case.picture)
        figures = f"{apart.size} | {apart.mean():.2f} | {(apart > FAR).mean():.2%}" if apart.size else "0 | - | -"
        times = f"{1000 * player.compile_seconds:.0f} | {cold:.0f} | {jump:.2f} | {following:.2f}"
        print(f"| {name} | {figures} | {times} |", flush=True)
        if given.pictures:
            save_pictures(given.pictures / f"{name}.png", drawn, case.picture)


if __name__ == "__main__":
    main()
