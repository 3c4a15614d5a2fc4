"""How often right and wrong digits pass a prompt's check, and a replay's chance, as Markdown.

    python benchmarks/prompts.py DATA [--tuning]

DATA holds `an4` (with its words.tsv) and `digits` (a folder for each speaker). Every other speaker
of each served to tune the check. They are measured only with --tuning, and the rest without.
"""

import argparse
import csv
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from string import digits as DIGITS

import numpy as np
from scipy.stats import binomtest

from earmark.audio import RATE, Audio, load_audio
from earmark.prompts import Recogniser, says
from earmark.prompts.digits import LENGTH, MAX_SLIPS, edit_distance
from earmark.prompts.english import English
from earmark.simulate.lines import Line
from earmark.store.prompts import MAX_PER_DAY

NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
DIGIT_OF = {name: str(digit) for digit, name in enumerate(NAMES)} | {"oh": "0"}
STRINGS_PER_SPEAKER = 40
OTHERS_PER_STRING = 20
# Draws for each recording: more where a pass is rarer.
DRAWS_BY_WRONG_DIGITS = {1: 1, 2: 2, 3: 3, 4: 20}
DRAWS_BY_SLIPS = {0: 1, 1: 1, 2: 3, 3: 10}
DRAWS_FOR_HARDEST = 200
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


def digits_off(digits: str, wrong: int, rng: np.random.Generator) -> str:
    """That many digits replaced, such that no fewer edits would do."""
    while True:
        changed = list(digits)
        for at in rng.choice(len(digits), wrong, replace=False):
            changed[at] = str((int(digits[at]) + rng.integers(1, 10)) % 10)
        if edit_distance(other := "".join(changed), digits) == wrong:
            return other


def share(passes: list[bool]) -> str:
    low, high = binomtest(sum(passes), len(passes)).proportion_ci()
    count = f"{sum(passes)} of {len(passes):,}"
    return f"{100 * np.mean(passes):.3g} ({100 * low:.2f}-{100 * high:.2f}), {count}"


def measure(strings: list[Spoken], recognise: Recogniser) -> dict[str, str]:
    rng = np.random.default_rng(0)
    right, wrong, cpu_s = defaultdict(list), defaultdict(list), 0.0
    for speaker, audio, digits in strings:
        start = time.process_time()
        right[speaker].append(says(audio, digits, recognise))
        cpu_s += time.process_time() - start
        asked = {
            f"{count} wrong": [digits_off(digits, count, rng) for _ in range(draws)]
            for count, draws in DRAWS_BY_WRONG_DIGITS.items()
            if count <= len(digits)
        }
        if len(digits) >= 4:
            far = (digits_off(digits, 4, rng) for _ in range(DRAWS_FOR_HARDEST))
            hardest = min(far, key=partial(edit_distance, recognise(audio).transcript))
            asked["4 wrong, hardest"] = [hardest]
        others = (random_digits(len(digits), rng) for _ in range(OTHERS_PER_STRING))
        asked["Random other digits"] = [other for other in others if other != digits]
        for kind, prompts in asked.items():
            wrong[kind] += [says(audio, prompt, recognise) for prompt in prompts]
    exact = np.mean([recognise(audio).transcript == digits for _, audio, digits in strings])
    lowest = min(right.values(), key=np.mean)
    return {
        "Speakers": str(len(right)),
        "Right digits pass, %": share([each for speaker in right.values() for each in speaker]),
        **{f"{kind}, %": share(wrong[kind]) for kind in sorted(wrong)},
        "Exact transcripts, %": f"{100 * exact:.0f}",
        "Worst speaker": f"{sum(lowest)} of {len(lowest)}",
        "CPU s a check": f"{cpu_s / len(strings):.2f}",
    }


def prompts_by_slips(transcript: str) -> list[list[str]]:
    """Every prompt that could pass: those 0 edits from the transcript, 1, and so on to the cap."""
    reached, newest, found = {transcript}, {transcript}, []
    for edits_left in reversed(range(-1, MAX_SLIPS)):
        found.append(sorted(each for each in newest if len(each) == LENGTH))
        newest = {
            each[:at] + put + each[at + cut :]
            for each in newest
            for cut, puts in ((1, [""]), (1, DIGITS), (0, DIGITS))
            if abs(len(each) - cut + len(puts[0]) - LENGTH) <= edits_left
            for at in range(len(each) + 1 - cut)
            for put in puts
        } - reached
        reached |= newest
    return found


def replay(strings: list[Spoken], recognise: Recogniser) -> None:
    """Passes are too rare to meet by drawing from all prompts, so draw from those in reach."""
    rng = np.random.default_rng(0)
    counts, passes = [], defaultdict(list)
    passing = 0.0
    for _, audio, _ in strings:
        in_reach = prompts_by_slips(recognise(audio).transcript)
        counts.append([len(prompts) for prompts in in_reach])
        for slips, prompts in enumerate(in_reach):
            if prompts:
                drawn = rng.integers(len(prompts), size=DRAWS_BY_SLIPS[slips])
                passed = [says(audio, prompts[at], recognise) for at in drawn]
                passes[slips] += passed
                passing += len(prompts) * np.mean(passed) / len(strings)
    print("\n| Edits from the transcript | Prompts, mean | Pass, % |\n|---|---|---|")
    at_most = 0.0
    for slips, count in enumerate(np.mean(counts, axis=0)):
        print(f"| {slips} | {count:,.1f} | {share(passes[slips])} |")
        at_most += count * binomtest(sum(passes[slips]), len(passes[slips])).proportion_ci().high
    print("\n| | Prompts that pass | One prompt | A day, one recording | A day, ten recordings |")
    print("|---" * 5 + "|")
    for label, count in {
        "Estimate": passing,
        "At the top of each interval": at_most,
        "If all within the cap passed": max(map(sum, counts)),
    }.items():
        chance = count / 10**LENGTH
        days = (1 - (1 - held * chance) ** MAX_PER_DAY for held in (1, 10))
        odds = " | ".join(f"1 in {float(f'{1 / each:.2g}'):,.0f}" for each in (chance, *days))
        print(f"| {label} | {count:,.0f} | {odds} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    half = slice(0 if arguments.tuning else 1, None, 2)
    an4 = list(an4_strings(arguments.data / "an4", half))
    rng = np.random.default_rng(0)  # a line without noise draws nothing from it
    joined = list(joined_strings(arguments.data / "digits", half))
    sets = {
        "AN4": an4,
        "AN4 by telephone": [(who, TELEPHONE.carry(audio, rng), d) for who, audio, d in an4],
        "Joined digits, 8 kHz": joined,
    }
    recognise = cache(English)  # a transcript does not depend on the prompt
    columns = [measure(strings, recognise) for strings in sets.values()]
    print(f"| | {' | '.join(sets)} |\n" + "|---" * (1 + len(sets)) + "|")
    for row in columns[0]:
        print(f"| {row} | {' | '.join(column[row] for column in columns)} |", flush=True)
    replay(joined, recognise)


if __name__ == "__main__":
    main()
