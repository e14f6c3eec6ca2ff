"""Learns that the program has failed, before Python waits for its threads. Python tells nobody the status."""

from __future__ import annotations

import functools
import gc
import opcode
import sys
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any


def _has_ended_by_error() -> bool:
    """Whether one has left the outermost frame. Programs also report the exceptions that they have caught."""
    trace = getattr(sys, "last_traceback", None)
    if trace is None:
        return False
    frame = trace.tb_frame
    if frame.f_back is not None or hasattr(sys, "ps1") or sys.flags.inspect:
        return False
    return not opcode.opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN")


def _watch_errors(fail: Callable[[int], None]) -> None:
    """Programs replace sys.excepthook. But Python's end always begins with this wait for the threads."""
    wait = vars(threading)["_shutdown"]

    def check_and_wait() -> None:
        if _has_ended_by_error():
            fail(1)
        wait()

    vars(threading)["_shutdown"] = check_and_wait


def _watch_exits(fail: Callable[[int], None]) -> None:
    """A SystemExit passes no hook. But Python reads the `code` of the one that ends it, from no frame."""
    member = vars(SystemExit)["code"]
    get_frame = sys._getframe  # Destructors may run after sys has been cleared.

    def read(exit: SystemExit) -> object:
        code = member.__get__(exit)
        if get_frame().f_back is None and threading.current_thread() is threading.main_thread():
            status = 0 if code is None else code if isinstance(code, int) else 1
            if status:
                fail(status)
        return code

    # A built-in class refuses setattr, and Python may have cached the member.
    (attributes,) = gc.get_referents(vars(SystemExit))
    attributes["code"] = property(read, member.__set__, member.__delete__, member.__doc__)
    getattr(sys, "_clear_internal_caches" if sys.version_info >= (3, 13) else "_clear_type_cache")()


def _make_exits_instances() -> None:
    """Before Python 3.12, sys.exit makes no SystemExit, and so no `code`, until something catches it."""
    leave = sys.exit

    @functools.wraps(leave)
    def exit(*args: Any) -> None:
        try:
            leave(*args)
        except SystemExit:
            raise

    for module in list(sys.modules.values()):
        if issubclass(type(module), ModuleType):
            names = object.__getattribute__(module, "__dict__")  # vars() would load a lazy module
            names.update({name: exit for name, value in list(names.items()) if value is leave})


def on_failure(fail: Callable[[int], None]) -> None:
    """Has `fail` called with the status, when the main thread ends with one other than 0."""
    _watch_errors(fail)
    _watch_exits(fail)
    if sys.version_info < (3, 12):
        _make_exits_instances()
