"""The cohort, and publishing and serving."""

from __future__ import annotations

import importlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core


def _first_line(text: str) -> str:
    return " ".join(text.partition("\n")[0].partition(",")[0].strip("\0").split())


def is_masked(value: object) -> bool:
    """`np.ma.is_masked` has no type annotations in older NumPy."""
    return isinstance(value, np.ma.MaskedArray) and bool(np.any(value.mask))


def start() -> None:
    """Comes before all that may start MPI, which with two MPIs would crash, or leave each rank alone."""
    mpi4py = sys.modules.get("mpi4py.MPI")
    if mpi4py is None:
        return
    text, is_started = _core.mpi_library()
    ours, theirs = _first_line(text), _first_line(mpi4py.Get_library_version())
    if ("Open MPI" in ours) != (_core.MPI_NAME == "openmpi"):
        ours = f"another ({_core.MPI_NAME})"  # mpi4py's has answered in its place
    elif ours == theirs and is_started != mpi4py.Is_initialized():
        ours = "another copy of that"
    if ours != theirs:
        raise RuntimeError(
            f"mpi4py uses the MPI library {theirs}, and prmi uses {ours}. "
            "Build or install both with the same MPI."
        )


def _mpi4py() -> Any:
    module = importlib.import_module("mpi4py.MPI")
    start()
    return module


def init(comm: Any) -> None:
    """Makes an mpi4py communicator the cohort, in place of this program's ranks. It comes before all else."""
    if not isinstance(comm, _mpi4py().Intracomm) or not comm:
        raise TypeError(f"prmi.init takes an intracommunicator of mpi4py that is not null, not {comm!r}")
    _core.init(comm.py2f())


def comm() -> Any:
    """The cohort as an mpi4py communicator, for your own messages."""
    rank()
    return _mpi4py().Comm.f2py(_core.comm())


def rank() -> int:
    """This process's rank in its cohort."""
    start()
    return _core.place()[0]


def size() -> int:
    """The number of ranks in this process's cohort."""
    start()
    return _core.place()[1]


def finalize() -> None:
    """Flushes and closes the proxies, and withdraws the names. The program's end does this too."""
    _core.finalize()


def publish(object: object, name: str) -> None:
    """Makes each rank's object one parallel object, which clients find by that name."""
    start()
    _core.publish(object, name)


def unpublish(name: str) -> None:
    """Withdraws the name. Proxies that exist go on working."""
    _core.unpublish(name)


def serve(*, clients: int | None = None, calls: int | None = None, of: object = None) -> None:
    """Runs calls until `stop`, until so many clients have left, or until an object has run so many.

    `of` is that object, or one of its methods to count that alone.
    """
    if (calls is None) != (of is None) or (clients is not None and calls is not None):
        raise TypeError("prmi.serve takes nothing, or clients=, or both calls= and of=")
    start()
    if clients is not None:
        _core.serve_clients(clients)
    elif calls is None:
        _core.serve()
    elif hasattr(of, "__self__") and hasattr(of, "__name__"):
        _core.serve_calls(of.__self__, sidl_name(of.__name__), calls)
    else:
        _core.serve_calls(of, None, calls)


def sidl_name(name: str) -> str:
    """A name, or "method.argument", without the underscores that Python's keywords get."""
    return ".".join(word[:-1] if _core.keyword(word[:-1]) == word else word for word in name.split("."))


def serve_in_background() -> None:
    """Runs calls on a thread of the library's, until `stop` or the program's end."""
    start()
    _core.serve_in_background()


def poll() -> int:
    """Runs the calls that are ready, and gives the number of collective ones: the same on all ranks."""
    start()
    return _core.poll_calls()


def take_stop() -> bool:
    """Whether the last `poll` saw a stop, which this uses up: the same on all ranks."""
    return _core.take_stop()


def stop() -> None:
    """Ends the present serve loop on all ranks, or else the next. One rank may call it."""
    _core.stop()


def flush(proxy: object) -> None:
    """Waits for the proxy's earlier calls, and raises the failures of those that nobody waited for."""
    _core.flush(proxy)


def set_timeout(proxy: object, seconds: float | None) -> None:
    """A longer wait on the proxy raises TimeOutException, and breaks it. None or 0 is no limit."""
    _core.set_timeout(proxy, seconds or 0)


def peer_size(proxy: object) -> int:
    """The number of ranks of the object behind a proxy."""
    start()
    return _core.peer_size(proxy)


# The lower bounds of what stands for a received array, as JAX's tracers do, by its id.
stand_ins: dict[int, tuple[int, ...]] = {}


def lower(array: NDArray[Any]) -> tuple[int, ...]:
    """The global indices of the first element of a new array that was received. For any other they are 0."""
    return _core.lower(array) or stand_ins.get(id(array)) or (0,) * np.ndim(array)
