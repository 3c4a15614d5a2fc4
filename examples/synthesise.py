"""Make the example clips with three Piper voices.

    pip install piper-tts huggingface-hub soundfile soxr
    python examples/synthesise.py

Piper samples its prosody at random, so each run gives different clips.
"""

import os
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice

FOLDER = Path(__file__).parents[1] / "src" / "earmark" / "examples" / "clips"
RATE = 16_000
PAUSE_S = 0.25
MODELS = {
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
}
DIGITS = "Four, zero, seven, two, nine, one, eight, five."
# No two voices share a sentence, so nothing but the voice can make two clips alike.
TEXTS = {
    "cori": {
        "enroll-1": "The ferry leaves the harbour just after six, when the gulls are still "
        "asleep on the roof of the fish market. By noon it has called at five islands and "
        "delivered the post to each of them.",
        "enroll-2": "A good loaf needs very little: flour, water, salt and a patient cook. Leave "
        "the dough in a cool place overnight, shape it gently in the morning, and bake it until "
        "the crust sings.",
        "probe-1": "Please put the yellow folder back on the third shelf, between the atlas and "
        "the box of old photographs.",
        "probe-2": "We walked along the canal for an hour, and turned back only when the rain "
        "began to fill our shoes.",
    },
    "john": {
        "enroll-1": "The workshop smells of cedar and machine oil. Every chisel hangs from its "
        "own nail above the bench, and a radio in the corner gives the weather for farmers twice "
        "each hour.",
        "enroll-2": "Beyond the last bridge the road climbs through a forest of young birch "
        "trees. Drivers usually stop at the top to cool their engines, and to enjoy the view of "
        "the valley below.",
        "probe-1": "I ordered a bowl of vegetable soup and a glass of orange juice, then found a "
        "quiet table by the window.",
        "probe-2": "The night train was nearly empty, so we spread our maps across the seats and "
        "planned the whole journey.",
    },
    "ljspeech": {
        "enroll-1": "Bees will travel several miles to reach a field of clover. When they come "
        "home, they dance on the comb to show the others which way to fly, and how far away the "
        "flowers are.",
        "enroll-2": "The museum keeps its oldest clock in a glass case beside the stairs. It "
        "loses about a minute every week, and each Thursday somebody fetches a ladder and puts "
        "it right again.",
        "probe-1": "Snow had covered the garden by breakfast, and a line of small footprints led "
        "from the gate to the shed.",
        "probe-2": "Our choir meets on Wednesday evenings in the room above the library, where "
        "the piano is never in tune.",
    },
}


def speak(voice: PiperVoice, text: str) -> np.ndarray:
    rate = voice.config.sample_rate
    pause = np.zeros(round(PAUSE_S * rate), np.float32)
    pieces = [pause]
    for sentence in voice.synthesize(text):
        pieces += [0.7 * sentence.audio_float_array, pause]
    return soxr.resample(np.concatenate(pieces), rate, RATE)


def save(name: str, samples: np.ndarray) -> None:
    path = FOLDER / f"{name}.opus"
    with soundfile.SoundFile(path, "w", RATE, 1, "OPUS", format="OGG", compression_level=0.9) as f:
        f.comment = "Synthetic audio, made for Earmark's examples"
        f.write(samples)
    print(f"{path.name}: {len(samples) / RATE:.1f} s, {path.stat().st_size} bytes")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for name, model in MODELS.items():
        files = [hf_hub_download("rhasspy/piper-voices", model + end) for end in ("", ".json")]
        voice = PiperVoice.load(*files)
        for clip, text in {**TEXTS[name], "digits": DIGITS}.items():
            save(f"{name}-{clip}", speak(voice, text))
    save("silence", np.zeros(3 * RATE, np.float32))


if __name__ == "__main__":
    main()
