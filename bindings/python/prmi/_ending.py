"""Python's end. The library's own comes later, when the exit status is known, and is collective only if that is 0."""

from __future__ import annotations

import atexit
import importlib
import sys
from types import TracebackType

from . import _core

_has_failed = False


def _is_interactive() -> bool:
    return hasattr(sys, "ps1") or bool(sys.flags.inspect)


def _give_up() -> None:
    """Other ranks may be waiting for this one, so from now on it waits for nobody."""
    global _has_failed
    _has_failed = True
    _core.interrupt()  # Python waits for its threads
    mpi4py = sys.modules.get("mpi4py.MPI")
    if mpi4py and mpi4py.Is_initialized() and not mpi4py.Is_finalized() and mpi4py.COMM_WORLD.size > 1:
        importlib.import_module("mpi4py.run").set_abort_status(1)


def _end() -> None:
    # Someone may have replaced the hook. An exception that has left the main program has no frame above it.
    last = getattr(sys, "last_traceback", None)
    if last and last.tb_frame.f_back is None and not _has_failed and not _is_interactive():
        _give_up()
    _core.end(not _has_failed)


def watch() -> None:
    report = sys.excepthook

    def on_uncaught(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        report(kind, error, traceback)
        if not _is_interactive():
            _give_up()

    sys.excepthook = on_uncaught
    atexit.register(_end)
