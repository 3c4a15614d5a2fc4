"""What a process uses of time and memory."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def peak_bytes():
    """This process's own, as Linux reports it. `getrusage` would count its parent's too."""
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def command_usage(*arguments, folder=None):
    """Of one `earmark` command. The memory of any workers is left out."""
    command = [sys.executable, __file__, *map(os.fspath, arguments)]
    start = time.perf_counter()
    output = subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL)
    return Usage(time.perf_counter() - start, int(output.split()[-1]) / 1e6)


if __name__ == "__main__":
    from earmark.cli import main

    if main(sys.argv[1:]) == 2:
        sys.exit("the command failed")
    print(peak_bytes())
