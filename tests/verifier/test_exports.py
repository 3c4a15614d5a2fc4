import io
import json
import shutil
from base64 import b64decode
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from earmark import System, Verifier, listen
from earmark.decision.side import Side
from earmark.errors import EarmarkError, FormatError, StoreError, UsageError
from earmark.presets import OFFLINE_METHOD
from earmark.verifier.voiceprints import voiceprint_of

VERSION_1 = Path(__file__).with_name("version_1")
FUZZ = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])


def exported(verifier):
    verifier.export(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def source(tmp_path, sounds):
    with Verifier(tmp_path / "source.db", method=OFFLINE_METHOD) as verifier:
        verifier.enroll("Zoë", sounds["cori"], consent="signed", expires=timedelta(days=1))
        verifier.enroll("john", sounds["john"])
        yield verifier


def test_a_store_moves_whole(source, location, system, sounds, tmp_path):
    source.install(System("office", system.method, system.calibration))
    path = tmp_path / "voices.jsonl"
    assert source.export(path) == 2
    assert path.stat().st_mode & 0o777 == 0o600
    with Verifier(location) as target:
        assert target.import_(path) == 2
        assert exported(target) == path.read_bytes()
        assert target.verify("Zoë", sounds["cori"]) == source.verify("Zoë", sounds["cori"])
        with pytest.raises(UsageError, match="already enrolled"):
            target.import_(path)
        assert target.import_(path, replace=True) == 2


def test_an_encrypted_store_gives_an_encrypted_export(source, voices, system, sounds):
    source.install(system)
    source.store.voiceprints.rotate_key("secret")
    lines = map(json.loads, exported(source).splitlines())
    assert not any(b'"kind"' in b64decode(line.get("data", "")) for line in lines)
    assert b"saved system" not in source.store.database.path.read_bytes()
    with pytest.raises(StoreError, match="EARMARK_KEY"):
        voices.import_(io.BytesIO(exported(source)))
    voices.import_(io.BytesIO(exported(source)), key="secret")
    assert voices.verify("john", sounds["john"])


def test_an_export_overwrites_only_an_export(source, tmp_path):
    assert source.export(tmp_path / "out") == source.export(tmp_path / "out") == 2
    with pytest.raises(UsageError, match="not an export"):
        source.export(tmp_path / "source.db")
    with pytest.raises(StoreError, match="No such file"):
        source.export(tmp_path / "missing" / "out")


def test_an_editors_marks_do_no_harm(source, voices):
    assert voices.import_(
        io.BytesIO(b"\xef\xbb\xbf" + exported(source).replace(b"\n", b"\r\n\r\n"))
    )
    assert voices.speakers() == source.speakers()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: b"", "empty"),
        (lambda text: b"RIFF\xff", "not an Earmark export"),
        (lambda text: text[: text.rindex(b"{")], "cut short"),
        (lambda text: text[:-200], "line 3 is damaged"),
        (lambda text: text + text, "altered"),
        (lambda text: text.replace(b'"john"', b'"joan"'), "altered"),
        (lambda text: text.replace(b'"version": 2', b'"version": 3'), "newer Earmark"),
    ],
)
def test_a_bad_export_names_its_fault(source, voices, change, message):
    with pytest.raises(FormatError, match=message):
        voices.import_(io.BytesIO(change(exported(source))))
    assert not voices.speakers()


@FUZZ
@given(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3))
def test_a_damaged_export_is_refused_or_still_means_the_same(source, voices, where, cut, junk):
    text = exported(source)
    at = int(where * len(text))
    with suppress(FormatError):
        voices.import_(io.BytesIO(text[:at] + junk + text[at + cut :]), replace=True)
    assert voices.speakers() in ([], source.speakers())


@FUZZ
@given(st.integers(0, 400), st.binary(min_size=1, max_size=3))
def test_a_damaged_voiceprint_gives_an_error_or_a_finite_score(source, voices, sounds, at, junk):
    good = source.store.voiceprints.get("Zoë")
    data = good.data[:at] + junk + good.data[at + len(junk) :]
    source.store.voiceprints.put_all([replace(good, data=data)], replace=True)
    text = exported(source)
    source.store.voiceprints.put_all([good], replace=True)
    with suppress(EarmarkError):
        voices.import_(io.BytesIO(text), replace=True)
    assert not voices.speakers() or np.isfinite(voices.verify("Zoë", sounds["john"]).llr)


def put_unchecked(voices, name, take):
    speaker = replace(voices.speakers()[-1], name=name)
    voices.store.voiceprints.put_all([voiceprint_of(speaker, [take], None)], replace=True)


@pytest.mark.parametrize("method", sorted({"vq", "sphericity", OFFLINE_METHOD}))
def test_a_misshapen_template_changes_nothing(tmp_path, voices, sounds, method):
    with Verifier(tmp_path / "source.db", method=method) as source:
        good = source.system.enrol([listen(sounds["cori"])])
        source.enroll_many([("good", good)])
        for part, array in good.template.items():
            rest = {name: other for name, other in good.template.items() if name != part}
            shorter = [array[..., :-1], array[:-1], array[:0]] if array.ndim else []
            forms = [{part: each} for each in (*shorter, array[None], array.astype(bool))]
            for form in ({}, *forms):
                side = Side(rest | form, good.quality)
                for change in ({"template": side.template}, {"telephone": side}):
                    put_unchecked(source, "bad", replace(good, **change))
                    with pytest.raises(FormatError, match="'bad'"):
                        voices.import_(io.BytesIO(exported(source)))
        piece = Side(
            {
                part: array[..., :-1]
                for part, array in good.pieces[0].template.items()
                if array.ndim
            },
            good.quality,
        )
        put_unchecked(source, "bad", replace(good, pieces=(piece,)))
        with pytest.raises(FormatError, match="'bad'"):
            voices.import_(io.BytesIO(exported(source)))
    assert not voices.speakers()


def test_a_version_1_store_and_export_still_verify(location, tmp_path, sounds):
    shutil.copy(VERSION_1 / "store.sqlite", old := tmp_path / "old.db")
    # Its method is `sphericity`, which at the default rate hardly accepts anyone in a small store.
    with (
        Verifier(old, key="version 1", far=0.05) as opened,
        Verifier(location, far=0.05) as imported,
    ):
        imported.import_(VERSION_1 / "export.jsonl")
        for verifier in (opened, imported):
            assert [each.name for each in verifier.speakers()] == ["john", "Zoë"]
            assert verifier.verify("Zoë", sounds["cori"])
            assert not verifier.verify("john", sounds["cori"])
