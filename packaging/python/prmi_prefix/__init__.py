"""Where pip has put prmi's libraries, headers and commands. `python -m prmi_prefix` prints the folder."""

import os
import signal
import sys
from typing import NoReturn

PREFIX = os.path.dirname(os.path.abspath(__file__))


def _become(command: str) -> NoReturn:
    # Python ignores these, and a program that it starts would too.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    path = os.path.join(PREFIX, "bin", command)
    os.execv(path, [path, *sys.argv[1:]])


def prmi() -> NoReturn:
    _become("prmi")


def sidlc() -> NoReturn:
    _become("sidlc")
