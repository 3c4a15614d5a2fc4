"""English digits, through PocketSphinx and the acoustic model in its wheel."""

from collections.abc import Sequence
from functools import cached_property
from math import exp
from pathlib import Path
from string import digits as DIGITS
from tempfile import TemporaryDirectory

from pocketsphinx import Decoder

from earmark.audio import Audio
from earmark.prompts.narrowband import model_transform, prepared_pcm

_PRONUNCIATIONS = {
    "0": "Z IH R OW",
    "0(2)": "Z IY R OW",
    "0(3)": "OW",
    "1": "W AH N",
    "2": "T UW",
    "3": "TH R IY",
    "4": "F AO R",
    "5": "F AY V",
    "6": "S IH K S",
    "7": "S EH V AH N",
    "8": "EY T",
    "9": "N AY N",
}
_WORD_PENALTY = 1e-4  # without it, breaths and clicks become "oh" and "eight"
_ALLOWANCE_PER_SLIP = 70  # in nats of log-likelihood
# A transcript may err towards the prompt, so more slips must not buy ever more room. On the tuning
# half of benchmarks/prompts.py, no sampled prompt four edits from the speech passed with this.
_MAX_ALLOWANCE = 140
_TRANSCRIPT_BEAM = 1e-80
_NO_PRUNING = 1e-300  # the path that is held back must live to the end

_Arc = tuple[int, int, float, str]


class English:
    """One recording. It shares no decoder with another, so results repeat and threads are safe."""

    def __init__(self, audio: Audio) -> None:
        self._pcm = prepared_pcm(audio)

    @cached_property
    def transcript(self) -> str:
        if not self._pcm:
            return ""
        any_digits = [(state, 1, 1.0, digit) for state in (0, 1) for digit in DIGITS]
        return self._decode(any_digits, _TRANSCRIPT_BEAM)

    def nearly(self, digits: str, slips: int) -> bool:
        """Both strings race in one search, with the transcript held back by the allowance."""
        allowance = min(_ALLOWANCE_PER_SLIP * slips, _MAX_ALLOWANCE)
        rival = _path(self.transcript, 2 + len(digits), exp(-allowance))
        return self._decode([*_path(digits, 2, 1.0), *rival], _NO_PRUNING) == digits

    def _decode(self, arcs: Sequence[_Arc], beam: float) -> str:
        """The best path from state 0 to state 1."""
        decoder = _decoder(beam)
        decoder.add_fsg("digits", decoder.create_fsg("digits", 0, 1, arcs))
        decoder.activate_search("digits")
        decoder.start_utt()
        decoder.process_raw(self._pcm, full_utt=True)
        decoder.end_utt()
        best = decoder.hyp()
        return "".join(best.hypstr.split()) if best else ""


def _path(digits: str, first_state: int, probability: float) -> list[_Arc]:
    states = [0, *range(first_state, first_state + len(digits) - 1), 1]
    return [
        (states[at], states[at + 1], 1.0 if at else probability, digit)
        for at, digit in enumerate(digits)
    ]


def _decoder(beam: float) -> Decoder:
    with TemporaryDirectory() as folder:  # PocketSphinx takes these from files alone
        words, transform = Path(folder, "words"), Path(folder, "transform")
        words.write_text("".join(f"{word} {sounds}\n" for word, sounds in _PRONUNCIATIONS.items()))
        transform.write_text(model_transform())
        return Decoder(
            lm=None,
            dict=str(words),
            mllr=str(transform),
            wip=_WORD_PENALTY,
            beam=beam,
            pbeam=beam,
            wbeam=beam,
            bestpath=False,
            loglevel="FATAL",
        )
