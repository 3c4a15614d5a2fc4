from dataclasses import replace

import numpy as np
import pytest

from earmark import System, Verifier, listen
from earmark.decision.takes import packed_takes, reference_of
from earmark.errors import FormatError
from earmark.presets import OFFLINE_METHOD
from earmark.speech import Quality
from earmark.verifier.index import Index
from earmark.verifier.pages import references_of
from tests.store.fixtures import voiceprint


def test_it_names_the_speaker_or_nobody(voices, sounds):
    assert voices.identify(sounds["cori"]).reason == "nobody"
    voices.enroll("cori", sounds["cori"])
    stranger = voices.identify(sounds["john"])
    assert (bool(stranger), stranger.name, stranger.candidates[0].name) == (False, None, "cori")
    voices.enroll("john", sounds["john"])
    found = voices.identify(sounds["john"], top=1)
    assert (bool(found), found.name, len(found.candidates)) == (True, "john", 1)
    assert found.candidates[0].llr == pytest.approx(voices.verify("john", sounds["john"]).llr)
    assert voices.identify(sounds["john"].cut(0, 0)).reason == "no_speech"


def test_two_names_that_pass_are_no_accept(voices, sounds):
    for name in ("one", "two"):
        voices.enroll(name, sounds["cori"])
    found = voices.identify(sounds["cori"], top=1)
    assert (found.name, found.verdict, found.reason) == (None, "retry", "ambiguous")


def test_each_speaker_gets_a_share_of_the_rate(voices, sqlite, sounds, monkeypatch):
    voices.enroll("cori", sounds["cori"], groups=["staff"])
    with Verifier(sqlite, method="vq") as old:
        old.enroll("john", sounds["john"])
    rates, decide = {}, System.decide

    def spy(system, references, probe, claims, query):
        rates[system.name] = query.share(system.far)
        return decide(system, references, probe, claims, query)

    monkeypatch.setattr(System, "decide", spy)
    with Verifier(sqlite, far=0.01) as mixed:
        assert mixed.identify(sounds["cori"]).name == "cori"
        assert rates == {"vq": 0.005, OFFLINE_METHOD: 0.005}
        rates.clear()
        assert mixed.identify(sounds["cori"], group="staff").name == "cori"
        assert rates == {OFFLINE_METHOD: 0.01}


def test_it_accepts_past_the_calibrations_lowest_rate(voices, crowd, sounds):
    voices.enroll("cori", sounds["cori"])
    voices.enroll_many(crowd(3000))
    assert voices.system.far / 3000 < voices.system.lowest_far
    assert voices.identify(sounds["cori"]).name == "cori"
    assert voices.identify(sounds["ljspeech"]).name is None


def test_a_threshold_keeps_rising_past_the_lowest_rate(system):
    calibration = system.calibration
    for thresholds in calibration.thresholds.values():
        rates = calibration.lowest_far * np.array([1, 0.1, 0.01, 1e-5])
        assert np.diff([calibration.margin_needed(thresholds, rate) for rate in rates]).min() > 0


def test_there_is_a_likeliest_name_even_for_speech_that_is_too_short(voices, sounds):
    assert voices.identify(sounds["john"]).likeliest is None
    for name in ("cori", "john"):
        voices.enroll(name, sounds[name])
    brief = voices.identify(listen(sounds["john"]).audio.cut(1, 1.9))
    assert (bool(brief), brief.name, brief.reason) == (False, None, "too_short")
    assert brief.likeliest == "john"
    assert 0.5 < brief.likeliest_probability <= 1
    assert voices.identify(sounds["john"].cut(0, 0)).likeliest is None


def test_it_is_current_after_anothers_changes(location, sounds):
    with Verifier(location) as reader, Verifier(location, method=OFFLINE_METHOD) as writer:
        writer.enroll("ana", sounds["cori"])
        assert reader.identify(sounds["cori"]).name == "ana"
        writer.enroll("ana", sounds["john"], replace=True)
        assert [reader.identify(sounds[voice]).name for voice in ("cori", "john")] == [None, "ana"]
        writer.delete("ana")
        assert not reader.identify(sounds["john"]).candidates


def test_a_page_of_voiceprints_reads_as_each_does(system, sounds):
    takes = [replace(system.enrol([listen(sound)]), pieces=()) for sound in sounds.values()]
    lists = [*([take] for take in takes), takes[:2]]
    page = [voiceprint(str(at), packed_takes(each)) for at, each in enumerate(lists)]
    for read, own in zip(references_of(system.method, page), lists, strict=True):
        expected = reference_of(system.method, own)
        np.testing.assert_equal(
            (read.template, read.quality), (expected.template, expected.quality)
        )
    good = takes[0]
    not_finite = {name: part * np.nan for name, part in good.template.items()}
    for damaged in (
        page[0].data[:-1],
        page[0].data.replace(b"voiceprint", b"voiceprinT"),
        packed_takes([replace(good, template=not_finite)]),
        packed_takes([replace(good, quality=Quality(1.0, 0.0))]),
    ):
        with pytest.raises(FormatError, match="'bad'"):
            references_of(system.method, [*page, voiceprint("bad", damaged)])


class PlainVectors:
    search_vectors = staticmethod(np.array)


def test_the_index_is_exact_across_blocks_and_removals(monkeypatch):
    monkeypatch.setattr("earmark.verifier.index._BLOCK_ROWS", 7)
    chance = np.random.default_rng(0)
    vectors, index, live = chance.normal(size=(200, 6)), Index(PlainVectors), set()
    for serials in np.arange(200).reshape(-1, 10):
        index.add(serials, vectors[serials])
        gone = chance.integers(0, serials[-1] + 1, 6)
        index.remove(gone)
        live = (live | set(serials)) - set(gone)
        query = chance.normal(size=6)
        best = sorted(live, key=lambda serial, query=query: vectors[serial] @ query)[-4:]
        assert (len(index), set(index.nearest([query], 4)[0])) == (len(live), set(best))
        odd = [serial for serial in live if serial % 2]
        best = sorted(odd, key=lambda serial, query=query: vectors[serial] @ query)[-2:]
        assert set(index.subset(odd).nearest([query], 2)[0]) == set(best)
