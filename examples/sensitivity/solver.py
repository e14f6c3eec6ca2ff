"""The solver in JAX. It has only `run`; JAX derives the twin, `run_tl`."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import prmi
from mpi4py import MPI

jax.config.update("jax_enable_x64", True)
sensitivity = prmi.load(Path(__file__).with_name("sensitivity.sidl")).sensitivity


@jax.custom_jvp
def with_halo(u: jax.Array) -> jax.Array:
    """This rank's rows, with a neighbour's row above and below them, and cold cells all round the plate."""
    comm = prmi.comm()
    above = comm.rank - 1 if comm.rank > 0 else MPI.PROC_NULL
    below = comm.rank + 1 if comm.rank < comm.size - 1 else MPI.PROC_NULL
    strip = np.pad(np.ascontiguousarray(u), 1)
    comm.Sendrecv(strip[-2], below, recvbuf=strip[0], source=above)
    comm.Sendrecv(strip[1], above, recvbuf=strip[-1], source=below)
    return jnp.asarray(strip)


# JAX cannot see into MPI. But an exchange is linear, so the derivatives go the same way as the values.
with_halo.defjvp(lambda values, tangents: (with_halo(*values), with_halo(*tangents)))


@jax.jit
def step(strip: jax.Array, rate: float) -> jax.Array:
    u = strip[1:-1, 1:-1]
    return u + rate * (strip[:-2, 1:-1] + strip[2:, 1:-1] + strip[1:-1, :-2] + strip[1:-1, 2:] - 4 * u)


class Solver(sensitivity.Solver):
    def run(self, u: jax.Array, conductivity: float, steps: int) -> tuple[jax.Array, jax.Array]:
        for _ in range(steps):
            u = step(with_halo(u), conductivity)
        return jnp.sum(u**2), u  # reduce[sum] adds up the ranks' sums, and their derivatives


prmi.publish(Solver(), "sensitivity")
prmi.serve(clients=1)
