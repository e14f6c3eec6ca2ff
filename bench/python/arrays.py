"""Large arrays from Python to Python, beside the same calls from C to C: their time and peak memory."""

import ctypes
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import prmi
from measure import is_caller, print_sample, require, resident_shared, take_peak
from numpy.typing import NDArray

# Samples differ threefold, and the target allows a twentieth.
ROUNDS = 401
ROWS = 4096
# While the clock runs, only every 256th row and column gets a new stamp and is looked at.
GLANCE = 256

Matrix = NDArray[np.float64]

work = sys.argv[2]
race = prmi.load(Path(__file__).with_name("race.sidl")).race
in_c = ctypes.CDLL(os.environ["top_builddir"] + "/bench/python/.libs/librace.so")
in_c.race_take.restype = ctypes.c_int64


def elements(shape: tuple[int, ...], lower: tuple[int, ...], stamp: int, step: int) -> Matrix:
    """What every step-th row and column of a share must hold."""
    i, j = (np.arange(lower[dim], lower[dim] + shape[dim], step, dtype=np.float64) for dim in (0, 1))
    return (stamp + i + ROWS * j[:, None]).T


class InPython(race.InPython):  # type: ignore[name-defined,misc]
    def __init__(self) -> None:
        # Resident from the start, so that it counts for C's peak as C's counts for Python's.
        self.kept = np.ones((ROWS, ROWS // 2 if work == "python-out" else 0), order="F")

    def take(self, a: Matrix, stamp: int, step: int) -> int:
        return int(np.count_nonzero(a[::step, ::step] == elements(a.shape, prmi.lower(a), stamp, step)))

    def give(self, columns: int, stamp: int, step: int) -> Matrix:
        self.kept[::step, ::step] = elements((ROWS, columns), (0, 0), stamp, step)
        return self.kept

    def peak(self) -> int:
        return take_peak()


class Caller:
    """A block of rows, which goes to the callees' blocks of columns or comes from them."""

    def __init__(self, proxy: Any, columns: int) -> None:
        self.proxy, self.columns, self.stamp = proxy, columns, 0
        self.rows = ROWS // prmi.size()
        self.lower = (self.rows * prmi.rank(), 0)
        self.a = np.empty((self.rows, columns), order="F")
        self.address = ctypes.c_void_p(self.a.ctypes.data)

    def take(self, way: str, step: int) -> float:
        self.stamp += 1
        self.a[::step, ::step] = elements(self.a.shape, self.lower, self.stamp, step)
        start = time.perf_counter()
        if way == "c":
            right = in_c.race_take(self.address, self.lower[0], self.rows, self.columns, self.stamp, step)
        else:
            right = self.proxy.take(prmi.at(self.a, self.lower), self.stamp, step)
        seconds = time.perf_counter() - start
        require(right == ROWS * self.columns // step**2, "the callee was given wrong elements")
        return seconds

    def give(self, way: str, step: int) -> float:
        self.stamp += 1
        start = time.perf_counter()
        if way == "c":
            in_c.race_give(self.address, self.columns, self.stamp, step)
        else:
            self.proxy.give(self.columns, self.stamp, step, out={"a": self.a})
        seconds = time.perf_counter() - start
        expected = elements(self.a.shape, self.lower, self.stamp, step)
        require(np.array_equal(self.a[::step, ::step], expected), "the caller got wrong elements")
        return seconds


def report(name: str, way: str, value: float) -> None:
    if prmi.rank() == 0:
        print_sample(name, way, value)


def compare(proxy: Any, call: Callable[[str, int], float]) -> None:
    call("c", 1)  # Now all arrays are resident.
    shared = resident_shared()  # It counts for the callees, who have it too.
    # C goes first, so that a copy that is kept cannot count for it.
    for way in "c", "python":
        proxy.peak()
        take_peak()
        call(way, GLANCE)
        report(f"{work}-memory", way, take_peak() - shared + proxy.peak())
    for _ in range(ROUNDS):
        for way in "c", "python":
            report(work, way, call(way, GLANCE))
    for way in "c", "python":
        call(way, 1)


if is_caller():
    with race.InPython.connect(work) as proxy:
        in_c.race_connect(f"{work}-c".encode())
        caller = Caller(proxy, ROWS if work == "python-matrix" else ROWS // 2)
        compare(proxy, caller.give if work == "python-out" else caller.take)
        in_c.race_close()
else:
    prmi.publish(InPython(), work)
    in_c.race_publish(f"{work}-c".encode())
    prmi.serve(clients=2)
    in_c.race_close()
