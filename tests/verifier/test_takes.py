import io

import numpy as np
import pytest

from earmark import Audio, Verifier, examples, listen, load_audio
from earmark.decision.takes import MAX_PIECES
from earmark.errors import UnknownTakeError, UsageError
from earmark.presets import OFFLINE_METHOD
from earmark.simulate.lines import Line


def test_undoing_a_take_leaves_what_was_there_before(location, sounds):
    with Verifier(location, method=OFFLINE_METHOD) as voices:
        first = voices.enroll("cori", examples.enrolment("cori")[0])
        before = voices.verify("cori", sounds["john"])
        second = voices.enroll("cori", sounds["john"], trusted=True)
        takes = voices.info("cori").takes
        assert [(t.id, t.trusted) for t in takes] == [(first.take, False), (second.take, True)]
        assert voices.verify("cori", sounds["john"]).score > before.score + 0.2
        voices.delete("cori", take=second.take)
        assert voices.verify("cori", sounds["john"]) == before
        assert voices.info("cori").speech_seconds == first.speech_seconds
        with pytest.raises(UnknownTakeError):
            voices.delete("cori", take=second.take)
        with pytest.raises(UsageError, match="under 3 s"):
            voices.delete("cori", take=first.take)


def test_takes_move_with_an_export(voices, tmp_path, sounds):
    for clip in examples.enrolment("john"):
        voices.enroll("john", clip)
    voices.export(file := io.BytesIO())
    with Verifier(tmp_path / "copy.db") as copy:
        copy.import_(io.BytesIO(file.getvalue()))
        assert copy.info("john") == voices.info("john")


def test_a_take_is_bounded_whatever_its_length(system):
    take = system.enrol([listen(clip) for clip in examples.enrolment("john")])
    assert len(take.pieces) == MAX_PIECES
    assert all(2 <= piece.quality.speech_s <= 4.5 for piece in take.pieces)
    assert take.telephone.quality.narrow


def test_a_call_does_not_dilute_the_wideband_reference(voices, sounds):
    voices.enroll("john", examples.enrolment("john")[0])
    before = voices.verify("john", sounds["john"])
    line, clip = Line(band_hz=(300, 3400), mu_law=True), load_audio(examples.enrolment("john")[1])
    voices.enroll("john", Audio(line.carry(clip, np.random.default_rng(0)).samples, 16_000))
    assert [take.band for take in voices.info("john").takes] == ["wideband", "telephone"]
    assert voices.verify("john", sounds["john"]) == before
