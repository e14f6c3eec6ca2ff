"""Jobs: a program starts another, connects to it, and ends it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, TypeVar, overload

from ._builtin import sidl
from ._library import start
from ._objects import Object, cast

T = TypeVar("T", bound=Object)
Word = str | os.PathLike[str]


def _words(values: Iterable[Word], who: str) -> list[str]:
    if isinstance(values, str | bytes | os.PathLike):
        raise TypeError(f"{who} takes a list of words, not the single {values!r}")
    return [os.fspath(value) for value in values]


class Job(sidl.prmi.Job, handle=True):
    """A parallel program that this cohort starts, and that does not outlive it. All ranks make each call.

    With a command it starts at once. `memory_per_rank` is in bytes.
    """

    def __init__(
        self,
        command: Iterable[Word] | None = None,
        *,
        ranks: int | None = None,
        cores_per_rank: int | None = None,
        memory_per_rank: int | None = None,
        hosts: Iterable[str] | None = None,
    ) -> None:
        start()
        if ranks is not None:
            self.setRanks(ranks)
        if cores_per_rank is not None:
            self.setCoresPerRank(cores_per_rank)
        if memory_per_rank is not None:
            self.setMemoryPerRank(memory_per_rank)
        if hosts is not None:
            self.setHosts(hosts)
        if command is not None:
            self.start(command)

    def setHosts(self, hosts: Iterable[str]) -> None:
        """The hosts that it may run on; none for any."""
        super().setHosts(_words(hosts, "Job.setHosts"))

    def start(self, command: Iterable[Word]) -> None:
        """Launches a program and its arguments, which no shell reads, and returns at once."""
        super().start(_words(command, "Job.start"))

    @overload  # type: ignore[override]
    def connect(self, name: str) -> Any: ...
    @overload
    def connect(self, name: str, cls: type[T]) -> T: ...
    def connect(self, name: str, cls: type[Object] | None = None) -> Any:
        """A proxy of what this job publishes under that name. Without a class, the job describes it."""
        proxy = super().connect(name)
        if cls is None:
            return proxy
        typed = cast(proxy, cls)
        if typed is None:
            raise TypeError(f"the object at {name!r} is no {cls._prmi_type.name}")
        return typed
