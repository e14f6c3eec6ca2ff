"""The server of test_jax.py. It has no twin of its own."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import prmi

jax.config.update("jax_enable_x64", True)
calculus = prmi.load(Path(__file__).with_name("calculus.sidl")).calculus


class Field(calculus.Field):
    def __init__(self):
        self.log = []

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


field = Field()
assert calculus.Field.half_tl(3.0, 5.0) == (1.5, 2.5)
prmi.publish(field, "field")
prmi.serve(clients=1)
