"""Users' subclasses: which SIDL class each one is, what it lacks, and its instances.

A *declared* class is one that stands for a SIDL type. Its methods call the library.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterator
from typing import Any

from . import _core

# What the library instantiates for a declared class, or for a derived type: the latest subclass.
_chosen: dict[Any, Any] = {}
# The package's own subclasses that add to a declared class, and implement nothing.
handle_classes: dict[Any, Any] = {}

_derive = functools.cache(_core.derive)


def named(name: str) -> _core.Type:
    found = _core.type_named(name)
    assert found
    return found


def is_declared(cls: type) -> bool:
    return "_prmi_type" in vars(cls)


def nearest_declared(cls: type) -> Any:
    return next(filter(is_declared, cls.__mro__))


def _is_users(cls: type) -> bool:
    return not is_declared(cls) and "_prmi_is_root" not in vars(cls) and cls not in Exception.__mro__


def _own_attribute(classes: tuple[type, ...], name: str) -> Any:
    """What a user's class among these has of that name, or None."""
    return next((vars(cls)[name] for cls in classes if name in vars(cls) and _is_users(cls)), None)


def _lacks_twin(cls: type, twin: _core.Method) -> bool:
    """Whether this is the twin of a user's method, and there is none but that of an overridden version."""
    if not twin.name.endswith("_tl") or not any(each.primal for each in twin.inputs + twin.outputs):
        return False
    classes = [each for each in cls.__mro__ if _is_users(each)]
    versions = [place for place, each in enumerate(classes) if _primal_name(twin) in vars(each)]
    nearest = next((place for place, each in enumerate(classes) if twin.__name__ in vars(each)), None)
    return bool(versions) and (nearest is None or versions[0] < nearest <= versions[-1])


def _primal_name(twin: _core.Method) -> str:
    return _core.keyword(twin.name.removesuffix("_tl"))


def _lineage(type: _core.Type) -> tuple[_core.Type, ...]:
    return (type, *type.ancestors)


def _parent(cls: Any) -> Any:
    """The declared class that it extends, or None if it has only interfaces."""
    classes = [each for each in cls.__mro__ if is_declared(each)]
    if any(each._prmi_type.is_described for each in classes):
        raise TypeError(f"{cls.__name__} extends a type that only a server has described: prmi.load its SIDL")
    classes = [each for each in classes if each._prmi_type.category == "class"]
    for other in classes:
        if not issubclass(classes[0], other):
            names = f"{classes[0]._prmi_type.name} and {other._prmi_type.name}"
            raise TypeError(f"{cls.__name__} extends both {names}, and a SIDL class has one parent")
    return classes[0] if classes else None


def _methods(cls: Any) -> Iterator[tuple[_core.Type, _core.Method]]:
    """The declarations that its objects must answer."""
    declared = [each for each in cls.__mro__ if is_declared(each)]
    renamed = {rename[:2] for each in declared for rename in each._prmi_type.renames}
    for each in declared:
        for method in vars(each).values():
            if isinstance(method, _core.Method) and (each._prmi_type.name, method.name) not in renamed:
                yield each._prmi_type, method


def _compiled_names(type: _core.Type) -> set[str]:
    """The methods that it has from compiled classes."""
    compiled = [each for each in _lineage(type) if _core.implementer(each) == "compiled"]
    return {method[0] for each in compiled for ancestor in _lineage(each) for method in ancestor.methods}


def _find_type(cls: Any) -> _core.Type:
    """The class that it extends, if that is not compiled and lists all that it adds. Otherwise a new one."""
    parent = _parent(cls)
    base: _core.Type = parent._prmi_type if parent else named("sidl.BaseClass")
    for each in _lineage(base):
        if each.category == "class" and _core.implementer(each) is None:
            _core.implement(each)
    own = [each for each in _lineage(base) if _core.implementer(each) == "python"]
    unlisted = _compiled_names(base) - {method[0] for each in own for method in each.methods}
    overridden = {
        method.name: method
        for _, method in reversed(list(_methods(cls)))
        if method.name in unlisted
        and not method.is_static
        and (_own_attribute(cls.__mro__, method.__name__) or _lacks_twin(cls, method))
    }
    ancestors = {each.name: each for each in _lineage(base)}
    for declared in filter(is_declared, cls.__mro__):
        for interface in _lineage(vars(declared)["_prmi_type"]):
            ancestors.setdefault(interface.name, interface)
    if base in own and not overridden and len(ancestors) == len(_lineage(base)):
        return base
    name = f"python.{cls.__module__}.{cls.__name__}"
    derived = _derive(name, tuple(ancestors.values()), tuple(overridden.values()))
    _core.implement(derived)
    return derived


def _missing(cls: Any, type: _core.Type) -> list[_core.Method]:
    compiled = _compiled_names(type)
    lacking = {
        method.name: method
        for declarer, method in _methods(cls)
        if method.name not in compiled and (declarer is type or not method.is_static)
    }
    return [method for method in lacking.values() if _own_attribute(cls.__mro__, method.__name__) is None]


def adopt(cls: Any, *, is_handle: bool) -> None:
    """Takes note of a new subclass. The library may need an instance before Python has made one."""
    if is_handle:
        handle_classes[nearest_declared(cls)] = cls
    if is_declared(cls) or "_prmi_class" in vars(cls) or issubclass(cls, tuple(handle_classes.values())):
        return
    if not hasattr(cls, "_prmi_type"):
        return
    cls._prmi_class = type = _find_type(cls)
    parent = _parent(cls)
    if not parent or type is not parent._prmi_type:
        _chosen[type] = cls
    # A mere variant of an exception class is not to catch all of them.
    if parent and (not issubclass(cls, BaseException) or _missing(parent, type)):
        _chosen[parent] = cls


def implemented_type(instance: Any) -> _core.Type:
    cls = type(instance)
    if not hasattr(cls, "_prmi_type"):
        found = f"the class {instance.__name__} itself" if cls is type else cls.__name__
        raise TypeError(f"expected a SIDL object, got {'None' if instance is None else found}")
    if "_prmi_class" not in vars(cls):
        cls._prmi_class = _find_type(cls)
    implemented: _core.Type = cls._prmi_class
    return implemented


def _supply_twin(cls: Any, twin: _core.Method) -> None:
    """Has JAX differentiate the method, if this is its twin and is lacking."""
    if not _lacks_twin(cls, twin):
        return
    try:
        from . import jax
    except ImportError as error:
        lack = f"{cls.__name__} lacks {twin.name}. Write it, or install JAX to derive it."
        if not _own_attribute(cls.__mro__, twin.__name__) and twin.name not in _compiled_names(
            cls._prmi_type
        ):
            raise TypeError(lack) from error

        def lacking(*_: object) -> None:
            """Whoever overrides a method of a complete class may have no use for derivatives."""
            raise TypeError(lack)

        setattr(cls, twin.__name__, staticmethod(lacking))
        return
    setattr(cls, twin.__name__, jax.twin(vars(twin.__objclass__)[_primal_name(twin)], twin))


def _check_complete(cls: Any) -> None:
    type = vars(cls).get("_prmi_class") or cls._prmi_type
    for _, method in list(_methods(cls)):
        _supply_twin(cls, method)
    missing = [method.__name__ for method in _missing(cls, type)]
    if missing and is_declared(cls):
        raise TypeError(f"nothing implements {type.name}: write a subclass with {', '.join(missing)}")
    if missing:
        raise TypeError(f"{cls.__name__} lacks {', '.join(missing)} of {cls._prmi_type.name}")
    cls._prmi_is_complete = True


def _blank(cls: Any, args: tuple[Any, ...] = ()) -> Any:
    if "_prmi_is_complete" not in vars(cls):
        _check_complete(cls)
    root = next(each for each in cls.__mro__ if "_prmi_is_root" in vars(each))
    beyond: Any = super(root, cls)
    return beyond.__new__(cls, *args) if issubclass(cls, Exception) else beyond.__new__(cls)


def create(cls: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """What calling a class gives, before its __init__."""
    if not hasattr(cls, "_prmi_type"):
        raise TypeError(f"{cls.__name__} extends no SIDL class or interface")
    type = cls._prmi_type
    is_own = not is_declared(cls) and "_prmi_class" in vars(cls)
    if not is_own and (type.category != "class" or type.is_described):
        raise TypeError(
            f"{type.name} is {'remote' if type.is_described else 'an interface'}: write a subclass"
        )
    is_compiled = not is_own and _core.implementer(type) == "compiled"
    chosen = cls if is_own or is_compiled else _chosen.get(cls, cls)
    if (args or kwargs) and chosen.__init__ is object.__init__:
        raise TypeError(f"{chosen.__name__}() takes no arguments")
    if is_compiled:
        return _core.handle(cls, _core.create(type))
    if chosen is cls or issubclass(cls, Exception):
        return _blank(chosen, args)
    reference = _core.cast(chosen(*args, **kwargs), type)
    assert reference
    return _core.handle(cls, reference)


@functools.cache
def _with_compiled_child(cls: Any, child: Any) -> Any:
    """Calls of the methods that the compiled class has go to it, as they would from a compiled parent."""
    bases = (child,) if issubclass(child, cls) else (cls, child)
    combined = type(cls.__name__, bases, {"_prmi_class": child._prmi_type, "_prmi_is_complete": True})
    for each in reversed(child.__mro__):
        if is_declared(each) and not issubclass(cls, each):
            for index in range(len(each._prmi_type.methods)):
                method = _core.method(each._prmi_type, index, combined, None, True)
                setattr(combined, method.__name__, method)
    return combined


def allocate(type: _core.Type, declared: Any, child: Any) -> Any:
    """An instance for an object that the library makes, of that type or of a compiled class below it."""
    cls = _chosen.get(type) or _chosen.get(declared, declared)
    return _blank(cls if child is None else _with_compiled_child(cls, child))


@functools.cache
def _needs_arguments(cls: Any) -> bool:
    try:
        inspect.signature(cls.__init__).bind(None)
    except TypeError:
        return True
    return False


def initialize(instance: Any) -> None:
    """An exception's state comes from unpackObj, so it can do without its __init__."""
    cls: Any = type(instance)
    if not (isinstance(instance, Exception) and _needs_arguments(cls)):
        instance.__init__()


def inherited(instance: Any, owner: Any, name: str) -> Any:
    """What a from clause puts in that declared method's place, or a user's that comes later; or None."""
    classes = type(instance).__mro__
    for ancestor, old_name, new_name in implemented_type(instance).renames:
        if (ancestor, _core.keyword(old_name)) == (owner._prmi_type.name, name):
            return getattr(instance, _core.keyword(new_name))
    found = _own_attribute(classes[classes.index(owner) :], name)
    return found.__get__(instance, type(instance)) if hasattr(found, "__get__") else found


def overridden(instance: Any, name: str) -> Any:
    """Python's version of the method, for an object whose compiled class may have its own."""
    return getattr(super(type(instance), instance), name)


def static_function(declared: Any, name: str) -> Any:
    """That of the class's implementation, or else of one that extends it; or None."""
    for cls in (_chosen.get(declared, declared), *reversed(_chosen.values())):
        if not issubclass(cls, declared):
            continue
        _supply_twin(cls, getattr(declared, name))
        if _own_attribute(cls.__mro__, name):
            return _own_attribute(cls.__mro__, name).__get__(None, cls)
    return None
