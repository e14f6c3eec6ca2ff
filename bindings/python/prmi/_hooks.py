"""What the extension asks of the package."""

from __future__ import annotations

import inspect
import traceback
from typing import Any

from . import _classes, _core, _implementations
from ._classes import class_by_names
from ._implementations import implemented_type, inherited, initialize, overridden
from ._objects import Error, Object, caught

__all__ = ["caught", "class_by_names", "implemented_type", "inherited", "initialize", "overridden"]


def class_of(type: _core.Type) -> Any:
    declared = _classes.class_of(type)
    return _implementations.handle_classes.get(declared, declared)


def allocate(type: _core.Type, real: _core.Type) -> Any:
    child = None if real.name == type.name else _classes.class_of(real)
    return _implementations.allocate(type, _classes.class_of(type), child)


def static_function(type: _core.Type, name: str) -> Any:
    found = _implementations.static_function(_classes.class_of(type), name)
    if found is None:
        lack = _classes.class_of(_implementations.named("sidl.NotImplementedException"))
        raise lack(f"No subclass of {type.name} has the static method {name}.")
    return found


def signature_of(method: _core.Method, has_self: bool) -> inspect.Signature:
    names = [each.keyword for each in method.inputs]
    parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
    if has_self:
        parameters.insert(0, inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY))
    if "out" not in names and any(each.mode == "out" and each.kind == "array" for each in method.outputs):
        parameters.append(inspect.Parameter("out", inspect.Parameter.KEYWORD_ONLY, default=None))
    return inspect.Signature(parameters)


def _bytes(text: str) -> bytes:
    return text.replace("\0", "\\0").encode(errors="backslashreplace")


def thrown(error: BaseException) -> tuple[bool, bytes, list[bytes]]:
    """Whether a method's exception is a SIDL one, the note if it is not, and the lines for its trace."""
    if isinstance(error, Error) and isinstance(error, Object):
        if not error.getNote():
            error.setNote(str(error))
        frames = reversed(list(traceback.walk_tb(error.__traceback__)))
        lines = [f"in {frame.f_code.co_qualname} at {frame.f_code.co_filename}:{at}" for frame, at in frames]
        return True, _bytes(error.getNote()), list(map(_bytes, lines))
    report = traceback.TracebackException.from_exception(error)
    note = "".join(report.format_exception_only()).rstrip()
    return False, _bytes(note), list(map(_bytes, "".join(report.format()).splitlines()))
