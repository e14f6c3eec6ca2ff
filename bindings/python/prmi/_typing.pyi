"""What the stubs that sidlc writes are made of. Only type checkers read this file.

A caller may give much more than a server receives: a list or `prmi.at(...)` where a NumPy array arrives, and
`out=`. No signature serves both, since an override must take all that the original does. So a stub declares
each method twice: in a private base class as a server has it, which checks overrides, and in the public class
as a caller sees it. The decorators here join the latter with Any, which lets every override pass but still
checks calls.
"""

from array import array
from collections.abc import Callable, Mapping
from typing import (
    Any,
    Concatenate,
    Generic,
    ParamSpec,
    Protocol,
    SupportsComplex,
    SupportsFloat,
    SupportsIndex,
    TypeAlias,
    TypeVar,
    overload,
)

import numpy as np
from numpy.typing import NDArray as NDArray

from ._core import At, Future

_P = ParamSpec("_P")
_R = TypeVar("_R")
_R_co = TypeVar("_R_co", covariant=True)
_E = TypeVar("_E")
_E_co = TypeVar("_E_co", covariant=True)

Unchecked: TypeAlias = Any

# What may be given for a value of each type.

Bool: TypeAlias = bool | np.bool_
Char: TypeAlias = str | bytes
Int: TypeAlias = SupportsIndex
Real: TypeAlias = SupportsFloat
Complex: TypeAlias = complex | SupportsComplex | SupportsFloat
Opaque: TypeAlias = SupportsIndex | None
String: TypeAlias = str | None

class _HasArray(Protocol):
    def __array__(self) -> Any: ...

class _HasDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...

class _Nested(Protocol[_E_co]):
    """A sequence of elements, or of such sequences. A str is none, since its `in` takes only a str."""

    def __getitem__(self, index: int, /) -> _E_co | _Nested[_E_co] | _HasArray: ...
    def __contains__(self, value: object, /) -> bool: ...
    def count(self, value: Any, /) -> int: ...

RawTarget: TypeAlias = _HasArray | _HasDLPack | memoryview | bytearray | array[Any]
Target: TypeAlias = RawTarget | At | None
RawArray: TypeAlias = RawTarget | _Nested[_E]
Array: TypeAlias = RawArray[_E] | At | None
Out: TypeAlias = Mapping[str, RawTarget | At] | None

# Methods, as callers see them.

class Call(Generic[_P, _R_co]):
    def __call__(self, *args: _P.args, **kwargs: _P.kwargs) -> _R_co: ...

class NonblockingCall(Call[_P, _R_co]):
    def send(self, *args: _P.args, **kwargs: _P.kwargs) -> Future[_R_co]: ...

class Method(Generic[_P, _R_co]):
    def __call__(self, instance: Any, /, *args: _P.args, **kwargs: _P.kwargs) -> _R_co: ...
    @overload
    def __get__(self, instance: None, owner: type, /) -> Method[_P, _R_co]: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None, /) -> Call[_P, _R_co]: ...

class NonblockingMethod(Generic[_P, _R_co]):
    def __call__(self, instance: Any, /, *args: _P.args, **kwargs: _P.kwargs) -> _R_co: ...
    @overload
    def __get__(self, instance: None, owner: type, /) -> Method[_P, _R_co]: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None, /) -> NonblockingCall[_P, _R_co]: ...

def method(declared: Callable[Concatenate[Any, _P], _R], /) -> Method[_P, _R] | Any: ...
def nonblocking(declared: Callable[Concatenate[Any, _P], _R], /) -> NonblockingMethod[_P, _R] | Any: ...
def static(declared: Callable[_P, _R], /) -> Call[_P, _R] | Any: ...
