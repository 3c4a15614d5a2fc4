"""Speech detection beside Silero VAD: python -m benchmarks.detection --data FOLDER --noise FOLDER
--silero silero_vad.onnx

Misses and false alarms are shares of 20 ms steps. The meetings' turns include their pauses.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", ORT_DISABLE_TELEMETRY="1")

import argparse
import time
from pathlib import Path

import numpy as np
import onnxruntime

from earmark.audio import RATE, load_audio
from earmark.evaluation.find_audio import find_audio
from earmark.features.activity import STEP_S, with_margins
from earmark.speech import find_speech

_CHUNK, _CONTEXT = 512, 64


def times(audio):
    return (np.arange(int(audio.seconds / STEP_S)) + 0.5) * STEP_S


def within(spans, audio):
    at, mask = times(audio), np.zeros(len(times(audio)), bool)
    for start_s, end_s in spans:
        mask |= (start_s <= at) & (at < end_s)
    return mask


def earmark(audio):
    return within(find_speech(audio).segments, audio)


def silero(file):
    """At its makers' threshold of 0.5, and with Earmark's margins."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options)

    def detect(audio):
        samples = np.pad(audio.samples, (_CONTEXT, _CHUNK))
        state, chances = np.zeros((2, 1, 128), np.float32), []
        for start in range(0, len(audio.samples), _CHUNK):
            chunk = samples[None, start : start + _CONTEXT + _CHUNK]
            chance, state = session.run(
                None, {"input": chunk, "state": state, "sr": np.array(RATE)}
            )
            chances.append(chance.item())
        return with_margins(np.array(chances)[(times(audio) * RATE // _CHUNK).astype(int)] > 0.5)

    return detect


def recordings(folder, every=1):
    return {Path(name).stem: load_audio(folder / name) for name in find_audio(folder)[0][::every]}


def row(detect, meetings, turns, noises, speeches):
    began = time.process_time()
    found = np.concatenate([detect(audio) for audio in meetings.values()])
    speed = sum(audio.seconds for audio in meetings.values()) / (time.process_time() - began)
    spoken = np.concatenate([within(turns[name], audio) for name, audio in meetings.items()])
    shares = [
        1 - found[spoken].mean(),
        found[~spoken].mean(),
        np.concatenate([detect(audio) for audio in noises]).mean(),
        np.mean([not detect(audio).any() for audio in speeches]),
    ]
    return [*(f"{100 * share:.1f}" for share in shares), f"{speed:,.0f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--data", "--noise", "--silero"):
        parser.add_argument(name, type=Path, required=True)
    options = parser.parse_args()
    meetings = recordings(options.data / "meetings")
    turns = {name: [] for name in meetings}
    for line in (options.data / "meetings" / "turns.rttm").read_text().splitlines():
        _, name, _, start_s, length_s, *_ = line.split()
        turns[name].append((float(start_s), float(start_s) + float(length_s)))
    noises = recordings(options.noise).values()
    speeches = [
        a for name in ("room", "calls") for a in recordings(options.data / name, 4).values()
    ]
    print("| | Meetings: missed | False alarms | Noises: false alarms | No speech found | Speed |")
    print("|---" * 6 + "|")
    for name, detect in (("Earmark", earmark), ("Silero VAD", silero(options.silero))):
        print(f"| {name} | {' | '.join(row(detect, meetings, turns, noises, speeches))} |")


if __name__ == "__main__":
    main()
