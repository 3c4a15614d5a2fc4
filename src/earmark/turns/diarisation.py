"""From speech to turns: cut it into windows, embed each, cluster them, and refine the changes."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from earmark.audio import RATE, Audio
from earmark.features.activity import STEP_S
from earmark.speech import Segment, Speech, Turn
from earmark.speech.bands import MEL, MEL_BANDS, STEP_SAMPLES, band_power
from earmark.speech.telephone import canonical_call
from earmark.turns.boundaries import refined_changes
from earmark.turns.clustering import CERTAIN, PROBABLE, label_voices
from earmark.turns.windows import FEWEST_STEPS, quietness, window_edges

Embed = Callable[[Audio], np.ndarray]  # to a unit vector
EmbedParts = Callable[[Sequence[slice]], np.ndarray]  # from ranges of samples, to one each
Progress = Callable[[int, int], None]  # hears the windows done, and their total

_LONGEST_PAUSE_S = 1.0  # within a turn
_GAP_DB_PER_S = 20  # a long silence is the likeliest place for a change
_LEVEL = 0.08
_SPECTRUM_FLOOR = 1e-4
# In a long recording, a smaller share than this is more often a laugh or a noise than a person.
_LEAST_SHARE = 0.04


def has_several_voices(speech: Speech, embed_parts: EmbedParts) -> bool:
    steps = _steps(speech.audio)
    edges = window_edges(quietness(np.vecdot(steps, steps)))
    if len(edges) <= 4:  # each voice takes two windows
        return False
    vectors = embed_parts([slice(*pair) for pair in pairwise((edges * STEP_SAMPLES).tolist())])
    windows = np.bincount(label_voices(vectors, CERTAIN))
    return bool(1 - windows.max() / windows.sum() >= _LEAST_SHARE)


def find_turns(
    audio: Audio, speech: Speech, embed: Embed, progress: Progress | None = None
) -> list[Turn]:
    """For a 16 kHz recording, and the `speech` that was found in it."""
    if not speech.segments:
        return []
    steps, spoken = _steps(audio), _spoken_steps(speech.clear_segments or speech.segments)
    spoken = spoken[spoken < len(steps)]
    if len(spoken) < FEWEST_STEPS:
        return _turns(spoken, np.zeros(len(spoken), int))
    gaps_s = (np.diff(spoken, prepend=spoken[0] - 1) - 1) * STEP_S
    quiet = quietness(np.vecdot(steps, steps)[spoken]) + _GAP_DB_PER_S * gaps_s.clip(max=2)
    edges, vectors = window_edges(quiet), []
    power = np.empty((len(spoken), MEL_BANDS), np.float32)
    for done, (start, end) in enumerate(pairwise(edges), 1):
        samples = steps[spoken[start:end]].ravel()
        vectors.append(embed(_as_speech(samples, speech)))
        power[start:end] = band_power(Audio(np.pad(samples, (0, STEP_SAMPLES)), RATE))[:, MEL]
        if progress:
            progress(done, len(edges) - 1)
    power /= np.median(power.mean(axis=1)) + 1e-30
    spectra = np.log(power + _SPECTRUM_FLOOR, out=power)
    starts, voices = refined_changes(
        spectra, quiet, edges, label_voices(np.array(vectors), PROBABLE)
    )
    return _turns(spoken, voices.repeat(np.diff(starts)))


def _steps(audio: Audio) -> np.ndarray:
    """(steps, samples), without a copy."""
    count = len(audio.samples) // STEP_SAMPLES
    return audio.samples[: count * STEP_SAMPLES].reshape(count, STEP_SAMPLES)


def _spoken_steps(segments: Sequence[Segment]) -> np.ndarray:
    return np.concatenate([np.arange(round(a / STEP_S), round(b / STEP_S)) for a, b in segments])


def _as_speech(samples: np.ndarray, whole: Speech) -> Audio:
    """In the form that a method expects."""
    levelled = Audio((samples - samples.mean()) * (_LEVEL / (samples.std() + 1e-20)), RATE)
    return canonical_call(levelled) if whole.quality.narrow else levelled


def _turns(spoken: np.ndarray, voices: np.ndarray) -> list[Turn]:
    """From each spoken step's voice. A long pause ends a turn too."""
    breaks = (np.diff(voices) != 0) | (np.diff(spoken) > _LONGEST_PAUSE_S / STEP_S)
    edges = [0, *(np.flatnonzero(breaks) + 1), len(spoken)]
    numbers = {voice: at for at, voice in enumerate(dict.fromkeys(voices.tolist()), 1)}
    times_s = (spoken * STEP_S).tolist()
    return [
        Turn(round(times_s[first], 2), round(times_s[end - 1] + STEP_S, 2), numbers[voices[first]])
        for first, end in pairwise(edges)
    ]
