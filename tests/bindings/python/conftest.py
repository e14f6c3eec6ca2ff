"""Starts the other processes of a test. pytest's own process can be a client or a server of one rank."""

import inspect
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

SECONDS = int(os.environ.get("TEST_SECONDS", 60 * int(os.environ.get("TEST_SLOWDOWN", "1"))))
os.environ["PRMI_CONNECT_SECONDS"] = str(SECONDS)
# MPI adds to the environment of a process that starts it, and its children must not take that for theirs.
ENVIRONMENT = dict(os.environ)


class Job:
    """One program, whose output goes to a file."""

    def __init__(self, command, environment):
        self.command = command
        self.log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=subprocess.STDOUT,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
        )

    @property
    def output(self):
        size = os.fstat(self.log.fileno()).st_size
        return os.pread(self.log.fileno(), size, 0).decode(errors="replace")

    def wait_for(self, text):
        deadline = time.monotonic() + SECONDS
        while text not in self.output:
            has_ended = self.process.poll() is not None
            assert text in self.output or (not has_ended and time.monotonic() < deadline), self.output
            time.sleep(0.005)

    def wait(self):
        """Gives the exit status."""
        try:
            return self.process.wait(SECONDS)
        except subprocess.TimeoutExpired:
            pytest.fail(f"{shlex.join(self.command)} hangs:\n{self.output}")

    def finish(self):
        """Requires success, and gives the output."""
        assert self.wait() == 0, self.output
        return self.output

    def kill(self):
        if self.process.poll() is None:
            for each in tree(self.process.pid):
                subprocess.run(["kill", "-KILL", str(each)], capture_output=True, check=False)
            self.process.wait()
        print(f"{shlex.join(self.command)} has ended with {self.process.returncode}:\n{self.output}")
        self.log.close()


def tree(process):
    children = subprocess.run(["pgrep", "-P", str(process)], capture_output=True, check=False).stdout.split()
    return [process, *(each for child in children for each in tree(int(child)))]


class Launcher:
    def __init__(self):
        self.jobs = []

    def start(self, program, *arguments, ranks=None, python=sys.executable, env=()):
        """Starts a function of a module, Python source or a command's words: by mpiexec if it has `ranks`.

        The arguments of a function must be literals.
        """
        if callable(program):
            path = Path(inspect.getfile(program))
            arguments, program = (
                (),
                (
                    f"import sys; sys.path.insert(0, {str(path.parent)!r}); "
                    f"import {path.stem}; {path.stem}.{program.__name__}(*{arguments!r})"
                ),
            )
        words = [python, "-u", "-c", program] if isinstance(program, str) else program
        command = [*map(str, words), *map(str, arguments)]
        environment = {**ENVIRONMENT, "OMPI_MCA_mpi_yield_when_idle": "1", **dict(env)}
        environment["OMPI_MCA_orte_tmpdir_base"] = tempfile.mkdtemp(prefix=".mpi.", dir=".")
        if ranks:
            environment["LD_PRELOAD"] = f"{environment['top_builddir']}/tests/support/yield.so"
            command = [environment["MPIEXEC"], "-n", str(ranks), *command]
        self.jobs.append(Job(command, environment))
        return self.jobs[-1]

    def run(self, program, *arguments, **options):
        """The same, but waits for its success, and gives its output."""
        return self.start(program, *arguments, **options).finish()


def launcher():
    made = Launcher()
    yield made
    for job in made.jobs:
        job.kill()


launch = pytest.fixture(launcher, name="launch")
launch_for_module = pytest.fixture(launcher, name="launch_for_module", scope="module")


@pytest.fixture(scope="session")
def interpreter():
    """interpreter("PYTHON_WITH_JAX") gives that one, or skips the test."""

    def find(variable):
        if os.environ.get(variable, "no") == "no":
            pytest.skip(f"there is no {variable}")
        return os.environ[variable]

    return find
