import gzip
import os
import pickle
import stat
from contextlib import suppress
from pathlib import Path

import kaldiio
import numpy as np
import pytest

from earmark.errors import FormatError, MismatchError, UsageError
from earmark.evaluation.embeddings import Embeddings, kaldi_files, read_embeddings, write_embeddings

IDS = ("ana/1.wav", "ana/2.wav", "josé-1")


def assert_holds(source, expected):
    found = read_embeddings(source)
    assert sorted(found.ids) == sorted(expected)
    np.testing.assert_array_equal(found.vectors, [expected[name] for name in found.ids])


class Trap:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(-1,), (1, -1)])
def test_what_kaldiio_writes(drawn, monkeypatch, text, dtype, shape):
    monkeypatch.setattr(kaldi_files, "_TEXTS_PER_BLOCK", 2)
    vectors = drawn(*IDS)
    arrays = {name: vector.astype(dtype).reshape(shape) for name, vector in vectors.items()}
    kaldiio.save_ark("x.ark", arrays, scp="x.scp", text=text)
    assert_holds("x.ark", vectors)
    assert_holds("x.scp", vectors)


def test_an_index_of_several_kinds_of_file(drawn):
    vectors = drawn(*"abcd")
    Path("my exp").mkdir()
    kaldiio.save_ark("my exp/1.ark", {"a": vectors["a"]}, scp="1.scp", text=True)
    kaldiio.save_ark("2.ark", {"b": vectors["b"]}, scp="2.scp")
    kaldiio.save_mat("c.vec", vectors["c"])
    np.save("my exp/d.npy", vectors["d"])
    lines = Path("1.scp").read_text() + Path("2.scp").read_text() + "c c.vec\nd d.npy\n"
    Path("my exp/all.scp").write_text(lines)
    assert_holds("my exp/all.scp", vectors)
    Path("my exp/2.ark").write_bytes(Path("2.ark").read_bytes())
    with pytest.raises(FormatError, match=r"line 2: 2\.ark may be .* or "):
        read_embeddings("my exp/all.scp")


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfa [ 1 2.5 ]\r\n\r\nb [ -3e-1 4 ]\r\n",
        b"  a\t[1\t2.5]\nb   [  -0.3   +4 ]  ",
        gzip.compress(b"a [ 1 2.5 ]\nb [ -0.3 4 ]\n"),
    ],
)
def test_text_as_people_save_it(content):
    Path("x.txt").write_bytes(content)
    assert_holds("x.txt", {"a": np.float32([1, 2.5]), "b": np.float32([-0.3, 4])})


def test_numpy_forms(drawn):
    vectors = drawn(*IDS)
    rows = np.array(list(vectors.values()))
    np.savez_compressed("by-id.npz", **vectors)
    np.savez("rows.npz", embeddings=np.asfortranarray(rows, ">f8"), ids=[n.encode() for n in IDS])
    Path("folder/ana").mkdir(parents=True)
    for name, vector in vectors.items():
        np.save(f"folder/{name}.npy", vector[None])
    Path("folder/._josé-1.npy").write_text("from macOS")
    Path("folder/notes.txt").write_text("no embedding")
    for source in ("by-id.npz", "rows.npz", "folder"):
        assert_holds(source, vectors)
    more = drawn("cy")
    kaldiio.save_ark("more.ark", more)
    assert_holds(["folder", "more.ark"], vectors | more)


def test_kaldiio_reads_ours(drawn):
    vectors = drawn(*IDS)
    for _ in range(2):
        write_embeddings(read_embeddings(vectors), "x.scp")
    os.mkdir("elsewhere")
    os.chdir("elsewhere")
    np.testing.assert_equal(dict(kaldiio.load_ark("../x.ark")), vectors)
    np.testing.assert_equal(dict(kaldiio.load_scp("../x.scp")), vectors)
    assert stat.S_IMODE(os.stat("../x.ark").st_mode) == 0o600


def test_another_index_is_not_replaced(drawn):
    Path("feats.scp").write_text("a /data/raw_mfcc.1.ark:2\n")
    with pytest.raises(UsageError, match=r"feats\.scp: exists and is not an index"):
        write_embeddings(read_embeddings(drawn("a")), "feats.scp")
    assert os.listdir() == ["feats.scp"]


def test_two_models_are_not_mixed():
    for name in "ab":
        write_embeddings(Embeddings([name], np.ones((1, 4)), [], name, name), f"{name}.npz")
    with pytest.raises(MismatchError, match="different models"):
        read_embeddings(["a.npz", "b.npz"])


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        ([1, 2, 3], "sizes are mixed: 'odd' has 3 numbers, where others have 2"),
        ([1, np.nan], "'odd' holds a NaN"),
        ([1, 1e300], "'odd' holds .* too large"),
        ([0, 0], "'odd' is all zeros"),
        ([[1, 2], [3, 4]], r"'odd' is no vector .* \(2, 2\)"),
    ],
)
def test_an_unfit_vector_is_named(odd, message):
    kaldiio.save_ark("x.ark", {"odd": np.array(odd, float), "a": np.ones(2), "b": np.ones(2)})
    with pytest.raises(FormatError, match=rf"^x\.ark: [^;]*{message}[^;]*$"):
        read_embeddings("x.ark")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.ark", "a/1 [ 1 2 ]\na\\1 [ 1 3 ]\n", "the id 'a/1' is there more than once"),
        ("x.ark", "a [ 1 2 ]\nb [ nan 2 ]\nc [ 1 inf ]\n", r"'b' holds a NaN.*\(and 1 more"),
        ("x.ark", "a [ 1 2 ]\n\nb [ 1,5 2 ]\n", "line 3: '1,5' is not a number"),
        ("x.ark", "a [ 1 2 ]\nb [ ]\nc [ 1 2 ]\n", "'b' is no vector"),
        ("x.ark", "a [\n 1 2\n 3 4 ]\n", "line 1: .* a single vector"),
        ("x.ark", "a 1 2\n", "line 1: not a Kaldi vector"),
        ("x.ark", "\n", "there are no embeddings"),
        ("x.ark", "a \0BCM 1234", "is compressed"),
        ("x.scp", "a\n", "line 1: each line needs an id and then its place"),
        ("x.scp", "a gone.ark:2\n", r"line 1: gone\.ark: no such file"),
        ("x.scp", "a mkdir ran |\n", "line 1: .* never run"),
        ("x.scp", "a | mkdir ran\n", "line 1: .* never run"),
        ("x.npz", "a [ 1 2 ]\n", r"not a \.npz"),
    ],
)
def test_a_bad_file_is_named(name, content, message):
    Path(name).write_text(content)
    with pytest.raises(FormatError, match=message):
        read_embeddings(name)
    assert not Path("ran").exists()


def test_nothing_is_unpickled():
    trap = np.array([Trap()], object)
    np.savez("x.npz", embeddings=np.ones((1, 2)), ids=trap)
    os.mkdir("folder")
    np.save("folder/a.npy", trap)
    Path("x.ark").write_bytes(b"a PKL" + pickle.dumps(Trap()))
    Path("x.scp").write_text("a x.ark:2\n")
    for source in ("x.npz", "folder", "x.ark", "x.scp"):
        with pytest.raises(FormatError, match=r"never unpickled|not a .*Kaldi"):
            read_embeddings(source)
    assert not Path("ran").exists()


@pytest.mark.parametrize("name", ["x.ark", "x.npz"])
def test_a_file_that_is_cut_short_never_gives_other_numbers(drawn, name):
    vectors = drawn("a", "b", dims=2)
    write_embeddings(read_embeddings(vectors), name)
    assert_holds(name, vectors)
    whole = Path(name).read_bytes()
    for length in range(0, len(whole), len(whole) // 40 + 1):
        Path(name).write_bytes(whole[:length])
        with suppress(FormatError):
            assert_holds(name, {"a": vectors["a"]})
