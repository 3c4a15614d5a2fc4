"""Recordings of several voices, joined from a set's recordings of one voice each."""

from collections import defaultdict

import numpy as np

from earmark import Audio, Turn, load_audio
from earmark.audio import RATE
from earmark.evaluation.corpus import Role
from earmark.evaluation.readers import read_corpus

_TURN_S = (2, 8)
_LENGTH_S = (12, 20)
_SECOND_VOICE_S = (3, 6)


class Speakers:
    """Each one's files to enrol, and as `later`, those of another session where they have one."""

    def __init__(self, listed):
        sessions = defaultdict(lambda: defaultdict(list))
        for row in read_corpus(listed).rows:
            sessions[row.speaker][row.session].append(row)
        self.sessions = [
            [r.recording.path for r in rows] for own in sessions.values() for rows in own.values()
        ]
        self.owners = [name for name, own in sessions.items() for _ in own]
        self.enrolment, self.later = {}, {}
        for name, own in sessions.items():
            first, *others = own.values()
            self.enrolment[name] = [r.recording.path for r in first if r.role is Role.ENROL]
            # A conversation takes all of a later session, since its probes alone would run out.
            later = others[0] if others else [r for r in first if r.role is Role.PROBE]
            self.later[name] = [row.recording.path for row in later]
        self.names = list(sessions)


def joined(paths):
    return np.concatenate([load_audio(path).samples for path in paths])


def conversation(speakers, names, rng):
    """Turns of 2 to 8 s, with no pause between them, until one voice alone has any speech left."""
    left = {name: joined(speakers.later[name]) for name in names}
    parts, turns, at, last = [], [], 0, None
    while able := [n for n in names if n != last and len(left[n]) >= _TURN_S[0] * RATE]:
        last = able[rng.integers(len(able))]
        part, left[last] = np.split(left[last], [round(rng.uniform(*_TURN_S) * RATE)])
        parts.append(part)
        turns.append(Turn(at / RATE, (at := at + len(part)) / RATE, names.index(last) + 1, last))
    return Audio(np.concatenate(parts), RATE), turns


def one_voice(speakers, rng):
    """12 to 20 s of each session that has as much, with its speaker."""
    for name, paths in zip(speakers.owners, speakers.sessions, strict=True):
        if len(samples := joined(paths)) >= _LENGTH_S[0] * RATE:
            yield name, samples[: round(rng.uniform(*_LENGTH_S) * RATE)]


def with_second_voice(samples, other, rng):
    """3 to 6 s of the other's speech takes the place of its start, its middle or its end."""
    length = round(rng.uniform(*_SECOND_VOICE_S) * RATE)
    kept = samples[:-length]
    at = rng.choice([0, len(kept) // 2, len(kept)])
    return np.concatenate([kept[:at], other[:length], kept[at:]])
