"""Train a speaker model: python -m training CORPUS... --work FOLDER --output FILE.onnx."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from training.backend import fit_backend
from training.corpus import load_noises, load_speakers
from training.crops import Crops
from training.export import export
from training.fit import fit_network
from training.lines import Lines


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="each SPEAKER/[SESSION/]FILE")
    parser.add_argument("--work", type=Path, required=True, help="for caches and the checkpoint")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--noise", type=Path, help="recordings without speech")
    parser.add_argument("--steps", type=int, default=41_000)
    parser.add_argument("--batch", type=int, default=192, help="crops in a step")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)

    speakers = load_speakers(options.corpora, options.work)
    if len(speakers) < 2:
        parser.error("the corpora must hold at least two folders of speakers")
    rng = np.random.default_rng(options.seed)
    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        crops = Crops(speakers, Lines(load_noises(options.noise, rng), rng))
        network = fit_network(
            crops, options.work, steps=options.steps, batch=options.batch, seed=options.seed
        )
        model = fit_backend(network, crops, seen=options.steps * options.batch, seed=options.seed)
    export(model.cpu(), options.output)


if __name__ == "__main__":
    main()
