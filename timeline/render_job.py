"""Keeps writes to Blender's data away from a render that runs on a thread of its own.

During a render job, one of the two threads writes only while the other waits for it. Blender does not lock its
list of timers, so that thread cannot add one: it queues its work for a timer that is always there.
"""

import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import bpy

from .. import state
from ..state import Until

T = TypeVar("T")

_POLL_SECONDS = 0.1
_POLL_SECONDS_IN_JOB = 0.01
# Undo, opening a file and quitting all wait for the job to end, and Python is not told. A main thread that uses no
# processor for this long is taken to be doing so. Python that runs on it may only be asleep, and gets longer.
_IDLE_SECONDS = 5
_IDLE_SECONDS_IN_PYTHON = 60

_queue: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
AFTER_JOB: list[Callable[[], None]] = []  # filled on import, and called on the main thread


@dataclass
class _Job:
    was_running: bool = False
    is_waiting: bool = False  # one of the two threads is, for the other


_job = state.record(Until.DISABLE, _Job)


def is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def is_reading() -> bool:
    """Whether a render job may be reading Blender's data at this moment."""
    return bpy.app.is_job_running("RENDER") and not _job.is_waiting


@contextmanager
def taking_turns() -> Iterator[None]:
    """For work during which one of the two threads, the job's and the main one, waits for the other."""
    _job.was_running = _job.is_waiting = True
    try:
        yield
    finally:
        _job.is_waiting = False


def on_main_thread(work: Callable[[], T]) -> T:
    """Raises TimeoutError, having done nothing, if the main thread is itself waiting."""
    if is_main_thread() or _job.is_waiting or bpy.app.background:  # in which no timers run
        return work()
    future: futures.Future[T] = futures.Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                with taking_turns():
                    result = work()
            except Exception as error:
                future.set_exception(error)
            else:
                future.set_result(result)

    _queue.put(run)
    patience, used = 1.0, time.process_time()
    while not futures.wait([future], 1).done:
        before, used = used, time.process_time()
        is_in_python = threading.main_thread().ident in sys._current_frames()
        spent = 1 / (_IDLE_SECONDS_IN_PYTHON if is_in_python else _IDLE_SECONDS)
        patience = patience - spent if used - before < 0.02 else 1
        if patience < 0 and future.cancel():
            raise TimeoutError("Blender did not respond when the render began. Render again")
    return future.result()


def _poll() -> float:
    while not _queue.empty():
        _queue.get()()
    was_running, _job.was_running = _job.was_running, bpy.app.is_job_running("RENDER")
    if was_running and not _job.was_running:
        for callback in AFTER_JOB:
            callback()
    return _POLL_SECONDS_IN_JOB if _job.was_running else _POLL_SECONDS


def register() -> None:
    if not bpy.app.background:
        bpy.app.timers.register(_poll, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(_poll):
        bpy.app.timers.unregister(_poll)
