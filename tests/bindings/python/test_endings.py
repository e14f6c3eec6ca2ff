"""Signals, and how a program ends."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import laboratory
import numpy as np
import prmi
import pytest
from laboratory import lab

# A wait that no signal ends lasts for good, so this bound need not be tight.
PROMPTLY = 10 * int(os.environ.get("TEST_SLOWDOWN", "1"))


@pytest.fixture(scope="module")
def name(launch_for_module):
    launch_for_module.start(laboratory.serve, "endings")
    return "endings"


@pytest.fixture
def never(tmp_path):
    """A path for `linger`, which holds the server until the test is over."""
    yield str(tmp_path / "over")
    (tmp_path / "over").touch()


def signal_soon(number=signal.SIGINT):
    threading.Timer(0.2, os.kill, (os.getpid(), number)).start()


def interrupted(wait, *args):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # as a notebook does before each cell
    signal_soon()
    began = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        wait(*args)
    assert time.monotonic() - began < PROMPTLY


def test_ctrl_c_ends_a_connect(name):
    interrupted(prmi.connect, "nobody")
    prmi.connect(name).close()


@pytest.mark.parametrize("wait", ["call", "result", "wait", "flush", "close"])
def test_ctrl_c_ends_a_wait_on_a_proxy(launch, name, never, wait):
    launch.run(wait_on_a_proxy, name, never, wait)


def wait_on_a_proxy(name, never, wait):
    mirror = prmi.connect(name)
    if wait == "call":
        interrupted(mirror.linger, never)
    elif wait in ("result", "wait"):
        future = mirror.linger.send(never)
        interrupted(getattr(future, wait))
        with pytest.raises(prmi.InterruptedException):
            future.result()
    else:
        future = mirror.linger.send(never)
        mirror.post([1])
        interrupted(getattr(prmi, wait), mirror)
    os._exit(0)  # the calls that it has given up are failures


def test_a_notebook_goes_on_after_ctrl_c(launch, name, never):
    launch.run(go_on, name, never)


def go_on(name, never):
    with pytest.raises(KeyboardInterrupt), prmi.connect(name) as mirror:
        signal_soon()
        mirror.linger(never)
    Path(never).touch()
    with prmi.connect(name) as mirror:
        assert mirror.ints([2])[0] == 2


def interrupt_threads(name, never):
    mirror = prmi.connect(name)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(mirror.linger, never)
        interrupted(prmi.serve)
        assert isinstance(waiting.exception(), KeyboardInterrupt)


def test_ctrl_c_ends_the_waits_of_all_threads(launch, name, never):
    launch.run(interrupt_threads, name, never)


def serve_through_signals():
    prmi.publish(laboratory.Mirror(), "signals")
    interrupted(prmi.serve)
    handled = []
    signal.signal(signal.SIGUSR1, lambda *_: handled.append(1) or signal_soon(signal.SIGTERM))
    signal.signal(signal.SIGTERM, lambda *_: handled.append(2) or prmi.stop())
    signal_soon(signal.SIGUSR1)
    prmi.serve()
    assert handled == [1, 2]
    print("serves again")
    with pytest.raises(KeyboardInterrupt):
        prmi.serve()
    with pytest.raises(SystemExit, match="3"):
        prmi.serve()


def test_signals_in_a_serve_loop(launch, never):
    server = launch.start(serve_through_signals)
    server.wait_for("serves again")
    with prmi.connect("signals") as mirror:
        future = mirror.linger.send(never)
        server.wait_for("lingers")
        server.process.send_signal(signal.SIGINT)
        with pytest.raises(prmi.LangSpecificException, match="KeyboardInterrupt"):
            future.result()
        with pytest.raises(prmi.LangSpecificException, match="SystemExit"):
            mirror.fail("exit")
    server.finish()


def fail(how):
    if "hook" in how:
        sys.excepthook = sys.__excepthook__
    if "thread" in how:
        threading.Thread(target=threading.Event().wait).start()
    if "closed" in how:
        sys.stdout.close()
    if "passed" in how:
        try:
            fail("exit")
        except SystemExit as error:
            _kept = error  # a cycle
            raise
        finally:
            time.sleep(0.1)
    if "exit" in how:
        sys.exit("one rank fails")
    raise (SystemExit if "bare" in how else ValueError)("one rank fails")


def fail_on_one_rank(name, how):
    if "early" in how and os.environ.get("PMI_RANK", os.environ.get("OMPI_COMM_WORLD_RANK")) == "1":
        fail(how)
    with prmi.connect(name) as mirror:
        watcher = Watcher(os.devnull)
        mirror.watch(watcher, 1)
        prmi.publish(watcher, f"fails {how}".replace(" ", "-"))
        if prmi.rank() == 1:
            mirror.notify(watcher)
            fail(how)
        prmi.publish(laboratory.Token(), "never")


@pytest.mark.parametrize(
    "how",
    [
        "plain",
        "early",
        "hook",
        "thread",
        "thread hook",
        "exit",
        "early exit",
        "thread exit closed",
        "thread passed",
        "bare",
        "early bare",
        "thread bare",
    ],
)
def test_a_failure_on_one_rank_ends_the_job(launch, name, how):
    job = launch.start(fail_on_one_rank, name, how, ranks=2)
    assert job.wait() != 0
    assert "one rank fails" in job.output


@pytest.mark.parametrize("failure", ["int", "sys.exit", "exit", "raise SystemExit"])
def test_a_failure_ends_a_job_that_mpi4py_has_started(launch, interpreter, failure):
    program = (
        f"import mpi4py.MPI, prmi, sys\nif prmi.rank(): {failure}('one rank fails')\nprmi.comm().Barrier()"
    )
    job = launch.start(program, ranks=2, python=interpreter("PYTHON_WITH_MPI4PY"))
    assert job.wait() != 0
    assert "one rank fails" in job.output


def fail_with_an_exit_handler(name, handler, how):
    mirror = prmi.connect(name)
    atexit.register(prmi.finalize if handler == "finalize" else mirror.close)
    mirror.notify(Watcher(os.devnull))
    if prmi.rank() == 1:
        fail(how)
    threading.Event().wait()


@pytest.mark.parametrize(
    ("handler", "how"), [("finalize", "plain"), ("close", "plain"), ("finalize", "hook")]
)
def test_an_exit_handler_does_not_hold_up_a_failed_rank(launch, name, handler, how):
    job = launch.start(fail_with_an_exit_handler, name, handler, how, ranks=2)
    assert job.wait() != 0
    assert "one rank fails" in job.output


@pytest.mark.parametrize("failure", ["leave", "raise SystemExit"])
def test_an_exit_counts_whatever_came_before_the_import(launch, failure):
    program = (
        "from sys import exit as leave\nSystemExit().code\nimport prmi, threading\n"
        f"prmi.rank()\nthreading.Thread(target=prmi.serve).start()\n{failure}(3)"
    )
    assert launch.start(program).wait() == 3


def test_the_code_of_an_exit_can_be_read_and_changed(launch):
    program = "import prmi\nerror = SystemExit(1)\nerror.code += 2\nprint(error.code)\nraise error"
    job = launch.start(program)
    assert (job.wait(), job.output) == (3, "3\n")


def test_the_code_of_an_exit_can_be_read_while_python_ends(launch):
    late = "def __del__(self, write=os.write, error=SystemExit(b'read')): write(1, error.code)"
    assert launch.run(f"import os, prmi, sys\nclass Late:\n    {late}\nsys.late = Late()") == "read"


def test_an_exit_with_an_empty_text_is_a_failure(launch, interpreter):
    program = "import mpi4py.MPI, prmi, sys; prmi.rank() and sys.exit(''); prmi.comm().Barrier()"
    assert launch.start(program, ranks=2, python=interpreter("PYTHON_WITH_MPI4PY")).wait() != 0


def test_the_child_of_a_rank_keeps_its_status(launch):
    child = "[sys.executable, '-c', 'import prmi, sys; sys.exit(3)']"
    launch.run(f"import subprocess, sys; assert subprocess.run({child}).returncode == 3", ranks=2)


def test_an_exception_that_is_only_printed_ends_nothing(launch):
    program = "import prmi, sys\ntry: 1 / 0\nexcept Exception: sys.excepthook(*sys.exc_info())\nprmi.rank()"
    assert "ZeroDivisionError" in launch.run(program, ranks=2)


CATCHES_AN_EXIT = """
import prmi, sys, threading, time
threading.Thread(target=lambda: (time.sleep(0.3), prmi.rank(), print("saved"))).start()
def main():
    try:
        sys.exit(2)
    except SystemExit as error:
        kept = error  # a cycle
        THEN
"""


@pytest.mark.parametrize(
    ("then", "end"),
    [("pass", "main()"), ("pass", "raise SystemExit(main())"), ("raise SystemExit", "main()")],
)
def test_an_exit_that_is_caught_ends_nothing(launch, then, end):
    assert launch.run(CATCHES_AN_EXIT.replace("THEN", then) + end, ranks=2).count("saved") == 2


def save_at_exit(name, path):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    atexit.register(prmi.connect(name).linger, path)
    toucher = threading.Timer(0.3, Path(path).touch)
    toucher.daemon = True
    toucher.start()
    sys.exit(3)


def test_an_exit_handler_can_call_after_a_failure(launch, name, never):
    job = launch.start(save_at_exit, name, never)
    assert (job.wait(), job.output) == (3, "")


def fail_beside_a_thread(how):
    prmi.rank()
    threading.Thread(target=prmi.serve).start()
    fail(how)


@pytest.mark.parametrize("how", ["plain", "exit", "bare"])
def test_a_failure_ends_a_program_whose_thread_waits(launch, how):
    job = launch.start(fail_beside_a_thread, how)
    assert job.wait() == 1
    assert "one rank fails" in job.output


class Watcher(lab.Watcher):
    def __init__(self, path):
        self.file = open(path, "a")  # noqa: SIM115

    def see(self, step):
        self.file.write(f"saw {step}\n")
        return 0


def end_with_calls_under_way(name, path):
    watcher = Watcher(path)
    prmi.publish(watcher, "watcher")
    prmi.connect(name).notify(watcher)


def test_the_end_runs_callbacks_and_frees_published_objects(launch, name, tmp_path):
    assert launch.run(end_with_calls_under_way, name, str(tmp_path / "seen"), ranks=2) == ""
    assert (tmp_path / "seen").read_text() == "saw 7\n" * 2


@pytest.mark.parametrize("then", ["pass", "del mirror"])
def test_a_failed_oneway_call_fails_the_program(launch, name, then):
    job = launch.start(f"import prmi; mirror = prmi.connect({name!r}); mirror.post([-1]); {then}")
    assert job.wait() == 1
    assert "negative" in job.output


def post_much(name):
    mirror = prmi.connect(name)
    for _ in range(3):
        mirror.post(np.ones(4_000_000, "i4"))


def post_from_a_forked_child(name):
    child = multiprocessing.get_context("fork").Process(target=post_much, args=[name])
    child.start()
    child.join()
    assert child.exitcode == 0


def test_a_child_of_multiprocessing_loses_no_call(launch, name):
    with prmi.connect(name) as mirror:
        before = mirror.runs()
        launch.run(post_from_a_forked_child, name)
        assert mirror.runs() == before + 3


def end_while_serving(how):
    prmi.publish(laboratory.Mirror(), how)
    if how == "daemon":
        threading.Thread(target=prmi.serve, daemon=True).start()
    else:
        prmi.serve_in_background()
    while not Path(how).exists():
        time.sleep(0.005)


@pytest.mark.parametrize("how", ["daemon", "background"])
def test_a_program_may_end_while_a_thread_serves(launch, how):
    server = launch.start(end_while_serving, how)
    with pytest.raises(prmi.NetworkException), prmi.connect(how) as mirror:
        mirror.ints([1])
        Path(how).touch()
        while True:
            mirror.ints([1])
    assert server.finish() == ""
