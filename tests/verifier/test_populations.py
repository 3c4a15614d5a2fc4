"""A store's population follows its voiceprints, and is the same for whoever opens it."""

import io
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from earmark import System, Verifier, examples, listen
from earmark.decision.side import Side
from earmark.errors import CalibrationError
from earmark.methods import build_method
from earmark.presets import OFFLINE_METHOD
from tests.tiny_model import tiny_model


def lookalikes(system, count):
    """Takes of made-up people, who sound as like John's enrolment as his own probe does."""
    john = system.enrol([listen(clip) for clip in examples.enrolment("john")])
    rng = np.random.default_rng(0)

    def moved(side, voice):
        return side.template | {"embedding": (side.template["embedding"] + voice).astype("f4")}

    for number in range(count):
        voice = rng.normal(0, 0.025, john.template["embedding"].shape)
        pieces = tuple(Side(moved(piece, voice), piece.quality) for piece in john.pieces)
        yield str(number), replace(john, template=moved(john, voice), pieces=pieces)


@pytest.fixture
def replicas(location):
    with (
        Verifier(location, method=OFFLINE_METHOD, key="k") as one,
        Verifier(location, key="k") as other,
    ):
        one.enroll("john", examples.enrolment("john"))
        yield one, other


def test_every_replica_follows_enrolment_and_deletion(replicas, system, sounds):
    one, other = replicas
    alone = other.verify("john", sounds["john"])
    one.enroll_many(lookalikes(system, 8))
    crowded = other.verify("john", sounds["john"])
    assert (bool(alone), bool(crowded)) == (True, False)
    assert crowded.llr < alone.llr
    assert crowded == one.verify("john", sounds["john"])
    assert not other.identify(sounds["john"])
    for name in range(8):
        one.delete(str(name))
    assert other.verify("john", sounds["john"]) == alone


def test_the_expired_leave_it_at_once(replicas, system, sounds, clock):
    one, _ = replicas
    one.store.database.clock = clock
    one.enroll_many(lookalikes(system, 8), expires=timedelta(hours=1))
    assert not one.verify("john", sounds["john"])
    clock.now += 3601
    assert one.verify("john", sounds["john"])


def test_an_import_and_a_new_key_keep_it(replicas, system, sounds, tmp_path):
    one, _ = replicas
    one.enroll_many(lookalikes(system, 8))
    crowded = one.verify("john", sounds["john"])
    one.store.voiceprints.rotate_key("new")
    one.export(file := io.BytesIO())
    with Verifier(tmp_path / "copy.db") as copy:
        copy.import_(io.BytesIO(file.getvalue()), key="new")
        assert copy.verify("john", sounds["john"]) == one.verify("john", sounds["john"]) == crowded


def test_a_damaged_member_harms_nobody_else(replicas, system, sounds):
    one, other = replicas
    one.enroll_many(lookalikes(system, 8))
    one.store.voiceprints.put_all(
        [replace(one.store.voiceprints.get("0"), data=b"?")], replace=True
    )
    assert other.verify("john", sounds["john"]).reason == "inconclusive"


def test_a_model_without_a_calibration_says_how_many_more_it_needs(sqlite, tmp_path, sounds):
    (tmp_path / "mine.onnx").write_bytes(tiny_model())
    system = System("mine", build_method({"kind": "embedding", "file": tmp_path / "mine.onnx"}))
    with Verifier(sqlite, method=system) as voices:
        voices.enroll_many(lookalikes(system, 19))
        assert "need 1 more" in voices.thresholds(voices.info("0")).summary
        with pytest.raises(CalibrationError, match="1 more speaker;"):
            voices.verify("0", sounds["john"])
        voices.enroll("cori", sounds["cori"])
        assert voices.verify("0", sounds["cori"]).verdict != "accept"
        assert voices.thresholds(voices.info("0")).population == {"wideband": 20, "telephone": 0}


def test_installing_the_shipped_calibration_restores_the_default(voices, system, sounds):
    voices.enroll("john", sounds["john"])
    own = replace(system.calibration, shipped=False, loosening=1)
    for calibration, kind in ((own, "own"), (system.calibration, "shipped")):
        voices.install(replace(system, calibration=calibration))
        assert voices.thresholds(voices.info("john")).calibration == kind


def test_one_voice_under_two_names_locks_nobody_out_of_a_small_store(voices, sounds):
    for voice in examples.VOICES:
        voices.enroll(voice, examples.enrolment(voice))
    voices.enroll("cori again", examples.enrolment("cori")[1])
    assert all(voices.verify(voice, sounds[voice]) for voice in examples.VOICES)
    assert voices.identify(sounds["cori"]).reason == "ambiguous"
