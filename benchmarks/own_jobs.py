"""What Earmark does in the comparison. It runs on any release, and prints seconds."""

import sys
import tempfile
from pathlib import Path

from bench import seconds

from earmark import Verifier, listen, load_audio, load_system


def _warm(call, model_file, path, repeats):
    with (
        tempfile.TemporaryDirectory() as folder,
        Verifier(Path(folder, "v.db"), method="campplus", model_file=model_file) as voices,
    ):
        voices.enroll("speaker", path)
        return seconds(call, voices, repeats=repeats)


def verify(model_file, path):
    return _warm(lambda voices: voices.verify("speaker", path), model_file, path, 31)


def enrol(model_file, path):
    audio = load_audio(path)
    return _warm(lambda voices: voices.enroll("speaker", audio, replace=True), model_file, path, 9)


def templates(method, *paths):
    system = load_system(method)
    system.probe(listen(paths[0]))
    speeches = map(listen, paths)
    return seconds(lambda: [system.probe(each) for each in speeches if each.quality.speech_s])


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))
