"""The server of lab.sidl."""

import time
from pathlib import Path

import numpy as np
import prmi

SIDL = Path(__file__).with_name("lab.sidl")
lab = prmi.load(SIDL).lab


class Token(lab.Token):
    alive = 0

    def __init__(self, value=0):
        self.value = value
        Token.alive += 1

    def __del__(self):
        type(self).alive -= 1

    def getValue(self):
        return self.value


def divide(x, y):
    return x / y


class Mirror(lab.Mirror):
    def __init__(self):
        self.kept, self.own, self.count_of_runs = [], None, 0

    def echo(self, a):
        return a

    spread = floats = chars = any = sample = echo

    def twice(self, a):
        return 2 * a

    def negate(self, a):
        a *= -1

    def swap(self, a, b):
        return b[::-1], a

    def spoil(self, a):
        a *= 2
        return a.sum()

    def evens(self):
        prmi.new_array("lambda_", 3)
        return 2 * prmi.part("lambda_").indices(0)

    def bump(self, a):
        a += np.arange(len(a))[:, None]

    def dot(self, x, y):
        return x @ y

    def ints(self, a):
        self.count_of_runs += 1
        return a

    def count(self, a):
        return a + 1

    def flip(self, a):
        return ~a

    def ramp(self, n):
        prmi.new_array("u", n)
        return prmi.part("u").indices(0) * 1.5, np.arange(n) % 2 == 1

    def scalars(self, *values):
        return repr(values)

    def pass_(self, one, other):
        return 10 * one + other

    def keep(self, *arrays):
        self.kept.append(arrays)
        return [array.sum() for array in self.kept[0]]

    def state(self, n):
        if self.own is None or len(self.own) != n:
            self.own = np.zeros(n)
        self.own += 1
        return self.own

    def fail(self, how):
        if how == "flood":
            raise lab.Flood(f"rank {prmi.rank()} is wet")
        if how == "cancel":
            raise GeneratorExit
        if how == "exit":
            raise SystemExit(3)
        divide(1, 0)

    def post(self, a):
        self.count_of_runs += 1
        if a[0] < 0:
            raise lab.Spill("negative")

    def wrong(self, how):
        return {"count": 1, "text": (1, "x"), "none": (1, None), "rank": (1, np.zeros((2, 2)))}[how]

    def runs(self):
        return self.count_of_runs

    def token(self, value):
        return Token(value)

    def tokens(self):
        return Token.alive

    def watch(self, watcher, step):
        return watcher.see(step)

    def notify(self, watcher):
        watcher.see(7)

    def linger(self, path):
        print("lingers")
        while not Path(path).exists():
            time.sleep(0.005)

    def rank(self):
        return prmi.rank()


def serve(name, clients=None):
    prmi.publish(Mirror(), name)
    prmi.serve(clients=clients)
