"""A trial list's scores, and the files in which `metrics` reads them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from earmark.errors import UsageError
from earmark.evaluation.readers.named_trials import NamedTrials
from earmark.evaluation.score_files import label_column, write_scores
from earmark.evaluation.score_files.keys import infer_speakers
from earmark.evaluation.summary import ScoredTrials, Sides, SideTable
from earmark.files import FilePath
from earmark.outputs import SCORES, Kind, output_file

OutputForm = Literal["voxceleb", "kaldi", "table"]

_TABLE = Kind("a table of scores", rb"reference\tprobe\t(?:side\t)?score\b")


@dataclass(frozen=True, eq=False)
class Scores:
    """`values` has a score for each of the `trials`, in the list's order."""

    trials: NamedTrials
    values: np.ndarray
    back_end: str

    def labelled(self) -> ScoredTrials:
        """The trials as `summarise` takes them.

        Raises:
            UsageError: If the list does not say which trials are targets.

        Examples:
            >>> from earmark.evaluation.embeddings import score_embeddings
            >>> score_embeddings("voices.npz", "trials.txt").labelled().targets.tolist()
            [True, False]
        """
        if self.trials.targets is None:
            raise UsageError(f"{self.trials.path}: no column says which trials are targets")
        return self._scored(self.trials.targets)

    def write(self, path: FilePath, form: OutputForm | None = None) -> None:
        """Write a line for each trial.

        Args:
            path: It replaces only an earlier score file.
            form: "voxceleb" is `score reference probe`, and "kaldi" is `reference probe score`.
                "table" has a header, sides and labels. The default is "voxceleb", or "table" for
                trials that `metrics` could not match to their list otherwise.

        Raises:
            UsageError: If a file of another kind is in the way.

        Examples:
            >>> from earmark.evaluation.embeddings import score_embeddings
            >>> score_embeddings("voices.npz", "trials.txt").write("scores.txt", "kaldi")
        """
        form = form or default_form(self.trials)
        if form == "table":
            with output_file(path, _TABLE) as file:
                self._table().write_csv(file, separator="\t")
        else:
            unlabelled = self._scored(np.zeros(len(self.values), bool), with_speakers=False)
            write_scores(unlabelled, Path(path), form)

    def _scored(self, targets: np.ndarray, *, with_speakers: bool = True) -> ScoredTrials:
        trials, sided = self.trials, self.trials.has_both_sides
        references = np.array(trials.references, object)
        probes = np.array(
            [":".join(name) if sided else name.text for name in trials.probes], object
        )
        claimed, actual = references, probes
        if with_speakers:
            claimed, actual = infer_speakers(
                references, probes, trials.reference, trials.probe, targets
            )
        tables = SideTable(references, claimed), SideTable(probes, actual)
        sides = Sides(*tables, trials.reference, trials.probe)
        return ScoredTrials(method=self.back_end, scores=self.values, targets=targets, sides=sides)

    def _table(self) -> pl.DataFrame:
        trials = self.trials
        probes = pl.DataFrame(trials.probes, ["probe", "side"], orient="row")[trials.probe]
        columns = {
            "reference": pl.Series(trials.references).gather(trials.reference),
            "probe": probes["probe"],
            **({"side": probes["side"]} if trials.probes[0].side else {}),
            "score": pl.Series(self.values),
        }
        if trials.targets is not None:
            columns["label"] = label_column(trials.targets)
        return pl.DataFrame(columns)


def default_form(trials: NamedTrials) -> OutputForm:
    """Three columns have no place for a side, and a list of recordings is no key to them."""
    return "table" if trials.lines is None or trials.has_both_sides else "voxceleb"


def output_kind(form: OutputForm) -> Kind:
    return _TABLE if form == "table" else SCORES
