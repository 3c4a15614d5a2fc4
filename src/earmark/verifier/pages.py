"""A page of voiceprints read as one table, which is several times quicker than one by one."""

import json
from collections.abc import Sequence

import numpy as np
from safetensors.numpy import load

from earmark.decision.side import Side, unstacked_sides
from earmark.packing import Arrays
from earmark.store.records import Voiceprint
from earmark.verifier.references import reference_of

_LENGTH_BYTES = 8  # safetensors begins with the length of a JSON index, and then that index


def references_of(voiceprints: Sequence[Voiceprint]) -> list[Side]:
    """What `reference_of` gives for each. Any doubt is left to it, so it names a damaged one."""
    first, *others = voiceprints
    reference = reference_of(first)  # vouches for the layout
    arrays = _columns(first.data, [each.data for each in others]) if others else None
    if arrays and all(np.isfinite(array).all() for array in arrays.values()):
        sides = unstacked_sides(arrays)
        if all(side.quality.speech_s > 0 for side in sides):
            return [reference, *sides]
    return [reference, *map(reference_of, others)]


def _columns(pattern: bytes, rows: Sequence[bytes]) -> Arrays | None:
    """Each array, stacked. None unless the rows differ from `pattern` in those values alone."""
    if any(len(row) != len(pattern) for row in rows):
        return None
    table = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)
    start = _LENGTH_BYTES + int.from_bytes(pattern[:_LENGTH_BYTES], "little")
    index = json.loads(pattern[_LENGTH_BYTES:start])
    arrays, fixed = {}, np.ones(len(pattern), bool)
    for name, like in load(pattern).items():
        if name != "header":
            place = slice(*(start + offset for offset in index[name]["data_offsets"]))
            arrays[name] = table[:, place].copy().view(like.dtype).reshape(len(rows), *like.shape)
            fixed[place] = False
    return arrays if (table[:, fixed] == np.frombuffer(pattern, np.uint8)[fixed]).all() else None
