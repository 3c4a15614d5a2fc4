"""Train a speaker model: python -m training CORPUS... --work FOLDER --output FILE.onnx."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from training.backend import draw_voices, fit_backend
from training.corpus import load_noises, load_speakers
from training.crops import Crops
from training.export import export
from training.fit import fit_network


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="each SPEAKER/[SESSION/]FILE")
    parser.add_argument("--work", type=Path, required=True, help="for caches and the checkpoint")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--noise", type=Path, help="recordings without speech")
    parser.add_argument("--steps", type=int, default=6200)
    parser.add_argument("--voices", type=int, default=3500, help="drawn to fit the back end")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)

    speakers = load_speakers(options.corpora, options.work)
    if len(speakers) < 2:
        parser.error("the corpora must hold at least two folders of speakers")
    crops = Crops(speakers, load_noises(options.noise, np.random.default_rng(options.seed)))
    network = fit_network(crops, options.work, steps=options.steps, seed=options.seed)
    export(fit_backend(network, *draw_voices(crops, options.voices, options.seed)), options.output)


if __name__ == "__main__":
    main()
