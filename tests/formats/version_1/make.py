"""How the files here were made, with Earmark at commit 487792e and an ONNX export of CAM++.

They stand for what users stored with that release: do not remake them.

    python make.py CAMPPLUS_FILE
"""

import json
import os
import sys
import wave
from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark import Verifier, examples, listen, load_audio, load_system
from earmark.features.simulate import Line
from earmark.presets import PRESETS

HERE = Path(__file__).parent
METHODS = ("campplus", "builtin", "vq", "sphericity")
KEY = "version 1"
LAX_FAR = 0.02  # at which `vq` accepts too
COHORT_SIZE = 50  # keeps the saved systems small


def telephone(clip, name):
    """Probes are kept as files, so that they do not move with the simulator."""
    line = Line(band_hz=(300, 3400), mu_law=True)
    call = line.carry(load_audio(clip), np.random.default_rng(0)).resampled(8000)
    if name is None:
        return call
    with wave.open(str(HERE / name), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((call.samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return HERE / name


def with_small_cohort(system):
    cohort = system.calibration.cohort
    references, probes = (
        sides[:: len(sides) // COHORT_SIZE] for sides in (cohort.references, cohort.probes)
    )
    cohort = replace(cohort, references=references, probes=probes)
    return replace(
        system, name=f"own-{system.name}", calibration=replace(system.calibration, cohort=cohort)
    )


def decisions(voices, probes):
    return {
        speaker.name: {name: voices.verify(speaker.name, clip).to_dict() for name, clip in probes}
        for speaker in voices.speakers()
    }


def main(campplus_file):
    os.environ["EARMARK_PRECISION"] = "float32"
    os.chdir(HERE)
    calls = [telephone(clip, None) for clip in examples.enrolment("john")]
    clips = [examples.probes(voice)[1] for voice in ("cori", "john")]
    clips += [telephone(examples.probes(v)[1], f"{v}-call.wav") for v in ("cori", "john")]
    probes = [(clip.name, clip) for clip in clips]
    golden, saved = {}, {}
    for method in METHODS:
        system = load_system(method, model_file=campplus_file if method == "campplus" else None)
        template = system.enrol([listen(examples.enrolment("ljspeech")[0])]).template
        golden |= {f"{method}/{name}": array for name, array in template.items()}
        golden[f"{method}/fingerprint"] = system.fingerprint
        saved[method] = with_small_cohort(system).to_bytes(PRESETS[method])
        Path(f"{method}.system").write_bytes(saved[method])
        file = system.method.settings().get("file")
        with Verifier("plain.sqlite", method=method, model_file=file) as voices:
            voices.enroll(f"{method} wideband", examples.enrolment("cori"), consent="synthetic")
            voices.enroll(f"{method} telephone", calls)
    np.savez("golden.npz", **golden)

    with Verifier("plain.sqlite", model_file=campplus_file) as voices:
        voices.export("plain.jsonl")
        expected = {"shipped": decisions(voices, probes)}
        speakers = [speaker.to_dict() for speaker in voices.speakers()]
        with voices.store.audit.acting("command line"):
            api_key = voices.store.keys.add("door", "prompt")
            for _ in range(3):
                voices.store.attempts.settle("vq wideband", accepted=False)
    with Verifier("encrypted.sqlite", model_file=campplus_file, key=KEY, far=LAX_FAR) as voices:
        voices.import_("plain.jsonl")
        for method, packed in saved.items():
            voices.store.systems.put(str(golden[f"{method}/fingerprint"]), packed)
        voices.export("encrypted.jsonl")
        expected["installed"] = decisions(voices, probes)
    record = {"speakers": speakers, "api_key": api_key, "decisions": expected}
    Path("expected.json").write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
