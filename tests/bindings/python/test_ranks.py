"""Several ranks and threads: wrong arguments, garbage, and the ways to connect and serve."""

import gc
import os
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import laboratory
import numpy as np
import prmi
import pytest
from laboratory import lab


@pytest.fixture(scope="module")
def name(launch_for_module):
    launch_for_module.start(laboratory.serve, "ranks", ranks=2)
    return "ranks"


def make_wrong_calls(name):
    mirror, is_wrong = prmi.connect(name), prmi.rank() == 1
    kind = TypeError if is_wrong else prmi.PreViolation
    words = r"lab\.Mirror\.\w+, argument 'a': expected an array"
    runs = mirror.runs()
    with pytest.raises(kind, match=words):
        mirror.ints("x" if is_wrong else [1])
    with pytest.raises(kind, match="lacks the argument 'a'"):
        mirror.ints(*([] if is_wrong else [[1]]))
    with pytest.raises(kind, match=words):
        mirror.spread(prmi.at(np.zeros(2 if is_wrong else (2, 2)), (2 * prmi.rank(), 0)))
    future = mirror.echo.send("x" if is_wrong else [[1]])
    with pytest.raises(kind, match=words):
        future.result()
    if is_wrong:
        with pytest.raises(TypeError, match=words):
            mirror.post("x")
    else:
        mirror.post([1])
    with pytest.raises(prmi.PreViolation, match=words):
        prmi.flush(mirror)
    if is_wrong:
        with pytest.raises(TypeError, match="linger"):
            mirror.linger(1)  # independent
    assert mirror.ints([5]).tolist() == [5]
    assert mirror.runs() == runs + 1


def test_a_wrong_argument_on_one_rank_raises_on_all(launch, name):
    launch.run(make_wrong_calls, name, ranks=3)


def test_a_wrong_argument_of_a_single_rank_leaves_nothing_behind(name):
    with prmi.connect(name) as mirror:
        for method in mirror.post, mirror.echo.send:
            with pytest.raises(TypeError):
                method("x")


def drop_proxies_unevenly():
    gc.disable()
    other, mirror = prmi.connect("garbage"), prmi.connect("garbage")
    token = mirror.token(4)
    mirror.post([1])
    if prmi.rank() == 0:
        mirror.cycle = mirror
        del mirror, token
        gc.collect()
    else:
        assert (mirror.rank(), token.getValue()) == (1, 4)
    assert other.ints([1]).tolist() == [1]
    if prmi.rank() == 1:
        assert (mirror.rank(), token.getValue()) == (1, 4)
    other.close()


def test_a_proxy_may_be_garbage_on_one_rank(launch):
    server = launch.start(laboratory.serve, "garbage", 2, ranks=2)
    launch.run(drop_proxies_unevenly, ranks=2)
    server.finish()


def test_a_client_needs_no_sidl(launch, name):
    program = f"""if True:
        import prmi, pytest, types
        with prmi.connect({name!r}) as mirror:
            spot = types.SimpleNamespace(x=1, lambda_="a")
            back = mirror.sample(types.SimpleNamespace(spot=spot, heat=5, counts=[2]))
            assert (back.heat.name, back.spot.lambda_, back.counts.tolist()) == ("warm", "a", [2])
            assert mirror.token(8).getValue() == 8
            assert repr(mirror) == "<remote lab.Mirror>" and prmi.peer_size(mirror) == 2
            assert prmi.Group([mirror.token(1), mirror.token(2)]).call("getValue", reduce="sum") == 3
            with pytest.raises(prmi.SIDLException) as caught:
                mirror.fail("flood")
            assert type(caught.value).__name__ == "Flood" and caught.value.isType("lab.Spill")
    """
    launch.run(program)


def test_loaded_sidl_is_checked_against_the_servers(name):
    with prmi.connect(name) as mirror:
        assert isinstance(mirror, lab.Mirror)
    with pytest.raises((TypeError, prmi.Error), match=r"lab\.Token"):
        lab.Token.connect(name)


def test_urls_connect_too(name):
    with prmi.connect(name) as mirror:
        urls = prmi.urls(mirror)
    with (
        prmi.connect(urls) as whole,
        lab.Mirror.connect(urls[1]) as second,
        prmi.connect(urls[1]) as described,
    ):
        assert (whole.rank(), second.rank(), described.rank()) == (0, 1, 1)
        assert prmi.is_remote(second)


def test_close_raises_what_has_failed(name):
    mirror = prmi.connect(name)
    other_handle = lab.Mirror.cast(mirror)
    mirror.post([-1])
    with pytest.raises(lab.Spill, match="negative"):
        mirror.close()
    mirror.close()
    other_handle.close()


def test_a_waiting_thread_holds_up_no_other(launch, name, tmp_path):
    server = launch.start(laboratory.serve, "slow", 1)
    with prmi.connect("slow") as slow, prmi.connect(name) as quick, ThreadPoolExecutor() as pool:
        waiting = pool.submit(slow.linger, str(tmp_path / "go"))
        server.wait_for("lingers")
        assert quick.ints([1]).tolist() == [1]
        assert not waiting.done()
        (tmp_path / "go").touch()
        waiting.result()
    server.finish()


class Watcher(lab.Watcher):
    def see(self, step):
        return step + 1


def call_from_threads(name):
    def work(mirror, number):
        watcher = Watcher()
        for step in range(20):
            a = np.full((3, 50), 100.0 * number + step)
            np.testing.assert_array_equal(mirror.spread(prmi.at(a, (3 * prmi.rank(), 0))), np.vstack([a, a]))
            assert mirror.watch(watcher, step) == step + 1

    mirrors = [prmi.connect(name) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(work, mirrors, range(3)))


def test_threads_call_on_different_proxies_at_once(launch, name):
    launch.run(call_from_threads, name, ranks=2)


def serve_in_each_way():
    mirror = laboratory.Mirror()
    prmi.publish(mirror, "ways")
    prmi.serve(calls=2, of=mirror)
    assert mirror.count_of_runs == 2
    prmi.serve(calls=1, of=mirror.pass_)
    assert mirror.count_of_runs == 3
    while mirror.count_of_runs < 4:
        prmi.poll()
        assert not prmi.take_stop()
    stopped = threading.Event()
    mirror.runs = lambda: prmi.stop() or stopped.set() or threading.get_native_id()
    prmi.serve_in_background()
    prmi.serve_in_background()  # as when a notebook's cell runs twice
    print("serves")
    stopped.wait()
    prmi.finalize()


def test_each_serve_loop_ends_when_it_should(launch):
    server = launch.start(serve_in_each_way)
    with prmi.connect("ways") as mirror:
        for _ in range(3):
            mirror.ints([1])
        mirror.pass_(1, 2)
        mirror.ints([1])
        server.wait_for("serves")
        assert mirror.runs() != server.process.pid
    server.finish()
    with pytest.raises(TypeError, match="both calls= and of="):
        prmi.serve(calls=1)


def serve_again_after_one_ranks_stop():
    prmi.publish(laboratory.Token(5), "again")
    prmi.serve_in_background()
    if prmi.rank() == 1:
        prmi.stop()
    prmi.serve_in_background()
    print("serves")
    prmi.serve(clients=0)


def test_a_background_loop_that_was_stopped_starts_anew(launch):
    server = launch.start(serve_again_after_one_ranks_stop, ranks=2, env={"PRMI_STALL_SECONDS": "0.2"})
    server.wait_for("for its serve loop on another thread to end")
    server.wait_for("serves")
    with prmi.connect("again") as token:
        assert token.getValue() == 5


def serve_by_url(path):
    Path(path).write_text(f"{prmi.url(laboratory.Token(9))} {prmi.url(lab.Token(8))}")
    gc.collect()
    print("ready")
    prmi.serve()


def test_an_object_with_a_url_is_kept(launch, tmp_path):
    launch.start(serve_by_url, str(tmp_path / "url")).wait_for("ready")
    assert [prmi.connect(url).getValue() for url in (tmp_path / "url").read_text().split()] == [9, 8]


def test_the_manuals_program_prints_what_it_says(launch):
    page = Path(os.environ["top_srcdir"], "docs", "python.md").read_text()
    for file, text in re.findall(r"^`([\w.]+)`:\n```\w*\n(.*?)```", page, re.MULTILINE | re.DOTALL):
        Path(file).write_text(text)
    server = launch.start([sys.executable, "server.py"], ranks=3)
    assert f"# prints: [client.py] {launch.run([sys.executable, 'client.py'], ranks=2)}```" in page
    server.finish()


MPI4PY_FIRST = "from mpi4py import MPI; import prmi"
PRMI_FIRST = "import prmi; from mpi4py import MPI"
PRMI_STARTED = "import prmi; prmi.rank(); from mpi4py import MPI"


@pytest.mark.parametrize("imports", [MPI4PY_FIRST, PRMI_FIRST, PRMI_STARTED])
def test_mpi4py_works_in_any_order(launch, interpreter, name, imports):
    program = f"""{imports}
assert (prmi.rank(), prmi.size()) == (MPI.COMM_WORLD.rank, 2)
mirror = prmi.connect({name!r})
assert prmi.comm().allgather(mirror.rank()) == [0, 1]
mirror.post([1])
"""
    assert launch.run(program, ranks=2, python=interpreter("PYTHON_WITH_MPI4PY")) == ""


def test_an_interpreter_keeps_its_own_openssl(launch, interpreter):
    launch.run("import prmi; import ssl", python=interpreter("PYTHON_WITH_JAX"))


def test_init_takes_a_communicator(launch, interpreter, name):
    program = f"""{PRMI_FIRST}
prmi.init(MPI.COMM_WORLD.Split(MPI.COMM_WORLD.rank))
assert prmi.size() == prmi.comm().size == 1
assert prmi.connect({name!r}).ints([MPI.COMM_WORLD.rank])[0] == MPI.COMM_WORLD.rank
"""
    launch.run(program, ranks=2, python=interpreter("PYTHON_WITH_MPI4PY"))


@pytest.mark.parametrize("imports", [MPI4PY_FIRST, PRMI_FIRST, PRMI_STARTED])
def test_another_mpi_is_refused_by_name(launch, interpreter, name, imports):
    program = f"import mpi4py; mpi4py.rc.initialize = False; {imports}; prmi.connect({name!r})"
    job = launch.start(program, python=interpreter("PYTHON_WITH_OTHER_MPI"))
    assert job.wait() == 1
    message = job.output.partition("RuntimeError: mpi4py uses the MPI library")[2].lower().replace(" ", "")
    assert "openmpi" in message and "mpich" in message, job.output
