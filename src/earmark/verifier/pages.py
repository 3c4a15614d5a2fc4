"""A page of voiceprints read as tables, which is several times quicker than one by one."""

import json
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from safetensors.numpy import load

from earmark.decision.side import Side, unstacked_sides
from earmark.decision.takes import reference_of
from earmark.methods import Method
from earmark.packing import Arrays, within
from earmark.store.records import StoredVoiceprint
from earmark.verifier.voiceprints import takes_of

_LENGTH_BYTES = 8  # safetensors begins with the length of a JSON index, and then that index


def references_of(method: Method, voiceprints: Sequence[StoredVoiceprint]) -> list[Side]:
    """Each one's reference, to search by: it may lack its telephone side."""
    by_length = defaultdict(list)
    for voiceprint in voiceprints:
        by_length[len(voiceprint.data)].append(voiceprint)
    references = {
        id(voiceprint): reference
        for alike in by_length.values()
        for voiceprint, reference in zip(alike, _read_alike(method, alike), strict=True)
    }
    return [references[id(voiceprint)] for voiceprint in voiceprints]


def _read_alike(method: Method, voiceprints: Sequence[StoredVoiceprint]) -> list[Side]:
    """Any doubt is left to `takes_of`, so that it names a damaged one."""
    first, *others = voiceprints
    if len(takes_of(first, with_pieces=False)) == 1 and others:  # which vouches for the layout
        arrays = _columns(first.data, [each.data for each in voiceprints])
        arrays = within("0/side", arrays) or arrays  # format 1 holds a side and nothing else
        arrays = {name: part for name, part in arrays.items() if not name.startswith("telephone")}
        if arrays and all(np.isfinite(array).all() for array in arrays.values()):
            sides = unstacked_sides(arrays)
            if all(side.quality.speech_s > 0 for side in sides):
                return sides
    return [reference_of(method, takes_of(each, with_pieces=False)) for each in voiceprints]


def _columns(pattern: bytes, rows: Sequence[bytes]) -> Arrays:
    """Each array, stacked. Empty unless the rows differ from `pattern` in those values alone."""
    table = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)
    start = _LENGTH_BYTES + int.from_bytes(pattern[:_LENGTH_BYTES], "little")
    index = json.loads(pattern[_LENGTH_BYTES:start])
    arrays, fixed = {}, np.ones(len(pattern), bool)
    for name, like in load(pattern).items():
        if name != "header":
            place = slice(*(start + offset for offset in index[name]["data_offsets"]))
            arrays[name] = table[:, place].copy().view(like.dtype).reshape(len(rows), *like.shape)
            fixed[place] = False
    return arrays if (table[:, fixed] == np.frombuffer(pattern, np.uint8)[fixed]).all() else {}
