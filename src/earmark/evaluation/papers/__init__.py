"""The two papers' experiments, on their own corpora or adapted to any other."""

from earmark.errors import UsageError
from earmark.evaluation.corpus import Corpus
from earmark.evaluation.papers import sphericity_protocols as second
from earmark.evaluation.papers import string_codebooks_protocols as first
from earmark.evaluation.papers.design import ADAPTED
from earmark.evaluation.papers.results import Reproduction
from earmark.evaluation.papers.sphericity import reproduce_sphericity
from earmark.evaluation.papers.string_codebooks import reproduce_string_codebooks
from earmark.evaluation.workers import Workers

_SECOND_PROTOCOLS = {
    "m2vts": second.m2vts_design,
    "xm2vts": second.xm2vts_design,
    "locomic": second.locomic_design,
}


def reproduce(paper: str, corpus: Corpus, *, workers: Workers | None = None) -> Reproduction:
    """`paper` is `string-codebooks` (or `vq`) or `sphericity`, whose protocol the corpus decides.

    A protocol's own name insists on it: `tidigits`, `m2vts`, `xm2vts` or `locomic`.
    """
    workers, paper = workers or Workers(), paper.lower()
    if paper in ("string-codebooks", "vq", "tidigits"):
        plan = (
            first.tidigits_design if "tidigits" in (paper, corpus.layout) else first.adapted_design
        )
        return reproduce_string_codebooks(plan(corpus), workers)
    if paper == "sphericity" or paper in _SECOND_PROTOCOLS:
        protocol = second.recognise(corpus) if paper == "sphericity" else paper
        plan = second.adapted_design if protocol == ADAPTED else _SECOND_PROTOCOLS[protocol]
        return reproduce_sphericity(plan(corpus), workers)
    raise UsageError(f"the paper must be string-codebooks or sphericity, not {paper!r}")
