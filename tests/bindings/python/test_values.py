"""Arrays and other values, from one rank to a server of two, and to an object in this process."""

import array
import contextlib
import ctypes
import gc
import os
import pickle
import random
import sys
import tracemalloc
import weakref

import laboratory
import numpy as np
import prmi
import pytest
from laboratory import lab


@pytest.fixture(scope="module")
def remote(launch_for_module):
    server = launch_for_module.start(laboratory.serve, "values", 1, ranks=2)
    with lab.Mirror.connect("values") as proxy:
        yield proxy
    server.finish()


@pytest.fixture(params=["remote", "local"])
def mirror(request):
    return request.getfixturevalue("remote") if request.param == "remote" else lab.Mirror()


def table():
    return np.arange(30.0).reshape(5, 6)


def read_only(a):
    a.flags.writeable = False
    return a


def unaligned():
    records = np.zeros((5, 6), [("tag", "i1"), ("x", "f8")])
    records["x"] = table()
    return records["x"]


WRITABLE = {
    "columns": lambda: table()[:, 2:4],
    "reversed": lambda: table()[::-1],
    "transposed": lambda: table().T,
    "real part": lambda: (table() * (1 + 2j)).real,
    "big-endian": lambda: table().astype(">f8"),
    "float32": lambda: table().astype("f4"),
    "unaligned": unaligned,
    "one column": lambda: table()[:, 3:4],
    "empty": lambda: table()[:0],
    "ctypes": lambda: ((ctypes.c_double * 2) * 3)((1, 2), (3, 4), (5, 6)),
}
UNWRITABLE = {
    "broadcast": lambda: np.broadcast_to(np.arange(6.0), (5, 6)),
    "writable broadcast": lambda: np.lib.stride_tricks.as_strided(np.arange(6.0), (5, 6), (0, 8)),
    "read-only": lambda: read_only(table()),
    "read-only big-endian": lambda: read_only(table().astype(">f8")),
    "integers": lambda: table().astype(int),
    "list": lambda: table().tolist(),
}


@pytest.mark.parametrize("kind", [*WRITABLE, *UNWRITABLE])
def test_each_array_arrives_by_index(mirror, kind):
    a = {**WRITABLE, **UNWRITABLE}[kind]()
    for back in (
        mirror.echo(a),
        mirror.spread(a),
        mirror.echo.send(a).result(),
        mirror.spread.send(a).result(),
    ):
        assert back.dtype == np.float64
        np.testing.assert_array_equal(back, np.asarray(a))


@pytest.mark.parametrize("kind", WRITABLE)
def test_inout_writes_through(mirror, kind):
    a = WRITABLE[kind]()
    expected = np.array(a, float)
    assert mirror.twice(a) is a
    assert mirror.negate(a) is a
    assert mirror.twice.send(a).result() is a
    assert mirror.negate.send(a).result() is a
    assert mirror.bump(a) is a
    np.testing.assert_array_equal(np.asarray(a), 4 * expected + np.arange(len(expected))[:, None])


@pytest.mark.parametrize("kind", UNWRITABLE)
def test_inout_fails_where_it_cannot_write(mirror, kind):
    a = UNWRITABLE[kind]()
    for method in mirror.twice, mirror.negate, mirror.bump, mirror.negate.send:
        with pytest.raises(TypeError, match=r"lab\.Mirror\.\w+, argument 'a': .*answer"):
            method(a)
    np.testing.assert_array_equal(a, UNWRITABLE[kind]())


def test_random_views_change_just_their_elements(remote):
    generator = random.Random(os.environ.get("TEST_SEED", "1"))
    for _ in range(60):
        whole = np.arange(7 * 8 * 3.0).reshape((7, 8, 3), order=generator.choice("CF"))
        expected = whole.copy()
        cuts = [slice(generator.randrange(7), None, generator.choice([1, 2, 3, -1, -2])) for _ in range(2)]
        index = (*cuts, generator.randrange(3))
        view = whole[index].T if generator.random() < 0.5 else whole[index]
        lower = generator.randrange(-5, 5), generator.randrange(-5, 5)
        generator.choice([remote.negate, lambda a: remote.negate.send(a).result()])(prmi.at(view, lower))
        expected[index] *= -1
        np.testing.assert_array_equal(whole, expected)


class OnlyDLPack:
    def __init__(self, a):
        self.a = a

    def __dlpack__(self, **options):
        return self.a.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.a.__dlpack_device__()


def test_buffers_and_dlpack_are_not_copied(remote):
    a = np.ones((1000, 1000))[::2, ::-1]
    remote.spread(a)
    tracemalloc.start()  # which sees NumPy's memory, and not the library's
    try:
        for same in a, OnlyDLPack(a), memoryview(a):
            assert remote.spread(same).sum() == a.size
        assert remote.ints(array.array("i", [1, 2])).tolist() == [1, 2]
        assert tracemalloc.get_traced_memory()[1] < a.nbytes / 10
    finally:
        tracemalloc.stop()


def test_a_method_shares_no_memory_with_its_caller(mirror):
    a, b = np.arange(3.0), np.arange(3.0, 6)
    mirror.swap(a, b)
    assert (a.tolist(), b.tolist()) == ([5, 4, 3], [0, 1, 2])
    assert mirror.spoil(read_only(a)) == 24
    assert prmi.Group([mirror, mirror]).call("spoil", a) == [24, 24]
    assert a.tolist() == [5, 4, 3]
    first = mirror.state(2)
    first += 100
    assert (mirror.state(2) == first - 99).all()


def test_an_array_to_be_filled_may_hold_anything(mirror):
    assert mirror.evens(out={"lambda_": np.full(3, 2**40)}).tolist() == [0, 2, 4]
    with np.errstate(all="raise"):
        assert mirror.floats([1], out={"_retval": np.full(1, 1e300)}).tolist() == [1]
        assert np.geterr()["over"] == "raise"


def test_other_dtypes_are_converted(mirror):
    for a in [1, -2], np.array([1, -2], "i8"), np.array([1, -2], ">i2"), range(1, -3, -3):
        assert mirror.ints(a).tolist() == [1, -2]
    assert mirror.ints(np.ma.masked_array([1], [False])).tolist() == [1]
    assert mirror.ints([]).shape == (0,)
    assert mirror.ints([True]).tolist() == [1]
    assert mirror.floats(np.array([0.1])).tolist() == [np.float32(0.1)]
    for text in b"ab", bytearray(b"ab"), np.array([97, 98], "u1"), ["a", "b"]:
        assert mirror.chars(text).tobytes() == b"ab"
    wide = np.array([1, 2], "i8")
    assert mirror.count(wide) is wide
    assert wide.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("method", "value", "words"),
    [
        ("ints", [1.0], "expected an array of int32, got one of float64"),
        ("ints", [2**31], "an integer that int32 cannot hold"),
        ("ints", np.array([2**64 - 1], "u8"), "an integer that int32 cannot hold"),
        ("ints", np.array([2**31], "u4"), "an integer that int32 cannot hold"),
        ("ints", [[1]], "1 dimension, got one of 2"),
        ("ints", 1, "expected an array, got int"),
        ("ints", "12", "expected an array, got str"),
        ("ints", [[1], [1, 2]], "inhomogeneous"),
        ("ints", prmi.at([1], (0, 0)), "prmi.at has the indices"),
        ("ints", prmi.at([1, 2], 2**31 - 1), "32 bits"),
        ("ints", prmi.at([1], 0.5), "integer"),
        ("floats", [2**24 + 1], "an integer that float32 cannot hold"),
        ("floats", np.ma.masked_array([1.0, 2.0], [True, False]), "masked elements"),
        ("floats", [1j], "got one of complex128"),
        ("echo", [[2**53 + 1]], "an integer that float64 cannot hold"),
        ("chars", ["ab"], "expected an array of S1"),
        ("count", np.zeros(2, "i2"), "cannot hold the answer"),
        ("bump", prmi.at(table(), (1, 1)), "an rarray starts at 0"),
        ("bump", None, "got None"),
        ("any", np.zeros([1] * 8), "1 to 7 dimensions"),
    ],
)
def test_a_wrong_array_is_named(method, value, words):
    with pytest.raises(TypeError, match=rf"lab\.Mirror\.{method}, argument 'a': .*{words}"):
        getattr(lab.Mirror(), method)(value)


def test_rarrays_that_share_an_extent_must_agree(mirror):
    assert mirror.dot([1, 2], y=[3, 4]) == 11
    with pytest.raises(TypeError, match=r"lab\.Mirror\.dot, argument 'x': dimension 0 has 2"):
        mirror.dot([1, 2], [3, 4, 5])


@pytest.mark.parametrize(
    ("given", "comes"),
    [
        ("f8", "f8"),
        (">f4", "f4"),
        ("u1", "i4"),
        ("u4", "i8"),
        ("c8", "c8"),
        ("?", "?"),
        ("S1", "S1"),
        ("U3", "O"),
    ],
)
def test_an_array_of_any_type_keeps_its_kind(mirror, given, comes):
    a = np.arange(6).reshape(3, 1, 2).astype(given)
    back = mirror.any(a)
    assert back.dtype == comes
    np.testing.assert_array_equal(back, a)


def test_indices_start_at_0_unless_said(mirror):
    back = mirror.echo(prmi.at(table(), (3, -1)))
    assert prmi.lower(back) == (0, 0)  # the method has not said prmi.at


def test_out_fills_my_arrays(mirror):
    for call in mirror.ramp, lambda *args, **kwargs: mirror.ramp.send(*args, **kwargs).result():
        u, odd = np.zeros(12)[::-2], np.zeros(6, bool)
        given = call(6, out={"u": u, "odd": odd})
        assert given[0] is u
        assert given[1] is odd
        assert u.tolist() == [0, 1.5, 3, 4.5, 6, 7.5]
        assert odd.tolist() == [False, True] * 3
        some = np.zeros(2, ">f4")
        call(6, out={"u": prmi.at(some, 3)})
        assert some.tolist() == [4.5, 6]
        with pytest.raises(prmi.LayoutException):
            call(6, out={"u": np.zeros(5)})
    result = np.zeros((5, 6))
    assert mirror.spread(table(), out={"_retval": result}) is result
    np.testing.assert_array_equal(result, table())
    for out, words in [({"v": u}, "has no out array 'v'"), (u, "a dict"), ({"u": [0] * 6}, r"out\['u'\]")]:
        with pytest.raises(TypeError, match=words):
            mirror.ramp(6, out=out)


def test_bools_change_in_place(mirror):
    flags = np.array([True, False, True, True])
    mirror.flip(flags[::-1])
    assert flags.tolist() == [False, True, False, False]
    assert mirror.flip.send(flags).result().tolist() == [True, False, True, True]


@pytest.mark.parametrize("length", [4, 300_000])
def test_a_kept_argument_does_not_change(launch, length):
    server = launch.start(laboratory.serve, f"keeper{length}", 1, ranks=2)
    with prmi.connect(f"keeper{length}") as mirror:
        a = np.empty(length)
        for value in range(1, 6):
            a[:] = value
            assert mirror.keep(a, a, a).tolist() == [length, 2 * length, 2 * length]
    server.finish()


def test_a_kept_result_does_not_change(remote):
    results = [remote.spread(np.full((600, 600), float(value))) for value in range(4)]
    assert [set(np.unique(each)) for each in results] == [{0}, {1}, {2}, {3}]


@pytest.mark.parametrize("length", [3, 2_000_000])
def test_a_methods_own_state_is_sent_as_it_was(remote, length):
    futures = [remote.state.send(length) for _ in range(4)]
    assert [set(np.unique(future.result())) for future in futures] == [{1}, {2}, {3}, {4}]


def test_a_call_lets_go_of_its_arrays(mirror):
    a = table()
    alive = weakref.ref(a)
    mirror.negate(a)
    mirror.dot(a[0], a[1])
    mirror.negate.send(a).result()
    del a
    assert alive() is None


def test_send_copies_its_arguments(remote):
    a = table()
    future = remote.spread.send(a)
    alive = weakref.ref(a)
    a[:] = 0
    del a
    assert alive() is None
    future.wait()
    assert future.done()
    np.testing.assert_array_equal(future.result(), table())
    assert future.result() is future.result()


SCALARS = {
    "b": True,
    "c": "é",
    "i": -1,
    "l": 2**40,
    "f": 0.5,
    "d": 2.0,
    "z": 1j,
    "s": "π\udcff",
    "h": lab.Heat.warm,
}


def test_scalars(mirror):
    assert mirror.scalars(**SCALARS) == repr(tuple(SCALARS.values()))
    numpys = np.True_, b"x", np.int8(1), np.array(2), np.float32(3), 4, np.complex64(5), None, -1
    assert mirror.scalars(*numpys) == repr((True, "x", 1, 2, 3.0, 4.0, 5 + 0j, "", lab.Heat.None_))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[
            ("b", 1),
            ("b", "no"),
            ("c", "ab"),
            ("c", "π"),
            ("i", 2**31),
            ("i", 1.0),
            ("l", 2**63),
            ("f", 1e39),
        ],
        *[("d", "1"), ("d", 1j), ("d", np.complex64(1)), ("d", np.ones(1)), ("d", None), ("d", 10**400)],
        *[("z", "1j"), ("z", np.str_("1")), ("s", b"x"), ("s", "a\0b"), ("h", 1), ("h", "warm")],
    ],
)
def test_a_wrong_scalar_is_named(name, value):
    with pytest.raises(TypeError, match=rf"lab\.Mirror\.scalars, argument '{name}': "):
        lab.Mirror().scalars(**{**SCALARS, name: value})


def test_structs(mirror):
    sample = lab.Sample(lab.Spot(x=1.5, lambda_="here"), lab.Heat.cold, np.array([1, 2]))
    back = mirror.sample(sample)
    assert back == sample
    assert back.heat is lab.Heat.cold
    back.counts = [1, 3]
    assert back != sample
    sample.spot.x = "far"
    with pytest.raises(
        TypeError, match="argument 's': field 'spot': field 'x': expected a real number, got str"
    ):
        mirror.sample(sample)
    with pytest.raises(TypeError, match=r"expected lab\.Sample, got tuple"):
        mirror.sample((1, 2, 3))


def test_arguments_go_by_position_or_name(mirror):
    assert (
        mirror.pass_(1, 2) == mirror.pass_(other=2, lambda_=1) == lab.Mirror.pass_(mirror, 1, other=2) == 12
    )
    for args, kwargs, words in [
        ((1,), {}, "lacks the argument 'other'"),
        ((1, 2, 3), {}, "but got 3"),
        ((1, 2), {"lambda_": 1}, "two values"),
        ((1, 2), {"mu": 1}, "takes no argument 'mu'"),
    ]:
        with pytest.raises(TypeError, match=rf"lab\.Mirror\.pass_ .*{words}"):
            mirror.pass_(*args, **kwargs)
    with pytest.raises(TypeError, match="nonblocking"):
        mirror.pass_.send(1, 2)
    with pytest.raises(TypeError, match=r"expected lab\.Mirror, got Group"):
        lab.Mirror.pass_(prmi.Group(), 1, 2)


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ("count", r"must return a tuple of \('_retval', 'u'\)"),
        ("text", "wrong 'u'"),
        ("none", "wrong 'u': .* got None"),
        ("rank", "wrong 'u'"),
    ],
)
def test_a_wrong_result_reaches_the_caller(mirror, how, words):
    with pytest.raises(prmi.LangSpecificException, match=rf"TypeError: lab\.Mirror\.wrong .*{words}"):
        mirror.wrong(how)


def test_sidl_exceptions_are_classes(remote):
    with pytest.raises(lab.Spill) as caught:
        remote.fail("flood")
    error = caught.value
    assert type(error) is lab.Flood
    assert isinstance(error, prmi.Error)
    assert "rank 0 is wet" in str(error)
    assert "in Mirror.fail at " in error.getTrace()
    assert [(rank, type(cause), str(cause)) for rank, cause in error.causes][1:] == [
        (1, lab.Flood, "rank 1 is wet")
    ]
    future = remote.fail.send("flood")
    for _ in range(2):
        with pytest.raises(lab.Flood):
            future.result()


def test_other_exceptions_bring_their_traceback(mirror):
    with pytest.raises(prmi.LangSpecificException, match="ZeroDivisionError: division by zero") as caught:
        mirror.fail("divide")
    assert "in divide\n    return x / y" in caught.value.__notes__[0]


def test_only_an_interrupt_ends_a_serve_loop(mirror):
    with pytest.raises(prmi.LangSpecificException, match="GeneratorExit"):
        mirror.fail("cancel")
    assert mirror.ints([1])[0] == 1


def test_values_and_exceptions_can_be_pickled(remote):
    sample = lab.Sample(lab.Spot(1.5, "here"), lab.Heat.warm, np.array([1, 2]))
    assert pickle.loads(pickle.dumps(sample)) == sample
    assert pickle.loads(pickle.dumps(lab.Odd.mro_)) is lab.Odd.mro_
    with pytest.raises(lab.Flood) as caught:
        remote.fail("flood")
    back = pickle.loads(pickle.dumps(caught.value))
    assert (type(back), str(back), back.getTrace()) == (lab.Flood, str(caught.value), caught.value.getTrace())


def test_objects_live_while_either_side_has_them(remote):
    class Watcher(lab.Watcher):
        def see(self, step):
            return step + 1

    watcher = Watcher()
    alive = weakref.ref(watcher)
    future = remote.watch.send(watcher, 4)
    del watcher
    gc.collect()
    assert future.result() == 5
    tokens = [remote.token(value) for value in range(3)]
    assert [token.getValue() for token in tokens] == [0, 1, 2]
    assert remote.tokens() == 3
    tokens.pop().close()
    del tokens
    assert any(remote.tokens() == 0 and alive() is None for _ in range(100_000))


def test_calls_leave_no_python_objects_behind(mirror):
    sample = lab.Sample(lab.Spot(1.5, "here"), lab.Heat.cold, [1, 2])

    def count_after_calls():
        for _ in range(200):
            mirror.twice(prmi.at(table().astype("f4"), (1000, 1000)))
            mirror.ramp.send(3, out={"odd": np.zeros(3, bool)}).result()
            mirror.any(mirror.chars(b"ab").astype("U1"))
            mirror.sample(sample)
            mirror.token(1000).getValue()
            for call in (
                lambda: mirror.fail("flood"),
                lambda: mirror.wrong("text"),
                lambda: mirror.ints([0.5]),
            ):
                with contextlib.suppress(prmi.Error, TypeError):
                    call()
        gc.collect()
        sys._clear_type_cache()
        return sys.getallocatedblocks()

    before = count_after_calls()
    assert count_after_calls() - before < 100
