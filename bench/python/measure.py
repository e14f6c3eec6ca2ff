"""The samples, checks and memory figures of the benchmarks in Python."""

import sys
from pathlib import Path


def print_sample(work: str, way: str, value: float) -> None:
    """One line for scripts/bench."""
    print(f"{work} {way} {value:.6g}", flush=True)


def require(holds: object, complaint: str) -> None:
    # Not an exit: an uncaught exception ends the other ranks too.
    if not holds:
        raise RuntimeError(f"bench: {complaint}")


def _memory(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(field))


def resident() -> int:
    """The bytes that this process has resident."""
    return _memory("VmRSS:")


def resident_shared() -> int:
    """The bytes of shared memory that this process has resident."""
    return _memory("RssShmem:")


def take_peak() -> int:
    """The most bytes that this process has had resident since this was last asked."""
    peak = _memory("VmHWM:")
    Path("/proc/self/clear_refs").write_text("5")
    return peak


def is_caller() -> bool:
    """scripts/bench starts each program as PROGRAM caller WORK and as PROGRAM callee WORK."""
    return sys.argv[1] == "caller"
