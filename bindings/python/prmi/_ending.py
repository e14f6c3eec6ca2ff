"""Python's end. The library's own comes later, and is collective only if the exit status is 0.

A rank that fails must wait for nobody, since the others may be waiting for it. The launcher ends them.
"""

from __future__ import annotations

import atexit
import functools
import importlib
import opcode
import os
import signal
import sys
import threading
import time
from types import FrameType, TracebackType
from typing import NoReturn

from . import _core

# How long a rank that has failed waits for its other threads.
_PATIENCE_SECONDS = 2
_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")

_has_failed = False
_exit: tuple[object, FrameType] | None = None  # the main thread's latest status, and its outermost frame
_threads_have_ended = threading.Event()


def _was_left_by_exception(frame: FrameType) -> bool:
    """Whether one has ended the program, whose outermost frame this is. Programs also catch theirs."""
    if frame.f_back is not None or hasattr(sys, "ps1") or sys.flags.inspect:
        return False
    return not opcode.opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN")


def _is_fatal(traceback: TracebackType | None) -> bool:
    is_reported = traceback is getattr(sys, "last_traceback", None)
    return traceback is not None and is_reported and _was_left_by_exception(traceback.tb_frame)


def _give_up(status: int) -> None:
    global _has_failed
    _has_failed = True
    mpi4py = sys.modules.get("mpi4py.MPI")
    if mpi4py and mpi4py.Is_initialized() and not mpi4py.Is_finalized() and mpi4py.COMM_WORLD.size > 1:
        importlib.import_module("mpi4py.run").set_abort_status(status)
    # MPICH's launcher takes no notice of a status before MPI_Init, and leaves the others waiting there.
    if os.environ.get("PMI_SIZE", "1") != "1" and not _core.mpi_library()[1]:
        _core.die_by_signal()


def _hurry_threads() -> None:
    """Python waits for its threads. They may be in the library, about to be, or busy for good."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    has_other_ranks = any(os.environ.get(name, "1") != "1" for name in _SIZES)
    while not _threads_have_ended.wait(0.05):
        _core.interrupt()
        if has_other_ranks and time.monotonic() > deadline:
            sys.stdout.flush()
            os.kill(os.getpid(), signal.SIGKILL)


def _end() -> None:
    _threads_have_ended.set()
    if not _has_failed and _is_fatal(getattr(sys, "last_traceback", None)):
        _give_up(1)  # someone has replaced the hook
    if not _has_failed and _exit and _exit[0] and _was_left_by_exception(_exit[1]):
        _give_up(_exit[0] if isinstance(_exit[0], int) else 1)
    _core.end(not _has_failed)


def watch() -> None:
    report, leave = sys.excepthook, sys.exit

    def on_uncaught(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        report(kind, error, traceback)
        if _is_fatal(traceback):
            _give_up(1)
            if threading.active_count() > 1:
                threading.Thread(target=_hurry_threads, daemon=True).start()

    @functools.wraps(leave)
    def on_exit(status: str | int | None = None, /) -> NoReturn:
        """Python tells its exit handlers nothing of the status."""
        global _exit
        if threading.current_thread() is threading.main_thread():
            frame = sys._getframe()
            while frame.f_back:
                frame = frame.f_back
            _exit = status, frame
        leave(status)

    sys.excepthook, sys.exit = on_uncaught, on_exit
    atexit.register(_end)


def watch_child() -> None:
    """A child that multiprocessing has forked runs no exit handlers, and would lose its queued calls."""
    if "multiprocessing.util" in sys.modules and sys.modules["multiprocessing"].parent_process():
        _settle_child(os.getpid())


@functools.cache
def _settle_child(_process: int) -> None:
    sys.modules["multiprocessing.util"].Finalize(None, _core.settle_calls, exitpriority=0)
