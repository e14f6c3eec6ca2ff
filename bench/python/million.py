"""A million calls with arrays, objects and exceptions, and how much each side's memory grows meanwhile."""

import sys
from typing import Any

import numpy as np
import prmi
from measure import is_caller, print_sample, require, resident
from numpy.typing import NDArray

CALLS = 1_000_000
CALLS_A_CYCLE = 100
# Caches and allocators fill during these, before the million.
WARMING_CYCLES = 500

SIDL = """
package shop version 1.0 {
  class Refused extends sidl.SIDLException {}
  interface Token { int number(); }
  interface Shop {
    collective nonblocking void twice(in parallel array<double,1> x, out parallel[like x] array<double,1> y);
    collective string count(inout array<int,2> counts, in array<string,1> words);
    collective Token issue(in int number);
    collective int redeem(in Token token);
    collective void refuse(in array<double,1> x) throws Refused;
    collective void stumble(in array<double,1> x);
    collective long resident();
  }
}
"""

Vector = NDArray[np.float64]

work = sys.argv[2]
shop = prmi.load(text=SIDL).shop


class Token(shop.Token):  # type: ignore[name-defined,misc]
    def __init__(self, number: int) -> None:
        self.value = number

    def number(self) -> int:
        return self.value


class Shop(shop.Shop):  # type: ignore[name-defined,misc]
    def twice(self, x: Vector) -> Vector:
        return 2 * x

    def count(self, counts: NDArray[np.int32], words: NDArray[np.object_]) -> tuple[str, NDArray[np.int32]]:
        return " ".join(words), counts + 1

    def issue(self, number: int) -> Token:
        return Token(number)

    def redeem(self, token: Token) -> int:
        return token.number()

    def refuse(self, x: Vector) -> None:
        raise shop.Refused(f"not {x[0]}")

    def stumble(self, x: Vector) -> None:
        raise ValueError(f"not {x[0]}")

    def resident(self) -> int:
        return resident()


def require_failure(method: Any, x: Vector, expected: type[Exception]) -> None:
    try:
        method(x)
    except expected as error:
        require(f"not {x[0]}" in str(error), "an exception has a wrong note")
    else:
        require(False, "an exception is missing")


def cycle(proxy: Any, number: int) -> None:
    """Of its calls, 88 pass arrays, 8 throw, 3 pass objects, and one is a callback."""
    x, counts = np.full(100, float(number)), np.zeros((3, 4), np.int32)
    for _ in range(42):
        require(proxy.twice(x)[99] == 2 * number, "an array is wrong")
        require(proxy.count(counts, ["a", "b"])[0] == "a b", "a string is wrong")
    require((counts == 42).all(), "an inout array is wrong")
    for _ in range(4):
        require(proxy.twice.send(x).result()[0] == 2 * number, "a future's array is wrong")
        require_failure(proxy.refuse, x, shop.Refused)
        require_failure(proxy.stumble, x, prmi.LangSpecificException)
    with proxy.issue(number) as token:
        require(proxy.redeem(token) == number, "the callee's object is wrong")
    require(proxy.redeem(Token(number)) == number, "the caller's object is wrong")


if is_caller():
    with shop.Shop.connect(work) as proxy:
        for number in range(WARMING_CYCLES):
            cycle(proxy, number)
        before = resident(), proxy.resident()
        for number in range(CALLS // CALLS_A_CYCLE):
            cycle(proxy, number)
        print_sample(work, "caller", max(resident() - before[0], 0))
        print_sample(work, "callee", max(proxy.resident() - before[1], 0))
else:
    prmi.publish(Shop(), work)
    prmi.serve(clients=1)
