"""Python's end. The library's own comes later, and is collective only if the exit status is 0.

A rank that fails must wait for nobody, since the others may be waiting for it. The launcher ends them.
"""

from __future__ import annotations

import atexit
import builtins
import functools
import importlib
import opcode
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any, NamedTuple

from . import _core

# How long a rank that has failed waits for its other threads.
_PATIENCE_SECONDS = 2
_GLANCE_SECONDS = 0.05
_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")


class _Exit(NamedTuple):
    status: int
    program: FrameType  # the outermost frame


_has_failed = False
_exit: _Exit | None = None  # the main thread's latest, unless that was a success or has been caught


def _was_left_by_exception(frame: FrameType) -> bool:
    """Whether one has ended the program, whose outermost frame this is. Programs also catch theirs."""
    if frame.f_back is not None or hasattr(sys, "ps1") or sys.flags.inspect:
        return False
    return not opcode.opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN")


def _is_fatal(trace: TracebackType | None) -> bool:
    is_reported = trace is getattr(sys, "last_traceback", None)
    return trace is not None and is_reported and _was_left_by_exception(trace.tb_frame)


def _has_other_ranks() -> bool:
    """A rank's child process has the launcher's settings too. MPICH's then name a closed descriptor."""
    if "PMI_FD" in os.environ and not Path("/proc/self/fd", os.environ["PMI_FD"]).is_socket():
        return False
    return any(os.environ.get(name, "1") != "1" for name in _SIZES)


def _give_up(status: int) -> None:
    global _has_failed
    _has_failed = True
    mpi4py = sys.modules.get("mpi4py.MPI")
    if mpi4py and mpi4py.Is_initialized() and not mpi4py.Is_finalized() and mpi4py.COMM_WORLD.size > 1:
        importlib.import_module("mpi4py.run").set_abort_status(status)


def _hurry_threads() -> None:
    """Python waits for its threads. They may be in the library, about to be, or busy for good.

    JAX waits for its own in an exit handler, so this goes on to the last.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        time.sleep(_GLANCE_SECONDS)
        _core.interrupt()
        others = (each for each in threading.enumerate() if each is not threading.main_thread())
        if time.monotonic() > deadline and _has_other_ranks() and not all(each.daemon for each in others):
            sys.stdout.flush()
            os.kill(os.getpid(), signal.SIGKILL)


def _hurry_after(exit: _Exit) -> None:
    """Python runs no code of ours between the program's end and its wait for the threads."""
    while _exit is exit and _is_running(exit.program):
        time.sleep(_GLANCE_SECONDS)
    if _exit is exit and _was_left_by_exception(exit.program):
        _hurry_threads()


def _is_running(program: FrameType) -> bool:
    top = sys._current_frames().get(threading.main_thread().ident or 0)
    return top is not None and any(frame is program for frame, _ in traceback.walk_stack(top))


def _start_if_threaded(work: Callable[..., None], *args: object) -> None:
    if threading.active_count() > 1 or "prmi.jax" in sys.modules:
        threading.Thread(target=work, args=args, daemon=True).start()


class _Witness:
    """It lives as long as an exit's traceback, which is beyond the program unless that catches it."""

    def __init__(self, exit: _Exit) -> None:
        self.exit = exit

    def __del__(self) -> None:
        global _exit
        if _exit is self.exit and not sys.is_finalizing() and _is_running(self.exit.program):
            _exit = None


def _note_exit(code: object) -> _Witness | None:
    global _exit
    if threading.current_thread() is not threading.main_thread():
        return None
    status = 0 if code is None else code if isinstance(code, int) else 1
    _exit = _Exit(status, [*traceback.walk_stack(sys._getframe())][-1][0]) if status else None
    if _exit is None:
        return None
    _start_if_threaded(_hurry_after, _exit)
    return _Witness(_exit)


def _noting_status(leave: Callable[..., object]) -> Callable[..., None]:
    """Python tells its exit handlers nothing of the status."""

    @functools.wraps(leave)
    def noting(*args: Any, **kwargs: Any) -> None:
        try:
            leave(*args, **kwargs)
        except SystemExit as error:
            _witness = _note_exit(error.code)
            raise

    return noting


def _end() -> None:
    if not _has_failed and _is_fatal(getattr(sys, "last_traceback", None)):
        _give_up(1)  # someone has replaced the hook
    if not _has_failed and _exit and _was_left_by_exception(_exit.program):
        _give_up(_exit.status)
    # MPICH's launcher takes no notice of a status before MPI_Init, and leaves the others waiting there.
    if "PMI_SIZE" in os.environ and _has_other_ranks() and not _core.mpi_library()[1]:
        _core.fail_by_signal()
    _core.end(not _has_failed)


def watch() -> None:
    report = sys.excepthook

    def on_uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        report(kind, error, trace)
        if _is_fatal(trace):
            _give_up(1)
            _start_if_threaded(_hurry_threads)

    sys.excepthook = on_uncaught
    # At a prompt, `exit` alone says how to leave.
    for module, name in [(sys, "exit"), (builtins, "exit"), (builtins, "quit")]:
        if hasattr(module, name) and (module is sys or not hasattr(sys, "ps1")):
            setattr(module, name, _noting_status(getattr(module, name)))
    atexit.register(_end)


def watch_child() -> None:
    """A child that multiprocessing has forked runs no exit handlers, and would lose its queued calls."""
    if "multiprocessing.util" in sys.modules and sys.modules["multiprocessing"].parent_process():
        _settle_child(os.getpid())


@functools.cache
def _settle_child(_process: int) -> None:
    sys.modules["multiprocessing.util"].Finalize(None, _core.settle_calls, exitpriority=0)
