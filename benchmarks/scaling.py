"""`evaluate` and `enroll --list` on a set, and on ten copies of it: here, and on a Dask cluster."""

import csv
from contextlib import contextmanager

from benchmarks.bench import CORES, Row
from benchmarks.usage import command_usage

_COPIES = 10


def scaling(bench):
    lists = [_copied(bench.data / "an4", bench.scratch, copies) for copies in (1, _COPIES)]
    for place, workers in (("two cores", _here), ("two Dask workers", _cluster)):
        with workers(bench) as options:
            for command in (["evaluate"], ["enroll", "--replace", "--list"]):
                small, large = (
                    command_usage(*command, each, *options, "--store", each.with_suffix(".db"))
                    for each in lists
                )
                work = f"`{command[0]}` of ten times AN4's list, `builtin`, {place}"
                met = all(ten <= _COPIES * one for one, ten in zip(small, large, strict=True))
                yield Row(work, "Linear time and memory", f"{large} (once: {small})", met)


@contextmanager
def _here(bench):
    yield "--method", "builtin", "--jobs", str(CORES)


@contextmanager
def _cluster(bench):
    from distributed import LocalCluster

    on_loopback = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(
        n_workers=CORES, threads_per_worker=1, local_directory=bench.scratch, **on_loopback
    ) as cluster:
        yield "--method", "builtin", "--cluster", cluster.scheduler_address


def _copied(folder, scratch, copies):
    """A list in which each copy has speakers and paths of its own, so that no work is shared."""
    with open(folder / "list.tsv", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    lines = ["path\tspeaker\trole"]
    for copy in range(copies):
        for at, row in enumerate(rows):
            (path := scratch / f"{copy}-{at}.flac").write_bytes((folder / row["path"]).read_bytes())
            lines.append(f"{path.name}\t{row['speaker']}-{copy}\t{row['role']}")
    (listed := scratch / f"copies-{copies}.tsv").write_text("\n".join(lines))
    return listed
