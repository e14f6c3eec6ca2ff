"""Python's end. The library's own comes later, and is collective only if the exit status is 0."""

from __future__ import annotations

import atexit
import importlib
import os
import sys
import threading
import time
from types import TracebackType

from . import _core

_has_failed = False


def _is_fatal(traceback: TracebackType | None) -> bool:
    """Whether Python is ending by that exception. Programs also print one by the hook, or keep the last."""
    is_interactive = hasattr(sys, "ps1") or sys.flags.inspect
    if traceback is None or traceback is not getattr(sys, "last_traceback", None) or is_interactive:
        return False
    return traceback.tb_frame.f_back is None


def _give_up() -> None:
    """Other ranks may be waiting for this one, so it must wait for nobody, and have the launcher end them."""
    global _has_failed
    _has_failed = True
    mpi4py = sys.modules.get("mpi4py.MPI")
    if mpi4py and mpi4py.Is_initialized() and not mpi4py.Is_finalized() and mpi4py.COMM_WORLD.size > 1:
        importlib.import_module("mpi4py.run").set_abort_status(1)
    # MPICH's launcher takes no notice of a status before MPI_Init, and leaves the others waiting there.
    if os.environ.get("PMI_SIZE", "1") != "1" and not _core.mpi_library()[1]:
        _core.die_by_signal()


def _keep_interrupting() -> None:
    """Python waits for its threads, which may be in the library, or about to be."""
    while True:
        _core.interrupt()
        time.sleep(0.05)


def _end() -> None:
    # Someone may have replaced the hook.
    if not _has_failed and _is_fatal(getattr(sys, "last_traceback", None)):
        _give_up()
    _core.end(not _has_failed)


def watch() -> None:
    report = sys.excepthook

    def on_uncaught(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        report(kind, error, traceback)
        if _is_fatal(traceback):
            _give_up()
            if threading.active_count() > 1:
                threading.Thread(target=_keep_interrupting, daemon=True).start()

    sys.excepthook = on_uncaught
    atexit.register(_end)
