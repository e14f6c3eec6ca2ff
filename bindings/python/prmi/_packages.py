"""Reads SIDL, and gives its packages."""

from __future__ import annotations

import os
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from . import _classes, _core


class Package(ModuleType):
    """Its attributes are SIDL's packages and types."""

    def __init__(self, name: str, doc: str | None) -> None:
        super().__init__(name, doc)
        self._members: dict[str, Package | _core.Type] = {}

    @property
    def __all__(self) -> list[str]:
        return list(self._members)

    def __dir__(self) -> list[str]:
        return list(self._members)

    def __getattr__(self, name: str) -> Any:
        if name not in self._members:
            place = f"the SIDL package {self.__name__}" if self.__name__ else "this SIDL"
            raise AttributeError(f"{place} has no {name!r}. It has: {', '.join(self._members) or 'nothing'}")
        member = self._members[name]
        value = member if isinstance(member, Package) else _classes.class_of(member)
        setattr(self, name, value)
        return value

    def __repr__(self) -> str:
        return f"<SIDL {self.__name__ or 'packages'}: {', '.join(self._members)}>"


def read(paths: tuple[bytes, ...], text: str | None, repositories: tuple[bytes, ...]) -> dict[str, Package]:
    """The packages by name. That without a name holds the outermost."""
    packages = {"": Package("", None)}
    for name, type, doc, member_docs in _core.load(paths, text, repositories):
        if type:
            _classes.set_docs(type, doc, member_docs)
            _classes.latest[name] = type
        else:
            packages[name] = Package(name, doc)
        outer, _, own = name.rpartition(".")
        if _core.keyword(own) in packages[outer]._members:
            _classes.refuse_clashes(outer or "SIDL", (own, own[:-1] if own.endswith("_") else f"{own}_"))
        packages[outer]._members[_core.keyword(own)] = type or packages[name]
    return packages


def load(
    *paths: str | os.PathLike[str],
    text: str | None = None,
    repositories: Iterable[str | os.PathLike[str]] = (),
) -> Any:
    """Reads SIDL files or text. The result has their outermost packages as attributes.

    `repositories` are folders of more files, with types that these use. Errors are an IOException.
    """
    if not paths and text is None:
        raise TypeError("prmi.load takes the paths of SIDL files, or text=")
    folders = [repositories] if isinstance(repositories, str | os.PathLike) else repositories
    return read(tuple(map(os.fsencode, paths)), text, tuple(map(os.fsencode, folders)))[""]
