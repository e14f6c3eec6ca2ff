"""The client of test_jax.py. Every rank runs each check, and prints its name if it has passed."""

import contextlib
import logging
import os
import traceback
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import prmi
import pytest
from numpy.testing import assert_allclose
from prmi.jax import wrap

jax.config.update("jax_enable_x64", True)
logging.getLogger("jax").setLevel(logging.CRITICAL)
calculus = prmi.load(Path(__file__).with_name("calculus.sidl")).calculus
field = calculus.Field.connect("field")

# The callers have columns, and unequal numbers of them. The callees have rows.
WHOLE = np.linspace(0.1, 2, 35).reshape(7, 5)
MINE = np.s_[:2] if prmi.rank() == 0 else np.s_[2:5]
FIRST = MINE.start or 0
U, X = jnp.asarray(WHOLE[:, MINE]), jnp.asarray(WHOLE[0, MINE])

bend, cube, note, post, refuse = map(wrap, [field.bend, field.cube, field.note, field.post, field.refuse])


def bent(u, k):
    total, u = bend(prmi.at(2 * u, (0, FIRST)), k, power=2)
    return jnp.log(total), u * total


def bent_here(u, k):
    u = jnp.sin(k * 2 * u) ** 2
    return jnp.log(u.sum()), (u * u.sum())[:, MINE]


def assert_same(actual, expected, rtol=1e-12):
    jax.tree.map(lambda a, b: assert_allclose(a, b, rtol=rtol, atol=1e-13), actual, expected)


def log():
    return list(field.takeLog())


def check_values():
    assert_same(bent(U, 0.7), bent_here(WHOLE, 0.7))
    assert_same(jax.jit(bent)(U, 0.7), bent_here(WHOLE, 0.7))


def check_jvp_with_and_without_jit():
    def slope(function):
        return lambda u, k: jax.jvp(function, (u, k), (jnp.cos(u), 0.3))

    expected = slope(bent_here)(WHOLE, 0.7)
    for function in slope(bent), jax.jit(slope(bent)), slope(jax.jit(bent)):
        assert_same(function(U, 0.7), expected)


def check_finite_differences():
    more, less = (bent(U + nudge * U**2, 0.7 + nudge) for nudge in (1e-6, -1e-6))
    differences = jax.tree.map(lambda a, b: (a - b) / 2e-6, more, less)
    assert_same(jax.jvp(bent, (U, 0.7), (U**2, 1.0))[1], differences, rtol=1e-6)


def check_one_tangent_of_two():
    expected = jax.jvp(lambda k: bent_here(WHOLE, k), (0.7,), (1.0,))
    assert_same(jax.jvp(lambda k: bent(U, k), (0.7,), (1.0,)), expected)


def check_a_rank_without_elements():
    u = jnp.asarray(WHOLE[:, : 0 if prmi.rank() else 5])
    slope = jax.jit(lambda u: jax.jvp(lambda u: bend(u, 1.0, 1), (u,), (u,))[1])
    assert_same(slope(u), (np.sum(WHOLE * np.cos(WHOLE)), u * np.cos(u)))


def check_inout_arguments_stay():
    def bent_once(u):
        return bend(prmi.at(u, (0, FIRST)), 0.7, 1)[1]

    for given in np.array(U), U + 0:
        for function in bent_once, jax.jit(bent_once):
            assert_same(function(given), np.sin(0.7 * WHOLE[:, MINE]))
            assert np.array_equal(given, WHOLE[:, MINE])


def check_loops():
    def by_scan(x):
        return jax.lax.scan(lambda x, _: (cube(x, None, "m"), None), x, length=2)[0]

    def by_fori(x):
        return jax.lax.fori_loop(0, 2, lambda _, x: cube(x, None, "m"), x)

    def by_while(x):
        return jax.lax.while_loop(lambda x: x < 100, lambda x: cube(x, None, "m"), x)

    log()
    for loop in by_scan, by_fori, by_while:
        assert_same(jax.jvp(loop, (2.0,), (1.0,)), (2.0**9, 9 * 2.0**8))
        assert log() == [1, 1]


def check_out_arrays_and_inactive_outputs():
    square = wrap(field.square, shapes={"y": 5})
    values, tangents = jax.jvp(jax.jit(lambda x: square(prmi.at(x, FIRST), 3.0)), (X,), (jnp.ones_like(X),))
    assert_same(values, (3 * WHOLE[0] ** 2, 7.0, 3 * np.sum(WHOLE[0] ** 2), 5))
    assert_same(tangents[:3], (6 * WHOLE[0], 0.0, 0.0))
    assert values[3].dtype == jnp.int32


def check_parts():
    prmi.set_part(field, "shift._retval", prmi.Part(range(10 + prmi.rank(), 15, 2)))
    shift = wrap(field.shift, shapes={"_retval": (3 - prmi.rank(),)})
    mine = WHOLE[0, prmi.rank() :: 2]
    assert_same(jax.jvp(lambda x: shift(prmi.at(x, FIRST)), (X,), (X,)), (mine**2, 2 * mine**2))


def check_other_values_pass_through_a_twin():
    value, unit, summary, same, tangent = field.describe_tl(2.0, "m", 0.5)
    assert (value, unit, summary, tangent) == (6, "m/s", calculus.Summary(4, "m"), 1.5)
    with same:
        assert same.isSame(field)
    assert field.cube_tl(2.0, [1.0, 2.0], "m", 1.0, [10.0, 20.0]) == (11, 42)


def check_derivatives_that_the_server_keeps():
    keep, recall = wrap(field.keep), wrap(field.recall)

    def doubled(x):
        keep(x)
        first = recall()
        keep(5.0)
        return first + recall()

    for function in doubled, jax.jit(doubled):
        assert jax.jvp(function, (3.0,), (1.0,)) == (16, 2)
        assert jax.jit(lambda x, function=function: jax.jvp(function, (x,), (1.0,)))(3.0) == (16, 2)


def check_a_call_without_tangents_is_a_constant():
    text = 'package pure version 1 { class C { %attrib{tangent="x,_retval"} double f(in double x); } }'
    pure = prmi.load(text=text).pure
    square = wrap(pure.C.cast(type("C", (pure.C,), {"f": lambda _, x: x * x})()).f)
    for function in square, jax.jit(square):
        assert jax.jvp(lambda x, f=function: f(x) + jnp.sqrt(f(0.0)), (2.0,), (1.0,)) == (4, 4)


def check_an_overriding_method_gets_a_new_twin():
    assert field.power_tl(2.0, 1.0) == (8, 12)


def check_no_value_is_changed_on_its_way_into_jax():
    with jax.enable_x64(False):
        assert wrap(field.first)(np.array([5])) == 5
        with pytest.raises(TypeError, match=r"Field\.first, argument 'numbers'.*not within"):
            wrap(field.first)(np.array([2**32 + 5]))
    with pytest.raises(TypeError, match=r"'optional'.*masked"):
        cube(1.0, np.ma.masked_less([1.0, 2.0], 2), "m")


def check_a_jitted_call_needs_x64_on_all_threads():
    jax.config.update("jax_enable_x64", False)
    try:
        with jax.enable_x64(True), pytest.raises(TypeError, match=r"Field\.post.*jax_enable_x64"):
            jax.jit(lambda x: post(x))(1 + 1e-12)
    finally:
        jax.config.update("jax_enable_x64", True)


def check_floats_complex_and_rarrays():
    x, z = jnp.float32([1, 2]), jnp.complex64(1j)
    with jax.enable_x64(False):
        value, tangent = jax.jvp(jax.jit(wrap(field.turn)), (x, z), (x, jnp.complex64(2)))
    assert (value, tangent) == (5j, 10j + 10)
    assert value.dtype == tangent.dtype == jnp.complex64


def check_no_call_is_dropped_merged_or_moved():
    def calls(x):
        note(x)
        cube(x, None, "km")
        cube(x, None, "km")
        post(5.0)
        jax.lax.cond(x > 0, note, post, 6.0)
        note(1.0)

    def with_tangents(x):
        return jax.jvp(lambda y: (calls(x), cube(y, None, "rod"))[1], (x,), (x,))[0]

    log()
    for function in calls, jax.jit(calls):
        function(4.0)
        function(3.0)
        assert log() == [4, 2, 2, 5, 6, 1, 3, 2, 2, 5, 6, 1]
    jax.jit(with_tangents)(4.0)
    assert log() == [4, 2, 2, 5, 6, 1, 3]


@jax.jit
def slow_one(a):
    return jnp.sign(jax.lax.fori_loop(0, 20, lambda _, a: jnp.cos(a @ a), a)[0, 0] + 2)


def late_on_one_rank():
    """The number 1. JAX returns at once from a function whose input is still being computed."""
    return slow_one(jnp.ones((300, 300))) if prmi.rank() == 0 else jnp.float64(1).block_until_ready()


def check_plain_calls_do_not_overtake():
    jitted = jax.jit(note)
    log()
    for later in field.note, note, field.post:
        jitted(late_on_one_rank())
        later(2.0)
        assert log() == [1, 2]


def check_an_exception_without_jit():
    with pytest.raises(calculus.Refused, match=r"not 1\.5"):
        refuse(1.5)


def check_an_exception_under_jit():
    failing, jitted = jax.jit(lambda x: (note(x), refuse(x), note(2.0))[1]), jax.jit(note)
    log()
    for collect in prmi.flush, lambda _: field.note(9.0), lambda _: note(9.0):
        with pytest.raises(jax.errors.JaxRuntimeError, match=r"Refused: not 1\.0"):
            float(failing(late_on_one_rank()))
        with contextlib.suppress(jax.errors.JaxRuntimeError):
            jitted(8.0)
        with pytest.raises(calculus.Refused, match=r"not 1\.0"):
            collect(field)
        jitted(3.0)
        assert log() == [1, 3]


def check_an_unlisted_tangent():
    square = wrap(field.square, shapes={"y": 5})
    with pytest.raises(TypeError, match=r"Field\.square, argument 'scale'.*stop_gradient"):
        jax.jvp(lambda scale: square(prmi.at(X, FIRST), scale), (3.0,), (1.0,))
    with pytest.raises(TypeError, match=r"Field\.note, argument 'x'"):
        jax.jvp(jax.jit(note), (3.0,), (1.0,))
    y = jax.jvp(lambda s: square(prmi.at(s * X, FIRST), jax.lax.stop_gradient(s))[0], (1.0,), (1.0,))
    assert_same(y, (WHOLE[0] ** 2, 2 * WHOLE[0] ** 2))


def check_structs_are_constants():
    def weigh(x):
        return wrap(field.weigh)(calculus.Summary(x, "m"))

    assert jax.jit(lambda: weigh(2.0))() == 2
    with pytest.raises(TypeError, match=r"Field\.weigh, argument 'summary'.*no part of this struct"):
        jax.jvp(weigh, (2.0,), (1.0,))


def check_other_transformations():
    def cubed(x):
        return cube(x, None, "m")

    def looped(x):
        return jax.lax.fori_loop(0, 2, lambda _, x: cubed(x), x)

    log()
    for function in cubed, jax.jit(cubed), looped:
        with pytest.raises(NotImplementedError, match=r"Field\.cube.*forward mode"):
            jax.grad(function)(2.0)
    with pytest.raises(NotImplementedError, match="only first derivatives"):
        jax.jvp(lambda x: jax.jvp(cubed, (x,), (1.0,))[1], (2.0,), (1.0,))
    with pytest.raises(NotImplementedError, match=r"jax\.lax\.map"):
        jax.vmap(cubed)(jnp.ones(2))
    assert log() == []
    assert_same(jax.lax.map(cubed, jnp.arange(3.0)), np.array([0, 1, 8]))


def check_double_needs_x64():
    with jax.enable_x64(False), pytest.raises(TypeError, match=r"Field\.cube, argument 'x'.*jax_enable_x64"):
        cube(2.0, None, "m")
    field.allowDoubles(False)
    try:
        with pytest.raises(prmi.LangSpecificException, match=r"Field\.cube, argument 'x'.*jax_enable_x64"):
            field.cube_tl(2.0, None, "m", 1.0, None)
    finally:
        field.allowDoubles(True)


def check_a_change_in_place_has_no_twin():
    assert_same(field.squash(np.array([2.0])), np.array([4.0]))
    with pytest.raises(prmi.LangSpecificException, match=r"Field\.squash must return 'u'"):
        field.squash_tl(np.array([2.0]), np.ones(1))


def check_mistakes():
    for kind, words, mistake in [
        (TypeError, "takes a SIDL method", lambda: wrap(print)),
        (TypeError, "result 'y'.*shapes=", lambda: wrap(field.square)),
        (TypeError, "gives no array 'z'", lambda: wrap(field.square, shapes={"y": 5, "z": 5})),
        (TypeError, "result 'unit': JAX can hold only numbers", lambda: wrap(field.describe)),
        (TypeError, r"Field\.cube: missing.*'unit'", lambda: cube(1.0, None)),
        (TypeError, "'u': it is inout", lambda: bend(None, 1.0, 1)),
        (TypeError, "'power'", lambda: bend(prmi.at(U, (0, FIRST)), 1.0, 1.5)),
        (ValueError, r"'y'.*\(5,\).*\(4,\)", lambda: wrap(field.square, {"y": 4})(prmi.at(X, FIRST), 1.0)),
    ]:
        with pytest.raises(kind, match=words):
            mistake()


with field:
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            try:
                check()
                os.write(1, f"passed {name}\n".encode())  # in one piece
            except (Exception, pytest.fail.Exception):
                traceback.print_exc()
