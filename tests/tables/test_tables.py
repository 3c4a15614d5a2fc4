import gzip
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.errors import FormatError
from earmark.tables import blocks, read_table

HEADER = {"path", "speaker", "score"}
CLEAN = "path\tspeaker\tscore\nmy café.wav\tana\t1.5\nb.wav\tbo\t-2.25\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, header=HEADER, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", " ; "),
        CLEAN.replace("\t", ";").replace("1.5", "1,5").replace("-2.25", "\N{MINUS SIGN}2,25"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\t\t\n\n"),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        "# " + CLEAN,
        "Path and speaker list, 2024\n\n" + CLEAN.replace("path\tspeaker", "PATH\tSpeaker"),
        'path   speaker score\n  "my café.wav"\tana  1,5 \nb.wav bo -2,25\n',
        ',"path", "speaker","score"\n0, "my café.wav" ,"ana","1,5"\n,,,\n1,b.wav,bo,"-2,25"\n',
        gzip.compress(CLEAN.encode()),
    ],
)
def test_every_form_reads_as_the_clean_one(read, content):
    table = read(content)
    assert table.columns == ["path", "speaker", "score"]
    assert table.text("path").to_list() == ["my café.wav", "b.wav"]
    assert table.text("speaker").to_list() == ["ana", "bo"]
    assert table.numbers("score").tolist() == [1.5, -2.25]


@pytest.mark.parametrize(
    "content",
    [
        "a b 0.5\nc d 1.5",
        "a b 0,5\nc d 1,5",
        "a,b,0.5\nc,d,1.5",
        "a;b;0,5\nc;d;1,5",
        "a b\t0.5\nc d\t1.5",
        "My scores, March\n\na b 0.5\nc d 1.5",
    ],
)
def test_tables_without_a_header(read, content):
    table = read(content)
    assert not table.headed
    assert table.text("2").to_list() == ["b", "d"]
    assert table.numbers("3").tolist() == [0.5, 1.5]


def test_pairs_keep_the_rest_of_the_line(read):
    table = read("a  /my files/a.wav\n\nb\tsox b.sph -t wav - |\n", pairs=True)
    assert table.text("2").to_list() == ["/my files/a.wav", "sox b.sph -t wav - |"]


@pytest.mark.parametrize("block", [30, 41, 2**20])
def test_lines_and_names_hold_across_blocks(read, monkeypatch, block):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", block)
    rows = "".join(f'"two\nlines",s{row % 7}\n\n' for row in range(20))
    table = read("Title\npath,speaker\n" + rows)
    assert table.lines.tolist() == list(range(3, 63, 3))
    assert table.text("speaker").to_list() == [f"s{row % 7}" for row in range(20)]


def test_names_are_equal_under_normalisation(read):
    values, codes = read("path,speaker\na,Jose\u0301\nb,Ana\nc,José\n").codes("speaker")
    assert (values.tolist(), codes.tolist()) == (["Ana", "José"], [1, 0, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("path,score\n\n", "no rows"),
        ("path,score\n\na,1,5\n", "line 3: more than 2 cells"),
        ('path,score\na,1\n"b,2\nc,3\n', "line 3: a quotation mark"),
        ("path;score\na;1.5\nb;1,234\n", "line 3: '1,234' in column score is ambiguous"),
        ("path,score\na,1\nb,NaN\nc,x\n", r"line 3: 'NaN' .* not a number \(and 1 more"),
        ("path,score\na,1\nb\n", "line 3: column score is empty"),
        ("path,score,Score\na,1,2\n", "line 1: two columns"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        (b"path,score\n" + b"a,1\n" * 300 + b"\xe9,2\n", "UTF-8"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(FormatError, match=rf"table\.txt.*{message}"):
        read(content).numbers("score")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_LINES"])
def test_a_small_file_that_unpacks_past_a_limit(read, monkeypatch, limit):
    monkeypatch.setattr(blocks, limit, 5000)
    with pytest.raises(FormatError, match="past the limit"):
        read(gzip.compress(b"a b 1\n" * 6000))


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*'ab1.,;" \t\n\r\0#é', "path", "score"]), max_size=40))
def test_any_text_gives_a_table_or_a_clear_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzzed.txt"
    path.write_bytes("".join(pieces).encode())
    with suppress(FormatError):
        table = read_table(path, header=HEADER)
        assert len(table.lines) == len(table.codes(table.columns[0])[1]) > 0
