"""The built-in packages. The folders of their names have only stubs, for type checkers."""

import sys
from typing import TYPE_CHECKING

from ._packages import read

__all__ = ["sidl", "sidlx"]

if TYPE_CHECKING:
    from . import sidl, sidlx

_packages = read((), None, ())
sys.modules.update({f"prmi.{name}": package for name, package in _packages.items() if name})
globals().update({name: _packages[name] for name in __all__})
