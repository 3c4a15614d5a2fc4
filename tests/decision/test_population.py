"""The second layer: a store's own voiceprints, on drawn embeddings."""

from dataclasses import replace

import numpy as np
import pytest

from earmark import System
from earmark.decision.fitting.fit import fit_calibration
from earmark.decision.population import AMPLE_MEMBERS, LOOSENING_MEMBERS, Claims, Member
from earmark.errors import CalibrationError
from tests.decision.drawn import DIMS, draw, judged, members, method

FAR, LOOSENING = 0.005, 8
WIDEBAND = {"as recorded": 8000}
UNKNOWN_SHIFT = np.random.default_rng(7).normal(size=DIMS)


@pytest.fixture(scope="module")
def system():
    calibration = fit_calibration(method(), draw(70, 0, WIDEBAND))
    return System("drawn", method(), replace(calibration, loosening=LOOSENING), FAR)


def rates(system, heard, enrolled):
    claims = Claims(system.population(enrolled), [each.speaker for each in heard.references])
    scores, targets = judged(system, heard, claims)
    return scores.accepted[~targets].mean(), scores.accepted[targets].mean()


@pytest.mark.parametrize("size", [25, 100])
def test_it_holds_the_rate_under_a_shift_that_the_calibration_never_heard(system, size):
    (heard,) = draw(100, 1, WIDEBAND, shift=1.6 * UNKNOWN_SHIFT)
    assert rates(system, heard, [])[0] > 10 * FAR
    false, true = rates(system, heard, members(heard)[:size])
    assert false < 2 * FAR
    assert true > 0.8


def test_a_small_store_already_tightens(system):
    (heard,) = draw(100, 1, WIDEBAND, shift=1.6 * UNKNOWN_SHIFT)
    assert rates(system, heard, members(heard)[:10])[0] < rates(system, heard, [])[0] / 10


def test_only_a_large_population_loosens_and_only_a_calibration_that_allows_it(system):
    (heard,) = draw(100, 1, WIDEBAND)
    raised = {
        pairing: replace(each, margins=each.margins + 0.3)
        for pairing, each in system.calibration.thresholds.items()
    }
    strict = replace(system, calibration=replace(system.calibration, thresholds=raised))
    alone, few, many = (
        rates(strict, heard, members(heard)[:n]) for n in (0, LOOSENING_MEMBERS, 50)
    )
    assert few[1] <= alone[1] < many[1] - 0.05
    assert many[0] <= strict.far
    own = replace(strict, calibration=replace(strict.calibration, loosening=1))
    assert rates(own, heard, members(heard))[1] <= alone[1]


def test_no_population_takes_a_verdict_under_the_floor(system):
    (heard,), (others,) = draw(60, 1, WIDEBAND, shift=UNKNOWN_SHIFT), draw(20, 2, WIDEBAND)
    # Made-up voices that are all but orthogonal, so that any real trial stands far out.
    sides = [
        replace(each.side, template={"embedding": vector})
        for each, vector in zip(others.probes, np.eye(DIMS, dtype="f4")[:30], strict=False)
    ]
    strangers = [Member(f"stranger {at}", side, [side]) for at, side in enumerate(sides)]
    claims = Claims(system.population(strangers), [each.speaker for each in heard.references])
    accepted = judged(system, heard, claims)[0].accepted
    floor = judged(system.at(FAR * LOOSENING), heard)[0].accepted
    assert (accepted & ~judged(system, heard)[0].accepted).any()
    assert not (accepted & ~floor).any()


def test_a_few_duplicates_and_bad_enrolments_do_not_ruin_it(system):
    (heard,) = draw(40, 1, WIDEBAND, shift=1.6 * UNKNOWN_SHIFT)
    sound = members(heard)
    twins = [each._replace(name=f"twin {each.name}") for each in sound[:3]]
    muddled = [sound[5]._replace(name="muddled", pieces=sound[6].pieces)]
    before, after = rates(system, heard, sound), rates(system, heard, sound + twins + muddled)
    assert after[0] < 2 * FAR
    assert after[1] > before[1] - 0.03


def test_calls_and_wideband_speech_are_kept_apart(system):
    wideband, calls = draw(30, 1)
    assert rates(system, wideband, members(calls)) == rates(system, wideband, [])


def test_its_size_is_bounded_and_does_not_depend_on_order(system):
    (heard,) = draw(200, 1, WIDEBAND)
    everyone = members(heard)
    assert max(system.population(everyone).sizes.values()) == 128
    assert rates(system, heard, everyone) == rates(system, heard, everyone[::-1])


def test_without_a_calibration_it_decides_once_it_is_large_enough():
    bare, (heard,) = System("bare", method(), far=FAR), draw(100, 1, WIDEBAND, shift=UNKNOWN_SHIFT)
    enrolled = members(heard)
    false, true = rates(bare, heard, enrolled[:AMPLE_MEMBERS])
    assert false < FAR
    assert true > 0.8
    claims = Claims(bare.population(enrolled[: AMPLE_MEMBERS - 3]), ["0"])
    with pytest.raises(CalibrationError, match="3 more speakers"):
        bare.decide([enrolled[0].reference], enrolled[0].pieces[0], claims)
