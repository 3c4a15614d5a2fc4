"""Embeddings in bulk: making them, reading and writing them, and scoring trials from them."""

from earmark.evaluation.embeddings.extraction import embed
from earmark.evaluation.embeddings.files import read_embeddings, write_embeddings
from earmark.evaluation.embeddings.scores import Scores
from earmark.evaluation.embeddings.scoring import score_embeddings
from earmark.evaluation.embeddings.vectors import Embeddings

__all__ = [
    "Embeddings",
    "Scores",
    "embed",
    "read_embeddings",
    "score_embeddings",
    "write_embeddings",
]
