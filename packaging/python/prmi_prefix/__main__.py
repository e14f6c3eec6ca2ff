"""Prints the prefix, for PKG_CONFIG_PATH and CMAKE_PREFIX_PATH."""

from . import PREFIX

print(PREFIX)
