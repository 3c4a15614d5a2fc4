"""The string-codebook and sphericity papers' experiments, on their corpora or on any other."""

from earmark.errors import UsageError
from earmark.evaluation.corpus import Corpus
from earmark.evaluation.papers import sphericity_protocols, string_codebooks_protocols
from earmark.evaluation.papers.design import ADAPTED
from earmark.evaluation.papers.results import Reproduction
from earmark.evaluation.papers.sphericity import reproduce_sphericity
from earmark.evaluation.papers.string_codebooks import reproduce_string_codebooks
from earmark.evaluation.workers import Workers

_SPHERICITY_PROTOCOLS = {
    "m2vts": sphericity_protocols.m2vts_design,
    "xm2vts": sphericity_protocols.xm2vts_design,
    "locomic": sphericity_protocols.locomic_design,
}


def reproduce(paper: str, corpus: Corpus, *, workers: Workers | None = None) -> Reproduction:
    """`paper` is `string-codebooks` (or `vq`) or `sphericity`, whose protocol the corpus decides.

    A protocol's own name insists on it: `tidigits`, `m2vts`, `xm2vts` or `locomic`.
    """
    workers, paper = workers or Workers(), paper.lower()
    if paper in ("string-codebooks", "vq", "tidigits"):
        protocols, is_tidigits = string_codebooks_protocols, "tidigits" in (paper, corpus.layout)
        plan = protocols.tidigits_design if is_tidigits else protocols.adapted_design
        return reproduce_string_codebooks(plan(corpus), workers)
    if paper == "sphericity" or paper in _SPHERICITY_PROTOCOLS:
        protocol = sphericity_protocols.recognise(corpus) if paper == "sphericity" else paper
        plan = (
            sphericity_protocols.adapted_design
            if protocol == ADAPTED
            else _SPHERICITY_PROTOCOLS[protocol]
        )
        return reproduce_sphericity(plan(corpus), workers)
    raise UsageError(f"the paper must be string-codebooks or sphericity, not {paper!r}")
