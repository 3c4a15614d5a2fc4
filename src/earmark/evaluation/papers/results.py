"""Our figures in the papers' tables, with theirs beside them."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.resources import files
from typing import Any

from earmark.evaluation.papers.design import ADAPTED
from earmark.evaluation.papers.grid import Grid


@dataclass(frozen=True)
class Figure:
    """Error rates as fractions. `ours` is None where there are too few speakers to tell."""

    ours: float | None
    published: float | None = None


@dataclass(frozen=True)
class ResultTable:
    """`rows[row][column]`. `doubt` is about the published figures."""

    title: str
    rows: Mapping[str, Mapping[str, Figure]]
    doubt: str | None = None


@dataclass(frozen=True, eq=False)
class Reproduction:
    paper: str
    grid: Grid
    tables: Sequence[ResultTable]

    def to_dict(self) -> dict[str, Any]:
        design = self.grid.design
        return {
            "paper": self.paper,
            "protocol": design.protocol,
            "adapted": design.protocol == ADAPTED,
            "notes": list(design.notes),
            "trials": {
                name: {"targets": test.trials.targets, "nontargets": test.trials.nontargets}
                for name, test in design.tests.items()
            },
            "mean_seconds": dict(self.grid.seconds),
            "no_template": list(self.grid.no_template),
            "tables": [asdict(table) for table in self.tables],
        }


def published(paper: str) -> Any:
    """A paper's part of `published.toml`, in per cent."""
    return tomllib.loads((files(__package__) / "published.toml").read_text("utf-8"))[paper]


def fraction(percent: float | None) -> float | None:
    return None if percent is None else round(percent / 100, 6)
