"""The classes of audience.sidl, whose comments say what each method does."""

import sys

import numpy as np
from common import audience, expect_array


class Fan(audience.Fan):
    heard = 0

    def hear(self, word, v):
        self.heard += 1
        if word == "bad":
            raise audience.Boo("boo")
        expect_array(v, 3, [1, 2], np.float64)
        v *= 2
        return len(word), v

    def getHeard(self):
        return self.heard


# super() finds a compiled Actor by itself. One in Python is inherited from as usual.
PYTHON_PARENTS = [sys.modules["stage_classes"].Actor] if "stage_classes" in sys.modules else []


class Understudy(*PYTHON_PARENTS, audience.Understudy):
    def name(self):
        return "understudy/" + super().name()

    def lines(self):
        return super().lines() + 1
