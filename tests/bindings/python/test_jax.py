"""prmi.jax: two ranks of JAX call three. JAX is slow to start, so one run has all the checks."""

import re
from pathlib import Path

import laboratory
import pytest

CLIENT, SERVER = (Path(__file__).with_name(f"calculus_{side}.py") for side in ("client", "server"))
CHECKS = re.findall(r"^def (check_\w+)", CLIENT.read_text(), re.MULTILINE)


@pytest.fixture(scope="module")
def jobs(launch_for_module, interpreter):
    python = interpreter("PYTHON_WITH_JAX")
    server = launch_for_module.start([python, SERVER], ranks=3)
    client = launch_for_module.start([python, CLIENT], ranks=2)
    client.wait()
    return client, server


@pytest.mark.parametrize("check", CHECKS)
def test_both_ranks_pass(jobs, check):
    client, server = jobs
    assert client.output.count(f"passed {check}\n") == 2, client.output + server.output


def test_both_programs_end_well(jobs):
    for job in jobs:
        assert "Traceback" not in job.finish()


# JAX defers a call only while its input is still being computed, so nothing may be compiled in between.
FAILING = """
import jax, jax.numpy as jnp, prmi, prmi.jax, time
mirror = prmi.connect("pending")
if prmi.rank() == 1:
    late = jax.jit(lambda a: jax.lax.fori_loop(0, 1000, lambda _, a: jnp.cos(a @ a), a)[0].astype(int))
    call = jax.jit(prmi.jax.wrap(mirror.ints, shapes={"_retval": 300})).lower(jnp.ones(300, int)).compile()
    call(late(jnp.ones((300, 300))))
    raise ValueError("one rank fails")
time.sleep(1000)
"""


def test_a_failure_ends_the_job_while_a_jitted_call_waits(launch, interpreter):
    launch.start(laboratory.serve, "pending")
    job = launch.start(FAILING, ranks=2, python=interpreter("PYTHON_WITH_JAX"))
    assert job.wait() != 0
    assert "one rank fails" in job.output
