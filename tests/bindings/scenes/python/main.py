"""The program of a pair that has Python: `main.py server`, `main.py client` or `main.py local CLIENT SERVER`.

CLIENT and SERVER are "python", or the shared library of that side in another language.
"""

import ctypes
import importlib
import sys


def play(is_local, client="python", server="python"):
    # Each side brings its classes. Even a remote client needs the server's, for copies and exceptions.
    if server == "python":
        importlib.import_module("stage_classes")
    else:
        ctypes.CDLL(server)
    if client == "python":
        importlib.import_module("client").play(is_local)
    else:
        ctypes.CDLL(client).scenes_client(is_local)


if sys.argv[1] == "server":
    importlib.import_module("server").serve()
else:
    play(sys.argv[1] == "local", *sys.argv[2:])
