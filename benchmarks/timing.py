"""Clocks that need neither Blender nor a particular checkout."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

import numpy as np

_GPU_WORK = re.compile(r"dispatch|GPUBatch\.|GPUFrameBuffer\.(read|clear)")


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def median(work: Callable[[Any], object], over: Iterable[Any]) -> float:
    return float(np.median([milliseconds(lambda each=each: work(each)) for each in over]))


@contextmanager
def timing_gpu_calls() -> Iterator[list[float]]:
    """Gives a list that adds up to their seconds. Unlike a profiler, this slows no other call after its first."""
    monitoring, spent = sys.monitoring, []
    tool, events = monitoring.PROFILER_ID, monitoring.events

    def enter(_code: Any, _offset: int, function: Any, _argument: Any) -> Any:
        if isinstance(function, FunctionType) or not _GPU_WORK.match(getattr(function, "__qualname__", "")):
            return monitoring.DISABLE
        return spent.append(-time.perf_counter())

    def leave(_code: Any, _offset: int, function: Any, _argument: Any) -> None:
        if _GPU_WORK.match(getattr(function, "__qualname__", "")):
            spent.append(time.perf_counter())

    monitoring.use_tool_id(tool, "Emberline")
    monitoring.register_callback(tool, events.CALL, enter)
    monitoring.register_callback(tool, events.C_RETURN, leave)
    monitoring.set_events(tool, events.CALL)
    try:
        yield spent
    finally:
        monitoring.set_events(tool, 0)
        monitoring.free_tool_id(tool)
