"""How often the right digits pass a prompt's check, and how often others do, as Markdown.

    python benchmarks/prompts.py DATA [--tuning]

DATA holds `an4` (with its words.tsv) and `digits` (a folder for each speaker). Every other speaker
of each served to tune the check. They are measured only with --tuning, and the rest without.
"""

import argparse
import csv
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from earmark.audio import RATE, Audio, load_audio
from earmark.features.simulate import Line
from earmark.prompts import says
from earmark.prompts.digits import LENGTH
from earmark.prompts.english import English

NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
DIGIT_OF = {name: str(digit) for digit, name in enumerate(NAMES)} | {"oh": "0"}
STRINGS_PER_SPEAKER = 40
OTHERS_PER_STRING = 20
GAPS_S = (0, 0.1, 0.25)
TELEPHONE = Line(band_hz=(300, 3400), mu_law=True)

Spoken = tuple[str, Audio, str]  # the speaker, the recording, its digits


def an4_strings(folder: Path, half: slice) -> Iterator[Spoken]:
    with (folder / "words.tsv").open(encoding="utf-8") as file:
        rows = [(row["path"], row["words"].split()) for row in csv.DictReader(file, delimiter="\t")]
    rows = [(Path(path), words) for path, words in rows if set(words) <= DIGIT_OF.keys()]
    speakers = sorted({path.parent.name for path, _ in rows})[half]
    for path, words in rows:
        if path.parent.name in speakers:
            yield path.parent.name, load_audio(folder / path), "".join(map(DIGIT_OF.get, words))


def joined_strings(folder: Path, half: slice) -> Iterator[Spoken]:
    rng = np.random.default_rng(3)
    for speaker in sorted(path for path in folder.iterdir() if path.is_dir())[half]:
        for _ in range(STRINGS_PER_SPEAKER):
            digits = random_digits(LENGTH, rng)
            gap = np.zeros(round(rng.choice(GAPS_S) * RATE), np.float32)
            takes = [rng.choice(sorted(speaker.glob(f"{digit}_*"))) for digit in digits]
            pieces = [piece for take in takes for piece in (load_audio(take).samples, gap)]
            yield speaker.name, Audio(np.concatenate(pieces), RATE), digits


def random_digits(length: int, rng: np.random.Generator) -> str:
    return "".join(map(str, rng.integers(10, size=length)))


def one_digit_off(digits: str, rng: np.random.Generator) -> str:
    at = rng.integers(len(digits))
    return f"{digits[:at]}{(int(digits[at]) + rng.integers(1, 10)) % 10}{digits[at + 1 :]}"


def share(passes: list[bool]) -> str:
    low, high = binomtest(sum(passes), len(passes)).proportion_ci()
    count = f"{sum(passes)} of {len(passes):,}"
    return f"{100 * np.mean(passes):.3g} ({100 * low:.2f}-{100 * high:.2f}), {count}"


def measure(label: str, strings: list[Spoken]) -> None:
    rng = np.random.default_rng(0)
    recognise = cache(English)  # a transcript does not depend on the prompt
    right, other, near, cpu_s = defaultdict(list), [], [], 0.0
    for speaker, audio, digits in strings:
        start = time.process_time()
        right[speaker].append(says(audio, digits, recognise))
        cpu_s += time.process_time() - start
        rivals = (random_digits(len(digits), rng) for _ in range(OTHERS_PER_STRING))
        other += [says(audio, rival, recognise) for rival in rivals if rival != digits]
        near.append(says(audio, one_digit_off(digits, rng), recognise))
    exact = np.mean([recognise(audio).transcript == digits for _, audio, digits in strings])
    passes = [each for speaker in right.values() for each in speaker]
    lowest = min(right.values(), key=np.mean)
    print(
        f"| {label} | {len(right)} | {share(passes)} | {share(other)} | {share(near)} "
        f"| {100 * exact:.0f} | {sum(lowest)} of {len(lowest)} | {cpu_s / len(strings):.2f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    half = slice(0 if arguments.tuning else 1, None, 2)
    print(
        "| Set | Speakers | Right digits pass, % | Random other digits, % | One digit off, % "
        "| Exact transcripts, % | Worst speaker | CPU s a check |"
    )
    print("|---" * 8 + "|")
    an4 = list(an4_strings(arguments.data / "an4", half))
    measure("AN4", an4)
    rng = np.random.default_rng(0)  # a line without noise draws nothing from it
    measure("AN4 by telephone", [(who, TELEPHONE.carry(audio, rng), d) for who, audio, d in an4])
    measure("Joined digits, 8 kHz", list(joined_strings(arguments.data / "digits", half)))


if __name__ == "__main__":
    main()
