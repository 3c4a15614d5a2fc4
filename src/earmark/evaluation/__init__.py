"""How well a system does: lists and corpora in, metrics and reports out."""
