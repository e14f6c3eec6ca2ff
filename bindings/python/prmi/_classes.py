"""Makes the Python class of each SIDL type, when it is first needed. Equal declarations share one."""

from __future__ import annotations

import dataclasses
import enum
import functools
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

from . import _core
from ._implementations import is_declared, named
from ._objects import Error, Object, caught

# The doc comments of the types that have been loaded, and of their members.
docs: dict[_core.Type, tuple[str | None, tuple[str | None, ...]]] = {}

# The structs and enums by name, for pickle.
latest: dict[str, _core.Type] = {}

_numbers: dict[Hashable, int] = {}
_classes: dict[Hashable, Any] = {}
_LEFT_OUT = ("addRef", "deleteRef")  # Python does the counting


def _is_value(type: _core.Type) -> bool:
    return type.category in ("enum", "struct")


def _parameter_key(parameter: _core.Parameter) -> Hashable:
    type = parameter.type
    held = type and (_number(type) if _is_value(type) else type.name)
    return (
        parameter.name,
        parameter.mode,
        parameter.kind,
        parameter.element,
        parameter.dimen,
        parameter.rest,
        held,
    )


@functools.cache
def _number(type: _core.Type) -> int:
    """The same for types that say the same themselves, whatever their ancestors and other classes do."""
    methods = tuple((name, text, *map(_parameter_key, parameters)) for name, text, parameters in type.methods)
    key = (
        type.name,
        type.category,
        type.attributes,
        methods,
        *map(_parameter_key, type.fields),
        type.enumerators,
    )
    return _numbers.setdefault(key, len(_numbers))


@functools.cache
def _used_by(type: _core.Type) -> frozenset[_core.Type]:
    parameters = [*type.fields, *(each for method in type.methods for each in method[2])]
    return frozenset((*type.ancestors, *(each.type for each in parameters if each.type)))


def _key(type: _core.Type) -> Hashable:
    """A class's methods give objects of the classes that were loaded with it, so those count too."""
    reached = fresh = {type}
    while fresh and not _is_value(type):
        fresh = set().union(*map(_used_by, fresh)) - reached
        reached |= fresh
    return type.name, type.is_described, frozenset(map(_number, reached))


def _loaded_twin(described: _core.Type) -> _core.Type | None:
    loaded = _core.type_named(described.name)
    return loaded if loaded and _number(loaded) == _number(described) else None


def refuse_clashes(place: str, names: Iterable[str], spell: Callable[[str], str] = _core.keyword) -> None:
    spellings: dict[str, str] = {}
    for name in names:
        earlier = spellings.setdefault(spell(name), name)
        if earlier != name:
            raise class_of(named("sidl.io.IOException"))(
                f"{place}: '{earlier}' and '{name}' would both be called {spell(name)} in Python; rename one"
            )


def _enumerator_name(name: str) -> str:
    return "mro_" if name == "mro" else _core.keyword(name)


def _check_names(type: _core.Type) -> None:
    refuse_clashes(type.name, (method[0] for each in (type, *type.ancestors) for method in each.methods))
    refuse_clashes(type.name, (name for name, _ in type.enumerators), _enumerator_name)
    for parameters in (type.fields, *(method[2] for method in type.methods)):
        refuse_clashes(type.name, (each.name for each in parameters))


@functools.cache
def class_of(type: _core.Type) -> Any:
    if type.is_described and all(map(_loaded_twin, (type, *type.ancestors))):
        return class_of(_loaded_twin(type))
    key = _key(type)
    latest.setdefault(type.name, type)
    if key not in _classes:
        _check_names(type)
        make = {"enum": _make_enum, "struct": _make_struct}.get(type.category, _make_class)
        _classes.setdefault(key, _name(make(type), type.name))
    return _classes[key]


def set_docs(type: _core.Type, doc: str | None, members: tuple[str | None, ...]) -> None:
    """SIDL that differs only in its comments has the classes that it had."""
    is_changed = docs.get(type, (doc, members)) != (doc, members)
    docs[type] = doc, members
    if not is_changed or _key(type) not in _classes:
        return
    cls = class_of(type)
    if _is_value(type):
        cls.__doc__ = _value_doc(type, cls.__members__ if type.category == "enum" else cls.__match_args__)
    else:
        cls.__doc__ = doc
        _add_methods(cls, cls._prmi_type, members)


def _short_name(name: str) -> str:
    return _core.keyword(name.rpartition(".")[2])


def _name(cls: Any, name: str) -> Any:
    cls.__module__ = name.rpartition(".")[0]
    return cls


def _value_doc(type: _core.Type, names: Iterable[str]) -> str:
    doc, members = docs.get(type, (None, ()))
    lines = [f"{name}: {text}" for name, text in zip(names, members, strict=False) if text]
    return "\n\n".join([doc or f"The {type.category} {type.name}.", *lines])


def restore_value(name: str, *values: Any) -> Any:
    """Pickle cannot import these classes, so they go by their SIDL names."""
    if name not in latest:
        raise LookupError(f"a {name} cannot be unpickled before prmi.load has read its SIDL")
    return class_of(latest[name])(*values)


def _reduce_error(error: Any) -> Any:
    """A user's subclass can be imported. An exception of a declared class keeps its note and trace."""
    if not is_declared(type(error)):
        return Exception.__reduce__(error)
    declared = [cls for cls in type(error).__mro__ if is_declared(cls)]
    names = tuple(f"{cls.__module__}.{cls.__name__}" for cls in declared)
    return restore_error, (names, str(error), error.getTrace())


def restore_error(names: tuple[str, ...], note: str, trace: str) -> Any:
    error = _core.handle(class_by_names(names), _core.create(named("sidl.SIDLException")))
    error.setNote(note)
    for line in trace.splitlines():
        error.addLine(line)
    return caught(error)


def _make_enum(type: _core.Type) -> Any:
    members = {_enumerator_name(name): value for name, value in type.enumerators}
    make: Any = enum.IntEnum
    cls = make(_short_name(type.name), members)
    cls.__doc__ = _value_doc(type, members)
    cls.__reduce_ex__ = lambda self, _: (restore_value, (type.name, int(self)))
    return cls


def _are_equal(self: Any, other: Any) -> Any:
    if type(other) is not type(self):
        return NotImplemented
    return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in self.__match_args__)


def _make_struct(type: _core.Type) -> Any:
    names = [field.keyword for field in type.fields]
    members: dict[str, Any] = {"__doc__": _value_doc(type, names)}
    members["__reduce__"] = lambda self: (
        restore_value,
        (type.name, *(getattr(self, name) for name in names)),
    )
    if any(field.kind in ("array", "rarray") for field in type.fields):
        members["__eq__"] = _are_equal
    # Without a field(), an attribute that all classes have, such as mro, would be taken for a default.
    fields = [(name, object, dataclasses.field()) for name in names]
    return dataclasses.make_dataclass(_short_name(type.name), fields, namespace=members)


def _bases(ancestors: Iterable[_core.Type]) -> tuple[Any, ...]:
    """All of them, in one order for all classes, so that Python can join any two."""
    ordered = sorted(ancestors, key=lambda each: (each.category != "class", -len(each.ancestors), each.name))
    return tuple(map(class_of, ordered))


def _add_methods(cls: Any, type: _core.Type, members: tuple[str | None, ...]) -> None:
    members = members or (None,) * len(type.methods)
    for index, (name, signature, parameters) in enumerate(type.methods):
        given = (parameters[-1], *parameters[:-1])
        gives = ", ".join(each.keyword for each in given if each.mode != "in" and each.kind != "void")
        doc = "\n\n".join(filter(None, [members[index], f"SIDL: {signature}", gives and f"Gives: {gives}"]))
        if name not in _LEFT_OUT:
            setattr(cls, _core.keyword(name), _core.method(type, index, cls, doc, False))


def _make_class(declared: _core.Type) -> Any:
    """A server describes no ancestor's ancestors, so those that are not loaded just give their methods."""
    known = {each: _loaded_twin(each) if each.is_described else each for each in declared.ancestors}
    bases = _bases(filter(None, known.values())) or (Object,)
    members: dict[str, Any] = {"_prmi_type": declared, "__doc__": docs.get(declared, (None,))[0]}
    if declared.name == "sidl.BaseException":
        bases += (Error,)
        members["__reduce__"] = _reduce_error
    cls = type(_short_name(declared.name), bases, members)
    for each in (*reversed([each for each in known if not known[each]]), declared):
        _add_methods(cls, each, docs.get(each, (None, ()))[1])
    return cls


def class_by_names(names: tuple[str, ...]) -> Any:
    """That of an exception which has brought only the names of its class and of the ancestors."""
    types = tuple(map(_core.type_named, names))
    if types[0] and issubclass(class_of(types[0]), Error):
        return class_of(types[0])
    return _unknown_exception(names[0], tuple(filter(None, types[1:])))


@functools.cache
def _unknown_exception(name: str, ancestors: tuple[_core.Type, ...]) -> Any:
    bases = _bases(ancestors)
    return _name(type(_short_name(name), bases, {"_prmi_type": bases[0]._prmi_type}), name)
