"""Random digits to be read aloud, and the check that they were."""

import secrets

from earmark.audio import Audio

__all__ = ["new_digits", "says"]

LENGTH = 8


def new_digits() -> str:
    return f"{secrets.randbelow(10**LENGTH):0{LENGTH}d}"


def says(audio: Audio, digits: str) -> bool:
    """Whether the recording is these digits, in English."""
    import numpy as np
    from pocketsphinx import Decoder

    words = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    decoder = Decoder(lm=None, loglevel="FATAL")
    decoder.add_jsgf_string("d", f"#JSGF V1.0; grammar d; public <d> = ({'|'.join(words)})+;")
    decoder.activate_search("d")
    decoder.start_utt()
    pcm = (np.clip(audio.cut(0, 20).samples, -1, 1) * 32767).astype("<i2")
    decoder.process_raw(pcm.tobytes(), full_utt=True)
    decoder.end_utt()
    heard = decoder.hyp()
    return heard is not None and heard.hypstr.split() == [words[int(d)] for d in digits]
