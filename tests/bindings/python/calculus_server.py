"""The server of test_jax.py. JAX derives nearly all of its twins."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import prmi

jax.config.update("jax_enable_x64", True)
calculus = prmi.load(Path(__file__).with_name("calculus.sidl")).calculus


class Base(calculus.Field):
    def keep(self, x):
        self.kept = x, 0.0

    def keep_tl(self, x, x_tl):
        self.kept = x, x_tl

    def recall(self):
        return 2 * self.kept[0]

    def recall_tl(self):
        return 2 * self.kept[0], 2 * self.kept[1]

    def power(self, x):
        return x**2

    def power_tl(self, x, x_tl):
        return x**2, 2 * x * x_tl


class Field(Base):
    def __init__(self):
        self.log = []

    def power(self, x):
        return x**3

    def first(self, numbers):
        return numbers[0]

    def bend(self, u, k, power):
        assert type(power) is int
        u = jnp.sin(k * u) ** power
        return u.sum(), u

    def square(self, x, scale):
        y = prmi.new_array("y", prmi.part("x").shape) + scale * x**2
        return y, 7, y.sum(), len(x)

    def shift(self, x):
        return prmi.at(x**2, prmi.lower(x)[0] + 10)

    def cube(self, x, optional, unit):
        self.log.append(float(len(unit)))
        return x**3 + (0 if optional is None else optional.sum())

    def describe(self, x, unit):
        return 3 * x, unit + "/s", calculus.Summary(x**2, unit), self

    def squash(self, u):
        u *= u

    def weigh(self, summary):
        return summary.square

    def turn(self, x, z):
        return jnp.sum(x**2) * z

    @staticmethod
    def half(x):
        return x / 2

    def note(self, x):
        self.log.append(x)

    post = note

    def takeLog(self):
        log, self.log = self.log, []
        return np.array(log)

    def refuse(self, x):
        raise calculus.Refused(f"not {x}")

    def allowDoubles(self, allowed):
        jax.config.update("jax_enable_x64", allowed)


assert calculus.Field.half_tl(3.0, 5.0) == (1.5, 2.5)  # before there is an instance
prmi.publish(Field(), "field")
prmi.serve(clients=1)
