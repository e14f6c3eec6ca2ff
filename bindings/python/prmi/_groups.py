"""Groups: one process calls a method of many objects."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from . import _core
from ._builtin import sidl
from ._library import sidl_name


class Group(sidl.prmi.Group, handle=True):
    """A list of objects, local or remote, that are called together."""

    def __init__(self, members: Iterable[Any] = ()) -> None:
        for member in members:
            self.add(member)

    def __len__(self) -> int:
        return self.getSize()

    def __iter__(self) -> Iterator[Any]:
        return map(self.getMember, range(len(self)))

    def call(
        self, method: str, /, *args: Any, reduce: str | dict[str, str] | None = None, **kwargs: Any
    ) -> Any:
        """Calls the method of every member. Each value that it gives comes as a list, or reduced.

        An argument `prmi.each(values)` gives call i values[i], and call i goes to member i modulo the size.
        `reduce` is "sum", "prod", "min", "max", "and" or "or": for all values, or in a dict by their names.
        """
        if isinstance(reduce, dict):
            reduce = {sidl_name(name): word for name, word in reduce.items()}
        return _core.group_call(self, sidl_name(method), args, kwargs, reduce)
