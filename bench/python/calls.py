"""One double there and back by a call, beside mpi4py's Send and Recv between the same two processes."""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import prmi
from measure import is_caller, print_sample, require

ROUNDS = 151
TRIPS = 5000

work = sys.argv[2]
echo = prmi.load(text="package echo version 1.0 { class Echo { collective double next(in double x); } }").echo


class Echo(echo.Echo):  # type: ignore[name-defined,misc]
    def next(self, x: float) -> float:
        return x + 1


def by_calls(target: Any) -> float:
    x = 0.0
    if is_caller():
        for _ in range(TRIPS):
            x = target.next(x)
    else:
        prmi.serve(calls=TRIPS, of=target)
    return x


def by_messages(comm: Any, datatype: Any) -> float:
    """The peer only passes its buffer back and forth, and the callee's one addition shows that it did."""
    x = np.zeros(1)
    message = x if datatype is None else [x, datatype]
    if is_caller():
        for _ in range(TRIPS):
            comm.Send(message, 1)
            comm.Recv(message, 1)
    else:
        for _ in range(TRIPS - 1):
            comm.Recv(message, 0)
            comm.Send(message, 0)
        comm.Recv(message, 0)
        x += TRIPS
        comm.Send(message, 0)
    return float(x[0])


def peers() -> dict[str, Callable[[], float]]:
    if "BENCH_MPI4PY" not in os.environ:
        return {}
    import mpi4py

    mpi4py.rc.thread_level = "funneled"  # Its default makes MPI take locks.
    from mpi4py import MPI

    return {
        "mpi4py": lambda: by_messages(MPI.COMM_WORLD, None),
        "mpi4py-typed": lambda: by_messages(MPI.COMM_WORLD, MPI.DOUBLE),
    }


def compare(ways: dict[str, Callable[[], float]]) -> None:
    for turn in range(1 + ROUNDS):
        for way, run in ways.items():
            start = time.perf_counter()
            x = run()
            seconds = time.perf_counter() - start
            if is_caller():
                require(x == TRIPS, f"a wrong number came back by {way}")
                if turn > 0:
                    print_sample(work, way, seconds / TRIPS)


others = peers()
if is_caller():
    with echo.Echo.connect(work) as proxy:
        compare({"prmi": lambda: by_calls(proxy)} | others)
else:
    server = Echo()
    prmi.publish(server, work)
    compare({"prmi": lambda: by_calls(server)} | others)
    prmi.serve(clients=1)
