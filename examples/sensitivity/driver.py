"""The driver in JAX. It differentiates through either solver:

prmi run -n 3 python3 solver.py : -n 2 python3 driver.py
"""

import sys

import jax
import jax.numpy as jnp
import prmi
import prmi.jax

jax.config.update("jax_enable_x64", True)
ROWS, COLUMNS, STEPS = 40, 60, 20
CONDUCTIVITY, NUDGE = 0.2, 1e-5

# This rank has some columns of a plate with a hot spot. The solver's ranks have rows.
first, end = (COLUMNS * rank // prmi.size() for rank in (prmi.rank(), prmi.rank() + 1))
i, j = jnp.ogrid[:ROWS, first:end]
plate = 100 * jnp.exp(-((i - 15) ** 2 + (j - 25) ** 2) / 50)

with prmi.connect("sensitivity") as solver:
    run = prmi.jax.wrap(solver.run)

    @jax.jit
    def heat(conductivity: float) -> tuple[jax.Array, jax.Array]:
        """The plate's root mean square temperature after the run, and this rank's columns."""
        squares, u = run(prmi.at(plate, (0, first)), conductivity, STEPS)
        return jnp.sqrt(squares / (ROWS * COLUMNS)), u

    _, tangents = jax.jvp(heat, (CONDUCTIVITY,), (1.0,))
    more, less = heat(CONDUCTIVITY + NUDGE), heat(CONDUCTIVITY - NUDGE)

differences = [(a - b) / (2 * NUDGE) for a, b in zip(more, less, strict=True)]
right = all(jnp.allclose(a, b, rtol=1e-6, atol=1e-6) for a, b in zip(tangents, differences, strict=True))
print(
    f"derivative {tangents[0]:.7e} by the tangent, {differences[0]:.7e} by centred differences;"
    f" columns {first} to {end - 1} {'agree' if right else 'DIFFER'}"
)
sys.exit(0 if right else 1)
