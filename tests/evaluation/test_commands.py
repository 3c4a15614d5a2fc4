"""`evaluate`, `embed` and `reproduce` as users run them."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

from earmark import examples, listen, load_audio, load_system
from earmark.cli import main

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def run(capsys, voices, monkeypatch):
    monkeypatch.chdir(voices.parent)

    def run(command, code=0):
        assert main(shlex.split(command)) == code, capsys.readouterr().err
        captured = capsys.readouterr()
        return json.loads(captured.out) if "--json" in command else captured.out + captured.err

    return run


@pytest.fixture
def tiny_model(voices):
    """A described method whose embedding is the peak of each filterbank bin."""
    helper, real = onnx.helper, onnx.TensorProto.FLOAT
    graph = helper.make_graph(
        [helper.make_node("ReduceMax", ["x"], ["y"], axes=[1], keepdims=0)],
        "peaks",
        [helper.make_tensor_value_info("x", real, [1, "frames", 80])],
        [helper.make_tensor_value_info("y", real, [1, 80])],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, voices.parent / "tiny.onnx")
    (voices.parent / "tiny.toml").write_text('kind = "embedding"\nfile = "tiny.onnx"\n')


def test_a_folder_gives_its_lists_figures_and_counts_the_strays(run):
    listed = run("evaluate list.tsv --method sphericity --json")
    assert (listed["targets"], listed["nontargets"]) == (6, 12)
    assert all(0 <= listed[figure] <= 1 for figure in ("eer", "min_dcf", "far", "frr"))
    assert run("--method sphericity evaluate . --json") == listed | {"skipped": ["list.tsv"]}


def test_methods_are_compared_and_their_scores_read_back(run, tiny_model, monkeypatch):
    monkeypatch.setenv("EARMARK_METHOD", "resnet34")
    options = "--method vq --method tiny.toml --scores s.txt --score-form kaldi --report r.csv"
    vq, tiny = run(f"evaluate list.tsv {options} --json")["methods"]
    assert (vq["method"], tiny["method"], tiny["far"]) == ("vq", "tiny", None)
    scored = [line.split() for line in Path("s.vq.txt").read_text().splitlines()]
    Path("key").write_text("".join(f"{r} {p} {int(p.startswith(r))}\n" for r, p, _ in scored))
    assert run("metrics s.vq.txt --trials key --json")["min_cllr"] == vq["min_cllr"]
    assert len(Path("r.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize("output", ["--scores list.tsv", "--scores no/s.txt", "--report r.pdf"])
def test_a_bad_output_is_refused_before_any_work(run, output, monkeypatch):
    monkeypatch.delattr("earmark.evaluation.extraction.load_audio")
    assert output.split()[1] in run(f"evaluate list.tsv --method vq {output}", 2)


def test_two_people_in_stereo_are_reported_until_a_channel_is_chosen(run, write_wav):
    both = [load_audio(examples.probes(voice)[0]).samples[:56_000] for voice in ("cori", "john")]
    write_wav(Path("cori/p1.opus"), np.column_stack(both))
    assert "--channel" in run("evaluate list.tsv --method sphericity")
    assert run("evaluate list.tsv --method sphericity --channel 1 --json")["failures"] == []


def test_embed_writes_unit_rows_in_the_order_given(run, tiny_model):
    run("embed john/p2.opus cori john/p2.opus --output out.npz --method tiny.toml")
    with np.load("out.npz", allow_pickle=False) as saved:
        paths, embeddings = saved["paths"].tolist(), saved["embeddings"]
    assert paths[:3] == ["john/p2.opus", "cori/e1.opus", "cori/e2.opus"]
    system = load_system("tiny.toml")
    expected = system.search_vectors([system.probe(listen(path)) for path in paths])
    assert embeddings == pytest.approx(expected)
    assert np.linalg.norm(embeddings, axis=1) == pytest.approx(np.ones(6))


def test_embed_keeps_what_it_can_and_names_the_rest(run, tiny_model):
    shutil.copy(examples.SILENCE, "silent.opus")
    result = run("embed silent.opus cori/p1.opus -o out.npz --method tiny.toml --json", 2)
    assert [failure["reason"] for failure in result["failures"]] == ["no_speech"]
    assert "Nothing was written" in run("embed silent.opus -o out.npz --method tiny.toml", 2)
    assert np.load("out.npz")["paths"].tolist() == ["cori/p1.opus"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("cori -o out.npz --method vq", "makes no embeddings"),
        ("-o cori/e1.opus cori/e2.opus --method tiny.toml", r"must end in \.npz"),
        ("a.wav b.wav -o out.npz --method tiny.toml", r"(?s)a\.wav: no such.*b\.wav: no such"),
    ],
)
def test_embed_refuses(run, tiny_model, arguments, cause):
    assert re.search(cause, run(f"embed {arguments}", 2))


def test_reproduce_prints_twelve_tables_and_says_that_it_adapts(run):
    printed = run("reproduce string-codebooks list.tsv --jobs 1")
    assert re.findall(r"Table (\d+)\.", printed) == [str(number) for number in range(1, 13)]
    assert "This is an adaptation" in printed
    assert "(2.6)" in printed
    assert "string-codebooks or sphericity" in run("reproduce third list.tsv", 2)


def test_the_manuals_examples_run(run, tiny_model, monkeypatch):
    monkeypatch.setenv("EARMARK_METHOD", "tiny.toml")
    page = (DOCS / "evaluation.md").read_text()
    commands = re.findall(r"(?m)^earmark ((?:evaluate list\.tsv|embed) (?!.*--cluster).*)", page)
    assert len(commands) >= 3
    for command in commands:
        run(command)
    (code,) = re.findall(r"(?s)```python\n(.*?)```", page)
    exec(code, {})
