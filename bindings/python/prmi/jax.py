"""Derivatives by JAX: a server's twin from `jax.jvp`, and a client's call as a function of JAX."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import operator
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import io_callback
from jax.extend.core import Primitive, set_current_trace
from jax.interpreters import ad, batching, mlir, partial_eval

from . import _core, _library

__all__ = ["wrap"]

_DTYPES: dict[str, np.dtype[Any]] = {
    "bool": np.dtype(np.bool_),
    "int": np.dtype(np.int32),
    "long": np.dtype(np.int64),
    "float": np.dtype(np.float32),
    "double": np.dtype(np.float64),
    "fcomplex": np.dtype(np.complex64),
    "dcomplex": np.dtype(np.complex128),
}


def _is_array(parameter: _core.Parameter) -> bool:
    return parameter.kind in ("array", "rarray")


def _element(parameter: _core.Parameter) -> str:
    return parameter.element if _is_array(parameter) else parameter.kind


def _title(method: _core.Method) -> str:
    return f"{method.__objclass__.__name__}.{method.__name__}"


def _require_width(method: _core.Method, parameters: Sequence[_core.Parameter]) -> None:
    """Without x64, JAX would cut these to 32 bits and say nothing."""
    for parameter in parameters:
        dtype = _DTYPES.get(_element(parameter))
        if dtype is not None and jax.dtypes.canonicalize_dtype(dtype) != dtype:
            raise TypeError(
                f"{_title(method)}, argument '{parameter.name}': JAX has no {_element(parameter)} until "
                'you call jax.config.update("jax_enable_x64", True).'
            )


def _unpacked(given: Any, method: _core.Method) -> tuple[Any, ...]:
    """What a method gives, as one value for each output."""
    count = len(method.outputs)
    return () if count == 0 else (given,) if count == 1 else tuple(given)


def _packed(values: Sequence[Any]) -> Any:
    return None if not values else values[0] if len(values) == 1 else tuple(values)


def _split(value: Any) -> tuple[Any, tuple[int, ...] | None]:
    """The array in a `prmi.at` and its first indices; or any other value, and None."""
    return (value.array, value.lower) if isinstance(value, _core.At) else (value, None)


def _placed(value: Any, lower: tuple[int, ...] | None) -> Any:
    return value if lower is None else _core.at(value, lower)


def _replaced(value: Any, kind: type, replace: Callable[[Any], Any]) -> Any:
    """The value with each instance of `kind` replaced, also in lists, structs and `prmi.at`."""
    if isinstance(value, kind):
        return replace(value)
    if isinstance(value, _core.At):
        return _core.at(_replaced(value.array, kind, replace), value.lower)
    if isinstance(value, list | tuple):
        return [_replaced(item, kind, replace) for item in value]
    if (
        dataclasses.is_dataclass(value)
        and not isinstance(value, type)
        and not hasattr(value, "_prmi_reference")
    ):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return type(value)(**{name: _replaced(field, kind, replace) for name, field in fields.items()})
    return value


# The server's half.


@dataclasses.dataclass
class _Slot:
    """Where an output has a value that JAX computes."""

    index: int


def _run(self: Any, method: _core.Method, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Runs the server's own method, and gives its outputs by name."""
    given = getattr(self, method.__name__)(*arguments.values())
    if given is None and all(output.mode == "inout" for output in method.outputs):
        for output in method.outputs:
            if isinstance(arguments[output.name], jax.core.Tracer):
                raise TypeError(
                    f"{_title(method)} must return '{output.name}' for JAX to derive its twin: "
                    "JAX sees no change that is made in place."
                )
        return {output.name: arguments[output.name] for output in method.outputs}
    count = len(method.outputs)
    if count > 1 and not (isinstance(given, tuple) and len(given) == count):
        names = ", ".join(output.name for output in method.outputs)
        raise TypeError(f"{_title(method)} must return a tuple of {count} values: {names}.")
    return {
        output.name: value for output, value in zip(method.outputs, _unpacked(given, method), strict=True)
    }


def twin(method: _core.Method, twin_method: _core.Method) -> Any:
    """The implementation of `m_tl` for a class that has only `m`. The package puts it into the class."""
    active_inputs = [parameter for parameter in twin_method.inputs if parameter.primal]

    def differentiated(self: Any, *inputs: Any) -> Any:
        _require_width(method, [p for p in method.inputs + method.outputs if _element(p) != "long"])
        given = {parameter.name: value for parameter, value in zip(twin_method.inputs, inputs, strict=True)}
        primals, tangents = {}, {}
        for parameter in active_inputs:
            name, tangent = str(parameter.primal), given[parameter.name]
            if given[name] is not None:
                primals[name] = jnp.asarray(given[name], _DTYPES[_element(parameter)])
                tangents[name] = jnp.zeros_like(primals[name])
                if tangent is not None:
                    tangents[name] = jnp.asarray(tangent, primals[name].dtype)

        # Only tracers go through JAX. The outputs, of whatever type, stay here with slots for them.
        outputs: dict[str, Any] = {}

        def traced(active: Mapping[str, Any]) -> list[Any]:
            tracers: list[Any] = []

            def slot(tracer: Any) -> _Slot:
                tracers.append(tracer)
                return _Slot(len(tracers) - 1)

            arguments = {p.name: active.get(p.name, given[p.name]) for p in method.inputs}
            _library.stand_ins.update({id(active[name]): _library.lower(given[name]) for name in active})
            try:
                for name, value in _run(self, method, arguments).items():
                    outputs[name] = _replaced(value, jax.core.Tracer, slot)
            finally:
                for tracer in active.values():
                    _library.stand_ins.pop(id(tracer), None)
            return tracers

        values, derivatives = jax.jvp(traced, (primals,), (tangents,))
        return _packed(
            [
                _derivative(outputs[p.primal], derivatives, p)
                if p.primal
                else _filled(outputs[p.name], values)
                for p in twin_method.outputs
            ]
        )

    return classmethod(differentiated) if method.is_static else differentiated


def _filled(output: Any, values: Sequence[Any]) -> Any:
    return _replaced(output, _Slot, lambda slot: np.asarray(values[slot.index])[()])


def _derivative(output: Any, derivatives: Sequence[Any], parameter: _core.Parameter) -> Any:
    """That of an output with slots. What is in no slot does not depend on the inputs."""
    if isinstance(output, _core.At):
        return _core.at(_derivative(output.array, derivatives, parameter), output.lower)
    if isinstance(output, list):
        return [_derivative(item, derivatives, parameter) for item in output]
    if isinstance(output, _Slot):
        output = np.asarray(derivatives[output.index])
        if output.dtype != jax.dtypes.float0:
            return output[()]
    return None if output is None else np.zeros(np.shape(output), _DTYPES[_element(parameter)])[()]


# The client's half.


@dataclasses.dataclass(frozen=True, eq=False)
class _Call:
    """All that a call has beside the numbers that go through JAX, which are its operands."""

    bound: _core.BoundMethod
    operands: Mapping[str, tuple[int, ...] | None]  # their names in order, each with its `prmi.at`
    constants: Mapping[str, Any]  # the other inputs
    shapes: Mapping[str, tuple[int, ...]]  # of all outputs

    @property
    def method(self) -> _core.Method:
        method: _core.Method = self.bound.__func__
        return method

    def __repr__(self) -> str:
        return _title(self.method)

    def results(self) -> list[jax.ShapeDtypeStruct]:
        return [jax.ShapeDtypeStruct(self.shapes[p.name], _DTYPES[_element(p)]) for p in self.method.outputs]

    def make(self, *operands: Any) -> list[Any]:
        given = dict(zip(self.operands, operands, strict=True))
        inputs = [
            _placed(_argument(given[p.name], p), self.operands[p.name])
            if p.name in given
            else self.constants[p.name]
            for p in self.method.inputs
        ]
        outputs = _unpacked(self.bound(*inputs), self.method)
        return [self._result(value, p) for value, p in zip(outputs, self.method.outputs, strict=True)]

    def _result(self, value: Any, parameter: _core.Parameter) -> Any:
        expected = self.shapes[parameter.name]
        if value is None or np.shape(value) != expected:
            found = "a null array" if value is None else f"the shape {np.shape(value)}"
            raise ValueError(
                f"{self!r}, result '{parameter.name}': this rank has received {found}, and JAX expects "
                f"{expected}. Give the right one in shapes=."
            )
        return np.asarray(value, _DTYPES[_element(parameter)])


def _argument(operand: Any, parameter: _core.Parameter) -> Any:
    array = np.asarray(operand)
    if not _is_array(parameter):
        return array.item() if array.ndim == 0 else array
    if parameter.mode == "inout":  # The call writes it, and JAX's own must never change.
        return array.astype(np.result_type(array.dtype, _DTYPES[parameter.element]))
    return array


class _Backlog:
    """The calls of jitted functions. JAX may make them after such a function has returned, on any thread.

    Whether it does can differ between ranks. So that all act alike, a failure always stops the later calls,
    and is always raised by `finish`, whatever JAX has made of it meanwhile.
    """

    def __init__(self) -> None:
        self._thread = threading.local()
        self._failure: BaseException | None = None

    def make(self, call: _Call, *operands: Any) -> list[Any]:
        if self._failure is not None:
            raise RuntimeError(
                f"{call!r} was not called, since an earlier call has failed. prmi.flush collects that one."
            ) from self._failure
        self._thread.is_calling = True
        try:
            return call.make(*operands)
        except BaseException as error:
            self._failure = error  # JAX keeps only its text.
            raise
        finally:
            self._thread.is_calling = False

    def finish(self) -> None:
        """Waits for this thread's, so that no later call overtakes them, and raises what has failed."""
        if getattr(self._thread, "is_calling", False):
            return
        try:
            jax.effects_barrier()
        except jax.errors.JaxRuntimeError as error:
            # JAX would fail all later effects of this thread too, and has no public way to forget.
            from jax._src.dispatch import runtime_tokens

            runtime_tokens.clear()
            self._failure = self._failure or error
        failure, self._failure = self._failure, None
        if failure is not None:
            raise failure


_backlog = _Backlog()


def _call_now(*operands: Any, call: _Call) -> list[jax.Array]:
    _backlog.finish()  # A proxy's call would do that, but not a local object's.
    return [jnp.asarray(result) for result in call.make(*operands)]


def _has_x64_on_all_threads() -> bool:
    """JAX may make a jitted call on any, and `with jax.enable_x64(True)` holds only on its own."""
    found: list[bool] = []
    thread = threading.Thread(target=lambda: found.append(jax.config.jax_enable_x64))
    thread.start()
    thread.join()
    return found[0]


def _call_when_run(*operands: Any, call: _Call) -> Any:
    with jax.enable_x64(_has_x64_on_all_threads()):
        _require_width(call.method, call.method.inputs + call.method.outputs)
    # An ordered effect is what JAX neither drops, merges nor moves.
    return io_callback(functools.partial(_backlog.make, call), call.results(), *operands, ordered=True)


def _describe(*operands: Any, call: _Call) -> tuple[Any, Any]:
    shapes = [jax.ShapeDtypeStruct(operand.shape, operand.dtype) for operand in operands]
    traced = jax.make_jaxpr(lambda *values: _call_when_run(*values, call=call))(*shapes)
    return traced.out_avals, traced.effects


def _is_twin(method: _core.Method) -> bool:
    return any(parameter.primal for parameter in method.inputs + method.outputs)


def _twin_of(call: _Call) -> _core.BoundMethod | None:
    bound = getattr(call.bound.__self__, f"{call.method.name}_tl", None)
    return bound if isinstance(bound, _core.BoundMethod) and _is_twin(bound.__func__) else None


@functools.cache
def _keeps_tangents(cls: Any) -> bool:
    """Whether one of its twins takes tangents and gives none, or gives some and takes none."""
    methods = [each for base in cls.__mro__ for each in vars(base).values() if isinstance(each, _core.Method)]
    return any(any(p.primal for p in each.inputs) != any(p.primal for p in each.outputs) for each in methods)


def _is_never_constant(call: _Call) -> bool:
    return _twin_of(call) is not None and _keeps_tangents(call.bound.__self__.__class__)


def _refuse_unlisted(call: _Call, tangents: Mapping[str, Any], listed: set[str | None]) -> None:
    if _is_twin(call.method):
        raise NotImplementedError(f"{call!r} is a twin itself, and prmi carries only first derivatives.")
    # By what JAX knows, and not by the values, which would let some ranks go on without the others.
    for name, tangent in tangents.items():
        if not isinstance(tangent, ad.Zero) and name not in listed:
            raise TypeError(
                f"{call!r}, argument '{name}': it has a tangent, but %attrib{{tangent=...}} does not "
                "list it. List it there, or pass it through jax.lax.stop_gradient."
            )


def _differentiate(primals: Sequence[Any], tangents: Sequence[Any], *, call: _Call) -> tuple[Any, Any]:
    bound = _twin_of(call)
    given, given_tangents = (
        dict(zip(call.operands, primals, strict=True)),
        dict(zip(call.operands, tangents, strict=True)),
    )
    _refuse_unlisted(call, given_tangents, {p.primal for p in bound.__func__.inputs} if bound else set())
    is_constant = all(isinstance(tangent, ad.Zero) for tangent in tangents) and not _is_never_constant(call)
    if bound is None or is_constant:
        results = _primitive.bind(*primals, call=call)
        return results, [_zero(result) for result in results]

    operands, constants, more = dict(call.operands), dict(call.constants), []
    for parameter in bound.__func__.inputs:
        if parameter.primal in call.constants:
            constants[parameter.name] = None
        elif parameter.primal:
            operands[parameter.name] = call.operands[parameter.primal]
            tangent = given_tangents[parameter.primal]
            shape, dtype = jnp.shape(given[parameter.primal]), _DTYPES[_element(parameter)]
            more.append(jnp.zeros(shape, dtype) if isinstance(tangent, ad.Zero) else tangent)
    outputs = bound.__func__.outputs
    shapes = {p.name: call.shapes[p.primal or p.name] for p in outputs}
    results = _primitive.bind(*primals, *more, call=_Call(bound, operands, constants, shapes))
    values = {p.name: result for p, result in zip(outputs, results, strict=True) if not p.primal}
    derivatives = {p.primal: result for p, result in zip(outputs, results, strict=True) if p.primal}
    return list(values.values()), [derivatives.get(name, _zero(value)) for name, value in values.items()]


def _zero(value: Any) -> Any:
    return ad.Zero(jax.typeof(value).to_tangent_aval())


def _refuse_reverse(*_: Any, call: _Call) -> NoReturn:
    raise NotImplementedError(
        f"{call!r} has derivatives only in forward mode. Use jax.jvp, not jax.grad, vjp or linearize."
    )


def _refuse_batch(*_: Any, call: _Call) -> NoReturn:
    raise NotImplementedError(
        f"{call!r} is one call, which jax.vmap and jax.jacfwd cannot make many. Use a loop, or jax.lax.map."
    )


class _CallPrimitive(Primitive):  # type: ignore[misc]
    def bind_with_trace(self, trace: Any, operands: Sequence[Any], *rest: Any) -> Any:
        """JAX would skip a call whose operands have no tangents. But the object may have kept some."""
        call = rest[-1]["call"]
        if not isinstance(trace, ad.JVPTrace) or not _is_never_constant(call):
            return super().bind_with_trace(trace, operands, *rest)
        pairs = [trace.to_primal_tangent_pair(operand) for operand in operands]
        with set_current_trace(trace.parent_trace):
            results = _differentiate([pair[0] for pair in pairs], [pair[1] for pair in pairs], call=call)
        return [
            value if isinstance(tangent, ad.Zero) else ad.JVPTracer(trace, value, tangent)
            for value, tangent in zip(*results, strict=True)
        ]


_primitive = _CallPrimitive("prmi_call")
_primitive.multiple_results = True
_primitive.def_impl(_call_now)
_primitive.def_effectful_abstract_eval(_describe)
mlir.register_lowering(_primitive, mlir.lower_fun(_call_when_run, multiple_results=True), cacheable=False)
ad.primitive_jvps[_primitive] = _differentiate
partial_eval.custom_partial_eval_rules[_primitive] = _refuse_reverse
batching.primitive_batchers[_primitive] = _refuse_batch


def _known_shapes(
    method: _core.Method, shapes: Mapping[str, int | Sequence[int]]
) -> dict[str, tuple[int, ...]]:
    """Those of all outputs but the `inout` arrays that keep theirs."""
    arrays = [output.name for output in method.outputs if _is_array(output)]
    for name in shapes:
        if name not in arrays:
            raise TypeError(f"{_title(method)} gives no array '{name}'. shapes= can name {arrays}.")
    known: dict[str, tuple[int, ...]] = {}
    for output in method.outputs:
        where = f"{_title(method)}, result '{output.name}'"
        if _element(output) not in _DTYPES:
            raise TypeError(f"{where}: JAX can hold only numbers, bools and arrays of them.")
        if output.name in shapes:
            known[output.name] = tuple(map(operator.index, np.atleast_1d(shapes[output.name])))
        elif not _is_array(output):
            known[output.name] = ()
        elif output.mode != "inout":
            raise TypeError(
                f"{where}: JAX must know this rank's shape of it. Give shapes={{'{output.name}': ...}}."
            )
    return known


def _refuse_tracer(method: _core.Method, parameter: _core.Parameter, _: Any) -> NoReturn:
    raise TypeError(
        f"{_title(method)}, argument '{parameter.name}': JAX can trace only numbers, bools and arrays of "
        f"them, and no part of this {parameter.kind}."
    )


def _operand(method: _core.Method, parameter: _core.Parameter, value: Any) -> jax.Array:
    """Without x64, JAX would wrap a large integer round. It would also drop a mask."""
    where = f"{_title(method)}, argument '{parameter.name}'"
    if _library.is_masked(value):
        raise TypeError(f"{where}: it has masked elements. Fill them, and give the part a mask.")
    operand = jnp.asarray(value)
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "iu" and value.size:
        limits = np.iinfo(operand.dtype)
        if value.min() < limits.min or value.max() > limits.max:
            raise TypeError(f"{where}: an integer is not within {limits.min}..{limits.max}.")
    return operand


def wrap(
    method: Callable[..., Any], shapes: Mapping[str, int | Sequence[int]] | None = None
) -> Callable[..., Any]:
    """Makes `proxy.m` a function that `jax.jit` and `jax.jvp` go through; the second calls `m_tl`.

    It takes and gives what the method does, but changes no argument. `shapes` has this rank's shape of each
    `out` array, of "_retval" if that is an array, and of each `inout` array whose shape the method changes.
    """
    if not isinstance(method, _core.BoundMethod):
        raise TypeError(
            f"prmi.jax.wrap takes a SIDL method of a proxy or handle, as in solver.run; not {method!r}."
        )
    bound, declared = method, method.__func__
    known = _known_shapes(declared, shapes or {})
    _core.set_barrier(_backlog.finish)
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([inspect.Parameter(p.keyword, kind) for p in declared.inputs])

    def wrapped(*args: Any, **kwargs: Any) -> Any:
        _require_width(declared, declared.inputs + declared.outputs)
        try:
            given = signature.bind(*args, **kwargs).args
        except TypeError as error:
            raise TypeError(f"{_title(declared)}: {error}") from None
        arrays, operands, constants = {}, {}, {}
        for parameter, value in zip(declared.inputs, given, strict=True):
            if value is None or _element(parameter) not in _DTYPES:
                _replaced(value, jax.core.Tracer, functools.partial(_refuse_tracer, declared, parameter))
                constants[parameter.name] = value
            else:
                array, operands[parameter.name] = _split(value)
                arrays[parameter.name] = _operand(declared, parameter, array)
        expected = {name: array.shape for name, array in arrays.items()} | known
        for output in declared.outputs:
            if output.name not in expected:
                raise TypeError(
                    f"{_title(declared)}, argument '{output.name}': it is inout, and cannot be None."
                )
        return _packed(_primitive.bind(*arrays.values(), call=_Call(bound, operands, constants, expected)))

    wrapped.__name__, wrapped.__doc__ = declared.__name__, declared.__doc__
    return wrapped
