"""The recordings under a folder, told from its other files by their names."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from earmark.evaluation.corpus import InputError

AUDIO_SUFFIXES = frozenset(
    """.wav .wave .w64 .rf64 .flac .ogg .oga .opus .spx .mp3 .mp2 .aac .m4a .m4b .mp4 .mov .3gp .3ga
    .webm .weba .mkv .mka .aif .aiff .aifc .caf .au .snd .amr .awb .sph .nist .wv1 .wv2 .wma .avi
    .wv .ac3""".split()  # noqa: SIM905
)


def find_audio(folder: Path) -> tuple[list[str], list[str]]:
    """The sorted relative paths of the recordings under a folder, and of the other files."""
    audio: list[str] = []
    others: list[str] = []
    for name in sorted(_walk(os.path.realpath(folder), "", frozenset())):
        hidden = any(part.startswith((".", "__MACOSX")) for part in name.split("/"))
        is_audio = not hidden and PurePosixPath(name).suffix.lower() in AUDIO_SUFFIXES
        (audio if is_audio else others).append(name)
    return audio, others


def _walk(folder: str, prefix: str, above: frozenset[str]) -> Iterator[str]:
    """Links are followed, since corpora are often put together from them; but not in circles."""
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise InputError(folder, [error.strerror or str(error)]) from None
    for entry in entries:
        if not entry.is_dir():
            yield prefix + entry.name
        elif (real := os.path.realpath(entry)) not in {folder, *above}:
            yield from _walk(real, f"{prefix}{entry.name}/", above | {folder})
