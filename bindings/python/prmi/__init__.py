"""Parallel remote method invocation: typed calls between MPI programs, with their arrays redistributed.

Server:

    ml = prmi.load("ml.sidl").ml

    class Net(ml.Net):
        def predict(self, x): ...

    prmi.publish(Net(), "net")
    prmi.serve()

Client:

    with prmi.connect("net") as net:
        y = net.predict(x)
"""

import contextlib as _contextlib

# An interpreter may bring a newer OpenSSL than the library's, and a process gets only the first to be loaded.
with _contextlib.suppress(ImportError):
    __import__("_ssl")

from . import _core, _ending, _hooks
from ._builtin import sidl, sidlx
from ._core import At, Future, at, each
from ._groups import Group
from ._jobs import Job
from ._library import (
    comm,
    finalize,
    flush,
    init,
    lower,
    peer_size,
    poll,
    publish,
    rank,
    serve,
    serve_in_background,
    set_timeout,
    size,
    stop,
    take_stop,
    unpublish,
)
from ._objects import Error, Object, cast, close, connect, create, is_remote, url, urls
from ._packages import load
from ._parts import Part, Weights, new_array, part, set_part

__version__ = _core.VERSION

SIDLException = sidl.SIDLException
RuntimeException = sidl.RuntimeException
PreViolation = sidl.PreViolation
PostViolation = sidl.PostViolation
InvViolation = sidl.InvViolation
CastException = sidl.CastException
LangSpecificException = sidl.LangSpecificException
NotImplementedException = sidl.NotImplementedException
MemAllocException = sidl.MemAllocException
IOException = sidl.io.IOException
NetworkException = sidl.rmi.NetworkException
UnknownHostException = sidl.rmi.UnknownHostException
BindException = sidl.rmi.BindException
ConnectException = sidl.rmi.ConnectException
NoRouteToHostException = sidl.rmi.NoRouteToHostException
TimeOutException = sidl.rmi.TimeOutException
UnexpectedCloseException = sidl.rmi.UnexpectedCloseException
ObjectDoesNotExistException = sidl.rmi.ObjectDoesNotExistException
MalformedURLException = sidl.rmi.MalformedURLException
ProtocolException = sidl.rmi.ProtocolException
NoServerException = sidl.rmi.NoServerException
LayoutException = sidl.prmi.LayoutException
MismatchException = sidl.prmi.MismatchException
ThreadSupportException = sidl.prmi.ThreadSupportException
RankException = sidl.prmi.RankException
InterruptedException = sidl.prmi.InterruptedException
JobException = sidl.prmi.JobException
PeerLostException = sidl.prmi.PeerLostException
AuthenticationException = sidl.prmi.AuthenticationException

__all__ = [
    "At",
    "AuthenticationException",
    "BindException",
    "CastException",
    "ConnectException",
    "Error",
    "Future",
    "Group",
    "IOException",
    "InterruptedException",
    "InvViolation",
    "Job",
    "JobException",
    "LangSpecificException",
    "LayoutException",
    "MalformedURLException",
    "MemAllocException",
    "MismatchException",
    "NetworkException",
    "NoRouteToHostException",
    "NoServerException",
    "NotImplementedException",
    "Object",
    "ObjectDoesNotExistException",
    "Part",
    "PeerLostException",
    "PostViolation",
    "PreViolation",
    "ProtocolException",
    "RankException",
    "RuntimeException",
    "SIDLException",
    "ThreadSupportException",
    "TimeOutException",
    "UnexpectedCloseException",
    "UnknownHostException",
    "Weights",
    "at",
    "cast",
    "close",
    "comm",
    "connect",
    "create",
    "each",
    "finalize",
    "flush",
    "init",
    "is_remote",
    "load",
    "lower",
    "new_array",
    "part",
    "peer_size",
    "poll",
    "publish",
    "rank",
    "serve",
    "serve_in_background",
    "set_part",
    "set_timeout",
    "sidl",
    "sidlx",
    "size",
    "stop",
    "take_stop",
    "unpublish",
    "url",
    "urls",
]

_core.set_hooks(_hooks)
_ending.watch()
