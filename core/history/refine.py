"""Builds tracks from animation that can only be asked for its state at one time after another.

Each frame is split until straight lines fit. A frame's pieces depend on that frame alone, so a track is the same
whichever stretch of it is sampled first.
"""

from collections.abc import Callable, Sequence

import numpy as np

from .track import AXES, COLUMNS, FACTORS, POSE, WIDTH, Floats, Indices, Track, scale_of

# Off centre, because an ease between two keys, or a whole turn, passes through the middle of its own chord.
SPLIT = 0.382
SHORTEST = 1 / 256  # of a frame
POSITION_TOLERANCE = 5e-4  # meters, at the probe. The two pieces on either side of it stray a third as far.
RATIO_TOLERANCE = 2e-3

ORIGIN, VELOCITY = COLUMNS.origin, COLUMNS.velocity


def _tolerance(state: Floats) -> Floats:
    tolerance = np.ones_like(state)
    tolerance[:, AXES] = RATIO_TOLERANCE * scale_of(state)[:, None] + 1e-9
    # Far from the world's origin, single precision is coarser than a millimetre.
    tolerance[:, ORIGIN] = POSITION_TOLERANCE + 1e-6 * np.abs(state[:, ORIGIN]).max(axis=1, keepdims=True)
    tolerance[:, FACTORS] = RATIO_TOLERANCE * np.maximum(np.abs(state[:, FACTORS]), 0.1)
    return tolerance


def as_frames(frames: Floats) -> Floats:
    """The nearest times that Blender can evaluate."""
    return frames.astype(np.float32).astype(np.float64)


def refine(edges: Sequence[Floats], read: Callable[[Indices, Floats], Floats], fps: float) -> list[Track]:
    """A track for each rising list of frames. `read(which, frames)` gives a row of state for each pair."""
    owner = np.repeat(np.arange(len(edges)), [len(each) for each in edges])
    frames = np.concatenate(edges)
    states = read(owner, frames)
    left = np.flatnonzero(owner[:-1] == owner[1:])
    owner, a, b, at_a, at_b = owner[left], frames[left], frames[left + 1], states[left], states[left + 1]

    done: list[tuple[Indices, Floats, Floats, Floats]] = []
    while len(owner):
        probe = as_frames(a + SPLIT * (b - a))
        at_probe = read(owner, probe)
        before, after = (probe - a)[:, None], (b - probe)[:, None]
        early = (at_probe - at_a) / np.maximum(before, 1e-30)
        late = (at_b - at_probe) / np.maximum(after, 1e-30)
        stray, tolerance = np.abs(early - late) * (before * after / (before + after)), _tolerance(at_probe)
        misfit = stray > tolerance
        divisible = b - a > np.maximum(SHORTEST, 5 * np.spacing(np.abs(b).astype(np.float32)))
        split = misfit.any(axis=1) & divisible

        # What still changes all at once is a jump: that piece carries on as its neighbour does, and then leaps.
        early, late = (
            np.where(misfit & (np.abs(early) > 3 * np.abs(late)), late, early),
            np.where(misfit & (np.abs(late) > 3 * np.abs(early)), early, late),
        )
        # Velocity is that of the parabola through the three samples.
        bend = (late - early)[:, ORIGIN] / (before + after)
        # Where the probe lies on the chord, one piece will do.
        is_straight = (stray < tolerance / 10).all(axis=1) & ~split
        early[is_straight] = (at_b - at_a)[is_straight] / (before + after)[is_straight]
        pieces = (
            (a, at_a, early, before + after * is_straight[:, None], ~split),
            (probe, at_probe, late, after, ~split & ~is_straight),
        )
        for start, state, slope, duration, rows in pieces:
            state, slope = state[rows], slope[rows] * fps
            state[:, VELOCITY] = slope[:, ORIGIN] - (bend * duration)[rows] * fps
            slope[:, VELOCITY] = 2 * bend[rows] * fps**2
            done.append((owner[rows], start[rows], state, slope))

        owner = np.tile(owner[split], 2)
        a, b = np.concatenate([a[split], probe[split]]), np.concatenate([probe[split], b[split]])
        at_a, at_b = np.concatenate([at_a[split], at_probe[split]]), np.concatenate([at_probe[split], at_b[split]])

    owner, start, state, slope = (np.concatenate(column) for column in zip(*done, strict=True))
    order = np.lexsort((start, owner))
    groups = np.split(order, np.cumsum(np.bincount(owner))[:-1])
    return [
        Track(start[rows] / fps, state[rows], slope[rows], each[-1] / fps)
        for rows, each in zip(groups, edges, strict=True)
    ]


def states(matrices: Floats, factors: Floats) -> Floats:
    """Rows of state from (n, 4, 4) matrices and the values of the FACTORS columns."""
    rows = np.zeros((len(matrices), WIDTH))
    rows[:, POSE] = matrices[:, :3].transpose(0, 2, 1).reshape(-1, 12)
    rows[:, FACTORS] = factors
    return np.nan_to_num(rows, posinf=0, neginf=0)
