import re
from pathlib import Path

from earmark import Verifier, examples

JOHN, CORI = examples.probes("john")[0], examples.probes("cori")[0]


def trail(run):
    events = run("audit", "--json").json["events"]
    return [(each["actor"], each["action"], each["name"], each["reason"]) for each in events]


def test_a_refused_addition_names_the_way_round_which_is_audited(run):
    refused = run("enroll", "john", CORI)
    assert (refused.code, "--trusted" in refused.err, trail(run)) == (3, True, [])
    assert run("enroll", "john", CORI, "--trusted").code == 0
    assert trail(run) == [("command line", "enroll", "john", "trusted")]


def test_a_list_can_be_trusted(run):
    Path("list.tsv").write_text(f"path\tspeaker\n{JOHN}\tboth\n{CORI}\tboth\n")
    command = ["enroll", "--list", "list.tsv", "--jobs", "1"]
    assert run(*command).code == 3
    assert run(*command, "--trusted").code == 0
    assert trail(run) == [("command line", "enroll", "both", "trusted")]


def test_a_replacement_says_so_and_shows_the_terms_that_it_keeps(run):
    run("enroll", "ana", JOHN, "--consent", "Form 12", "--expires", "2099-06-15")
    kept = run("enroll", "ana", CORI, "--replace").out
    assert all(part in kept for part in ("Replaced", "Form 12", "2099-06"))
    cleared = run("enroll", "ana", CORI, "--replace", "--clear-terms", "--json").json
    assert (cleared["replaced"], cleared["consent"], cleared["expires"]) == (True, None, None)


def test_info_lists_takes_and_delete_undoes_one(run):
    take = run("enroll", "john", JOHN, "--json").json["take"]
    assert take in run("info", "john").out
    assert run("delete", "john", "--take", take).code == 0
    assert len(run("info", "john", "--json").json["takes"]) == 1
    assert run("delete", "john", "--take", take, "--json").json["kind"] == "unknown_take"


def test_info_says_what_the_thresholds_rest_on(run):
    out = run("info").out
    assert all(part in out for part in ("int8", "shipped with the method", "needs 3 more"))


def test_a_name_that_differs_by_case_alone_is_pointed_out_and_at_a_terminal_asked_about(
    run, monkeypatch
):
    assert "separate speaker" not in run("enroll", "john", JOHN).err
    assert "'john' is enrolled already" in run("enroll", "John", JOHN).err
    for stream in ("stdin", "stderr"):
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: False)
    assert run("enroll", "Jöhn", JOHN).code == 2
    assert len(run("list", "--search", "JOH", "--json").json["speakers"]) == 2


def test_list_and_info_show_a_lock(run):
    assert "Nobody matches" in run("list", "--locked").out
    assert "no lock" in run("unlock", "john").out
    with Verifier() as voices:
        for _ in range(5):
            voices.store.guesses.settle("john", accepted=False)
    for command in (["list", "--locked"], ["info", "john"]):
        assert re.search(r"for 0:0[01]:\d\d more", run(*command).out)
    assert run("info", "--json").json["locked"] == 1
