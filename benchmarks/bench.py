"""What the parts of the speed table share."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from earmark import load_audio

CORES = 2
EARMARK = sys.executable, "-m", "earmark"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_HERE = Path(__file__).parent


class Row(NamedTuple):
    """`gain` is how many times as fast as the earlier release this one is, where both do it."""

    work: str
    target: str
    measured: str
    met: bool
    gain: float | None = None

    def __str__(self):
        gain = "" if self.gain is None else f"{self.gain:.2f}x"
        return f"| {' | '.join([*self[:3], 'yes' if self.met else '**no**', gain])} |"


@dataclass(frozen=True)
class Bench:
    """`earlier` holds the source of an earlier release. `files` are many short recordings."""

    peer_python: Path
    earlier: Path
    model_file: Path
    data: Path
    files: list[Path]
    scratch: Path

    @property
    def clip(self):
        """A recording of 4 s."""
        return self.data / "formats" / "original.wav"

    @property
    def audio_s(self):
        return sum(load_audio(path).seconds for path in self.files)

    @property
    def releases(self):
        """The environments in which Python finds this release, and the earlier one."""
        usual = {name: value for name, value in os.environ.items() if name not in _ONE_THREAD}
        return usual, usual | {"PYTHONPATH": str(self.earlier.absolute())}

    def peer(self, *arguments):
        return [self.peer_python, _HERE / "peer_jobs.py", *arguments]

    def peer_seconds(self, *arguments):
        return _printed_seconds(self.peer(*arguments))

    def own_seconds(self, *arguments, one_core):
        """Those of a job, in this release and in the earlier one."""
        command = [sys.executable, _HERE / "own_jobs.py", *arguments]
        threads = _ONE_THREAD if one_core else {}
        return [_printed_seconds(command, release | threads) for release in self.releases]

    def command_seconds(self, *arguments, repeats=1):
        """Those of an `earmark` command, in this release and in the earlier one."""
        return [run([[*EARMARK, *arguments]], release, repeats) for release in self.releases]


def seconds(call, *arguments, repeats=1):
    def once():
        start = time.perf_counter()
        call(*arguments)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def run(commands, environment=None, repeats=1):
    """The seconds of all at once. Exit code 3 is a retry, which takes as long as any verdict."""

    def together():
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        for process in [subprocess.Popen(each, env=environment, **quiet) for each in commands]:
            if process.wait() not in (0, 3):
                raise RuntimeError(f"{process.args[:5]} failed")

    return seconds(together, repeats=repeats)


def _printed_seconds(command, environment=None):
    return float(subprocess.check_output(command, env=environment, stderr=subprocess.DEVNULL))
