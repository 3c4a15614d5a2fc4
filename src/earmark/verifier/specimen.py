"""Whether takes from outside are what their system would have made."""

from collections.abc import Sequence

import numpy as np

from earmark.audio import RATE, Audio
from earmark.decision.side import Side
from earmark.decision.takes import Take
from earmark.decision.templates import merged
from earmark.speech import Quality, Speech
from earmark.system import System


class Specimen:
    """What a system makes of noise: the pattern that they must fit."""

    def __init__(self, system: System, quality: Quality) -> None:
        speech = Speech(Audio(np.random.default_rng(0).normal(0, 0.1, 2 * RATE), RATE), quality)
        self.system = system.at(max(system.far, system.lowest_far))
        self._reference, self._probe = system.reference([speech]), system.probe(speech)

    def fits(self, takes: Sequence[Take]) -> bool:
        """Whether all their sides can be scored and added to, with finite results."""
        sides = [side for take in takes for side in (take, take.telephone) if side]
        references = [Side(side.template, side.quality) for side in sides]
        pieces = [piece for take in takes for piece in take.pieces]
        if not (_alike(references, self._reference) and _alike(pieces, self._probe)):
            return False
        system, pattern = self.system, self._reference
        try:
            with np.errstate(all="raise", under="ignore"):
                # A codebook may be smaller than the pattern's; a vector may not.
                odd = [each for each in references if _shapes(each) != _shapes(pattern)]
                references += [merged(system.method, [pattern, each]) for each in odd]
                results = (
                    system.score([pattern, *references], [self._probe]),
                    system.score([pattern], [self._probe, *pieces]),
                )
        except (ValueError, LookupError, TypeError, ArithmeticError):
            return False
        return all(np.isfinite([each.score, each.llr]).all() for each in results)


def _alike(sides: Sequence[Side], pattern: Side) -> bool:
    return all(_kinds(side) == _kinds(pattern) for side in sides)


def _kinds(side: Side) -> dict[str, object]:
    return {name: (array.dtype, array.ndim) for name, array in side.template.items()}


def _shapes(side: Side) -> dict[str, object]:
    return {name: array.shape for name, array in side.template.items()}
