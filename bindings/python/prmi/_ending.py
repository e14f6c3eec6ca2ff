"""Python's end. The library's own comes later, and is collective only if the exit status is 0.

A rank that fails must wait for nobody, since the others may be waiting for it. The launcher ends them.
"""

from __future__ import annotations

import atexit
import builtins
import contextlib
import functools
import importlib
import opcode
import os
import signal
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any

from . import _core

# How long a rank that has failed waits for its other threads.
_PATIENCE_SECONDS = 2
_GLANCE_SECONDS = 0.05
_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")


_has_failed = False
_exit: weakref.ref[_Exit] | None = None  # the main thread's latest with a status other than 0
_status = 0  # of one that has ended the program, and is gone


def _last_instruction(frame: FrameType) -> tuple[str, int]:
    operation, argument = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
    return opcode.opname[operation], argument


def _was_left_by_exception(frame: FrameType) -> bool:
    """Whether one has ended the program, whose outermost frame this is. Programs also catch theirs."""
    if frame.f_back is not None or hasattr(sys, "ps1") or sys.flags.inspect:
        return False
    return not _last_instruction(frame)[0].startswith("RETURN")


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


def _has_threads() -> bool:
    return not all(each.daemon or each is threading.main_thread() for each in threading.enumerate())


def _may_be_held_up() -> bool:
    """Python waits for its threads, and JAX for its jitted calls, which may wait for the other ranks."""
    return _has_threads() or ("prmi.jax" in sys.modules and _has_other_ranks())


def _hurry() -> None:
    """The threads may be in the library, about to be, or busy for good."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while _may_be_held_up():
        _core.interrupt()
        if time.monotonic() > deadline and _has_other_ranks() and _has_threads():
            with contextlib.suppress(Exception):
                sys.stdout.flush()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(_GLANCE_SECONDS)


def _hurry_after(exit: weakref.ref[_Exit]) -> None:
    """Python runs no code of ours between the program's end and its wait for the threads."""
    is_pending = True
    while is_pending and not _exit_status():
        is_pending = exit() is not None  # The collector clears this before it runs __del__.
        time.sleep(_GLANCE_SECONDS)
    if _exit_status():
        _hurry()


def _start_if_held_up(work: Callable[..., None], *args: object) -> None:
    if _may_be_held_up():
        threading.Thread(target=work, args=args, daemon=True).start()


class _Exit:
    """A SystemExit on its way out. This lives in its traceback."""

    def __init__(self, status: int, caller: FrameType | None) -> None:
        self.status = status
        self.calls = [(frame, frame.f_lasti) for frame, _ in traceback.walk_stack(caller)] if caller else []

    def has_ended_program(self) -> bool:
        """Whether each function has ended at the call that this came from, or by passing it on."""
        top = sys._current_frames().get(threading.main_thread().ident or 0)
        running = [frame for frame, _ in traceback.walk_stack(top)] if top else []
        if not self.calls or self.calls[-1][0] in running or not _was_left_by_exception(self.calls[-1][0]):
            return False
        moved = [_last_instruction(frame) for frame, place in self.calls if frame.f_lasti != place]
        return all(last[0] == "RERAISE" or last == ("RAISE_VARARGS", 0) for last in moved)

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        global _status
        if not is_finalizing() and self.has_ended_program():
            _status = self.status


def _exit_status() -> int:
    exit = _exit() if _exit else None
    return exit.status if exit and exit.has_ended_program() else _status


def _note_exit(code: object, caller: FrameType | None) -> _Exit | None:
    global _exit
    status = 0 if code is None else code if isinstance(code, int) else 1
    if not status or threading.current_thread() is not threading.main_thread():
        return None
    exit = _Exit(status, caller)
    _exit = weakref.ref(exit)
    _start_if_held_up(_hurry_after, _exit)
    return exit


def _noting_status(leave: Callable[..., object]) -> Callable[..., None]:
    """Python tells its exit handlers nothing of the status."""

    @functools.wraps(leave)
    def noting(*args: Any, **kwargs: Any) -> None:
        try:
            leave(*args, **kwargs)
        except SystemExit as error:
            _kept = _note_exit(error.code, sys._getframe().f_back)
            raise

    return noting


def _end() -> None:
    if not _has_failed and _is_fatal(getattr(sys, "last_traceback", None)):
        _give_up(1)  # someone has replaced the hook
    if not _has_failed and _exit_status():
        _give_up(_exit_status())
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
            _start_if_held_up(_hurry)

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
