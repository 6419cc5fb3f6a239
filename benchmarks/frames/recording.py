"""The file of recorded frames. It is a pickle, so open only your own."""

import lzma
import pickle
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


class Case(NamedTuple):
    """The first frame makes all that is kept. The second jumps back, so it resumes nothing. The third follows it."""

    frames: list[list[Any]]  # calls, as `recorder.py` lists them
    picture: np.ndarray  # Blender's, of the last frame, from `eight_bit`


def eight_bit(linear: np.ndarray) -> np.ndarray:
    """RGB with a gamma of 2.2."""
    return np.rint(255 * np.clip(linear[..., :3], 0, 1) ** (1 / 2.2)).astype(np.uint8)


def _summed(differences: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(differences.cumsum(axis=2, dtype=np.uint8).transpose(1, 2, 0))


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """An image compresses better as each channel's differences along its rows."""
        if not (isinstance(value, np.ndarray) and value.dtype == np.uint8 and value.ndim == 3):
            return NotImplemented
        differences = np.diff(value.transpose(2, 0, 1), axis=2, prepend=np.uint8(0))
        return _summed, (np.ascontiguousarray(differences).view(np.int8),)


def save(cases: dict[str, Case], path: Path) -> None:
    with lzma.open(path, "wb", preset=2) as file:
        _Pickler(file, protocol=4).dump(cases)


def load(path: Path) -> dict[str, Case]:
    with lzma.open(path) as file:
        return pickle.load(file)


def chosen(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """Those that match a pattern, or with no patterns all."""
    names = list(names)
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise SystemExit(f"No case matches {pattern}. There are: {', '.join(names)}")
    return [name for name in names if not patterns or any(fnmatchcase(name, each) for each in patterns)]


def play(calls: Iterable[Any], functions: Any, objects: dict[int, Any]) -> None:
    """Makes the calls on `functions`, and on the `objects` that they return."""

    def found(value: Any) -> Any:
        if isinstance(value, list):
            return [found(each) for each in value]
        return objects[value["object"]] if isinstance(value, dict) else value

    for owner, name, arguments, keywords, result in calls:
        function = getattr(functions if owner is None else objects[owner], name)
        made = function(*found(arguments), **{key: found(each) for key, each in keywords.items()})
        if result is not None:
            objects[result] = made
