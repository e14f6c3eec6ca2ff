"""The roots of all classes that stand for SIDL's, and the ways to get and release an object."""

from __future__ import annotations

from collections.abc import Sequence
from types import TracebackType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, overload

from . import _core, _ending, _implementations
from ._library import start

T = TypeVar("T", bound="Object")


class Object:
    """A proxy, a handle of a local object, or an instance of your subclass of a SIDL class or interface."""

    _prmi_is_root = True
    _prmi_type: ClassVar[_core.Type]
    _prmi_reference: _core.Reference | None = None

    def __init_subclass__(cls, *, handle: bool = False, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        _implementations.adopt(cls, is_handle=handle)

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        made: Self = _implementations.create(cls, args, kwargs)
        return made

    @classmethod
    def connect(cls, where: str | Sequence[str]) -> Self:
        """A proxy of this type: see `prmi.connect`."""
        return connect(where, cls)

    @classmethod
    def cast(cls, object: Object | None) -> Self | None:
        """A handle of this type; None if the object is of another."""
        return cast(object, cls)

    def close(self) -> None:
        """Flushes a proxy, and releases it. All ranks do so."""
        close(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        # Other ranks may never get here.
        _core.close(self, kind is None)

    def __repr__(self) -> str:
        state = _core.state(self)
        if state == "implementation" or isinstance(self, BaseException):
            return super().__repr__()
        return f"<{state} {self._prmi_type.name}>"


class Error(Exception):
    """Any SIDL exception. Its text is its note."""

    _prmi_is_root = True
    results: Any = None
    """After a group's call that some members have answered: what it would have given."""

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        if args and isinstance(self, Object):
            self.setNote(super().__str__())

    def __str__(self) -> str:
        has_note = getattr(self, "_prmi_reference", None) and _core.state(self) != "closed"
        return (has_note and self.getNote()) or super().__str__()

    @property
    def causes(self) -> list[tuple[int, Error]]:
        """Each rank of the callee, or member of a group, that threw, and its exception."""
        return [(rank, caught(cause)) for rank, cause in _core.causes(self)]

    if TYPE_CHECKING:

        def isType(self, name: str) -> bool: ...
        def getNote(self) -> str: ...
        def setNote(self, message: str) -> None: ...
        def getTrace(self) -> str: ...


def caught(error: Any) -> Any:
    """Readies an exception that has come from the library, so that Python prints its note and its trace."""
    if not isinstance(error, Error):
        return TypeError(f"a method threw {error!r}, which is no exception")
    error.args = error.args or (error.getNote(),)
    if error.__traceback__ is None and (trace := error.getTrace()):
        error.__notes__ = [trace.rstrip()]
    return error


def _declared(cls: type[T]) -> type[T]:
    if not isinstance(cls, type) or not issubclass(cls, Object) or cls is Object:
        raise TypeError(f"expected a SIDL class or interface, got {cls!r}")
    declared: type[T] = _implementations.nearest_declared(cls)
    return declared


def _handle(cls: type[Object] | None, reference: _core.Reference | None, where: object) -> Any:
    if reference is None:
        raise TypeError(f"the object at {where!r} is no {cls._prmi_type.name if cls else 'SIDL object'}")
    return _core.handle(cls, reference)


def _connectable(cls: type[Object] | None) -> _core.Type:
    is_known = cls and not cls._prmi_type.is_described
    return cls._prmi_type if cls and is_known else _implementations.named("sidl.BaseInterface")


@overload
def connect(where: str | Sequence[str]) -> Any: ...
@overload
def connect(where: str | Sequence[str], cls: type[T]) -> T: ...
def connect(where: str | Sequence[str], cls: type[Object] | None = None) -> Any:
    """A proxy of the object with that name, or with those URLs. Without a class, its server describes it.

    All ranks call it and get one parallel proxy, unless `where` is a single URL.
    """
    cls = None if cls is None else _declared(cls)
    start()
    _ending.watch_child()
    if isinstance(where, str) and "://" not in where:
        return _handle(cls, _core.connect_named(_connectable(cls), where), where)
    return _handle(cls, _core.connect_to(_connectable(cls), where), where)


def create(cls: type[T], where: str | Sequence[str]) -> T:
    """A new object on the object server with that URL, or on all ranks of one, with those URLs."""
    declared = _declared(cls)
    start()
    _ending.watch_child()
    made: T = _handle(declared, _core.create_at(declared._prmi_type, where), where)
    return made


def cast(object: Object | None, cls: type[T]) -> T | None:
    """A handle of that type, whose calls go through the library; None if the object is of another."""
    declared = _declared(cls)
    reference = None if object is None else _core.cast(object, declared._prmi_type)
    handle: T | None = None if reference is None else _core.handle(declared, reference)
    return handle


def _object(value: Object) -> Object:
    if not isinstance(value, Object):
        raise TypeError(f"expected a SIDL object, got {type(value).__name__}")
    return value


def close(object: Object) -> None:
    """Flushes a proxy, and releases it. All ranks do so."""
    _core.close(_object(object), True)


def is_remote(object: Object) -> bool:
    """Whether it is an open proxy."""
    return _core.state(_object(object)) == "remote"


def url(object: Object) -> str:
    """The URL by which one process can connect to the object. A local one is kept until you close it."""
    return _core.url(object)


def urls(object: Object) -> list[str]:
    """The URLs of all ranks of a parallel object. All ranks call it."""
    start()
    return list(_core.urls(object))
