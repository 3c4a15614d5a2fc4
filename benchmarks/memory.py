"""A process's own peak memory. `getrusage` would count its parent's too."""

from pathlib import Path


def peak_bytes():
    """As Linux reports it."""
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
