"""A template does not move unless the front end's version does.

After raising that version, `python -m tests.formats.test_front_end CAMPPLUS_FILE` pins new ones.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

from earmark import examples, listen, load_system
from earmark.packing import prefixed, within
from earmark.speech.front_end import front_end

METHODS = ["campplus", "builtin", "vq", "sphericity"]
GOLDEN = Path(__file__).with_name("templates-{}-{}.npz".format(*front_end()))


def templates(method, model_file):
    """Of a wideband recording, and of the same speech as a call."""
    take = load_system(method, model_file=model_file).enrol(
        [listen(examples.enrolment("ljspeech")[0])]
    )
    return {**take.template, **prefixed("telephone", take.telephone.template)}


@pytest.mark.parametrize("method", METHODS)
def test_a_template_does_not_move(request, method, monkeypatch):
    monkeypatch.setenv("EARMARK_PRECISION", "float32")  # int8 differs between processors
    file = request.getfixturevalue("campplus_file") if method == "campplus" else None
    with np.load(GOLDEN) as golden:
        pinned = within(method, golden)
    for name, array in templates(method, file).items():
        assert np.linalg.norm(array - pinned[name]) <= 0.02 * np.linalg.norm(pinned[name]) + 1e-5, (
            name
        )


if __name__ == "__main__":
    os.environ["EARMARK_PRECISION"] = "float32"
    every = (prefixed(method, templates(method, sys.argv[1])) for method in METHODS)
    np.savez(GOLDEN, **{name: array for each in every for name, array in each.items()})
