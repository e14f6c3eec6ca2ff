"""Python's end. The library's own comes later, and is collective only if the exit status is 0.

A rank that fails must wait for nobody, since the others may be waiting for it. The launcher ends them.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import importlib
import os
import signal
import sys
import threading
import time
from pathlib import Path

from . import _core, _status

# How long a rank that has failed waits for its other threads, and for the calls of its exit handlers.
_PATIENCE_SECONDS = 2
_GLANCE_SECONDS = 0.05
_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")

_has_failed = False


def _has_other_ranks() -> bool:
    """A rank's child process has the launcher's settings too. MPICH's then name a closed descriptor."""
    if "PMI_FD" in os.environ and not Path("/proc/self/fd", os.environ["PMI_FD"]).is_socket():
        return False
    return any(os.environ.get(name, "1") != "1" for name in _SIZES)


def _has_threads() -> bool:
    return not all(each.daemon or each is threading.main_thread() for each in threading.enumerate())


def _may_be_held_up() -> bool:
    """Python waits for its threads, and JAX for its jitted calls, which may wait for the other ranks."""
    return _has_threads() or ("prmi.jax" in sys.modules and _has_other_ranks())


def _hurry() -> None:
    """The threads may be in the library, about to be, or busy for good."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while _has_threads() or _has_other_ranks():
        is_late = time.monotonic() > deadline
        if is_late or _may_be_held_up():
            _core.interrupt()
        if is_late and _has_other_ranks() and _has_threads():
            with contextlib.suppress(Exception):
                sys.stdout.flush()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(_GLANCE_SECONDS)


def _fail(status: int) -> None:
    global _has_failed
    if _has_failed:
        return
    _has_failed = True
    mpi4py = sys.modules.get("mpi4py.MPI")
    if mpi4py and mpi4py.Is_initialized() and not mpi4py.Is_finalized() and mpi4py.COMM_WORLD.size > 1:
        importlib.import_module("mpi4py.run").set_abort_status(status)
    if _has_threads() or _has_other_ranks():
        threading.Thread(target=_hurry, daemon=True).start()


def _end() -> None:
    # MPICH's launcher takes no notice of a status before MPI_Init, and leaves the others waiting there.
    if "PMI_SIZE" in os.environ and _has_other_ranks() and not _core.mpi_library()[1]:
        _core.fail_by_signal()
    _core.end(not _has_failed)


def watch() -> None:
    _status.on_failure(_fail)
    atexit.register(_end)


def watch_child() -> None:
    """A child that multiprocessing has forked runs no exit handlers, and would lose its queued calls."""
    if "multiprocessing.util" in sys.modules and sys.modules["multiprocessing"].parent_process():
        _settle_child(os.getpid())


@functools.cache
def _settle_child(_process: int) -> None:
    sys.modules["multiprocessing.util"].Finalize(None, _core.settle_calls, exitpriority=0)
