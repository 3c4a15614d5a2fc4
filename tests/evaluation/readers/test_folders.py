import pytest

from earmark.evaluation.corpus import InputError
from earmark.evaluation.readers import read_corpus, read_experiment


def labels(corpus):
    return [(row.speaker, row.session, dict(row.columns)) for row in corpus.rows]


def test_stray_files_are_skipped_and_counted(tmp_path, placeholders):
    strays = [".DS_Store", "ana/._1.wav", "ana/notes.txt", "loose.wav"]
    placeholders(tmp_path, "ana/1.wav", "ana/2.M4A", "bo/1.wav", "bo/2.wav", "cy/1.wav", *strays)
    experiment = read_experiment(tmp_path)
    assert experiment.skipped == strays
    assert [entry.name for entry in experiment.references] == ["ana", "bo"]
    assert [entry.name for entry in experiment.probes] == ["ana/2.M4A", "bo/2.wav", "cy/1.wav"]
    assert (experiment.trials.targets, experiment.trials.nontargets) == (2, 4)


def test_subfolders_are_sessions_and_the_fullest_enrols(tmp_path, placeholders):
    placeholders(tmp_path, "ana/mon/1.wav", *(f"ana/tue/{take}.wav" for take in range(10)))
    placeholders(tmp_path, "bo/wav/1.wav", "bo/wav/2.wav")
    experiment = read_experiment(tmp_path)
    sizes = {entry.name: len(entry.recordings) for entry in experiment.references}
    assert sizes == {"ana/tue": 8, "bo": 1}
    targets = experiment.trials.probe[experiment.trials.target]
    assert [experiment.probes[at].name for at in targets] == ["ana/mon/1.wav", "bo/wav/2.wav"]


def test_links_are_followed_but_not_in_circles(tmp_path, placeholders):
    placeholders(tmp_path, "elsewhere/1.wav", "corpus/ana/1.wav")
    (tmp_path / "corpus/bo").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "corpus/ana/up").symlink_to(tmp_path / "corpus")
    assert [row.name for row in read_corpus(tmp_path / "corpus").rows] == ["ana/1.wav", "bo/1.wav"]


def test_a_folder_without_speakers_says_what_it_needs(tmp_path, placeholders):
    placeholders(tmp_path, "1.wav")
    with pytest.raises(InputError, match="each speaker needs a folder"):
        read_experiment(tmp_path)


@pytest.mark.parametrize("below", ["", "LibriSpeech", "LibriSpeech/dev-clean"])
def test_librispeech(tmp_path, placeholders, below):
    subset = tmp_path / "LibriSpeech/dev-clean"
    placeholders(
        subset, "19/198/19-198-0000.flac", "19/198/19-198.trans.txt", "26/5/26-5-0001.flac"
    )
    (subset.parent / "SPEAKERS.TXT").write_text(";ID |SEX\n19   | F | dev\n26   | M | dev\n")
    corpus = read_corpus(tmp_path / below)
    assert corpus.layout == "librispeech"
    assert labels(corpus) == [("19", "198", {"gender": "f"}), ("26", "5", {"gender": "m"})]


def test_voxceleb(tmp_path, placeholders):
    placeholders(tmp_path, "wav/id10001/aB-1/00001.wav", "dev/aac/id00012/_cd/00002.m4a")
    (tmp_path / "vox1_meta.csv").write_text("ID\tName\tGender\tSet\nid10001\tSome_One\tm\tdev\n")
    (tmp_path / "vox2_meta.csv").write_text("ID ,Face ,Gender ,Set\nid00012 ,n000012 ,f ,dev\n")
    assert labels(read_corpus(tmp_path)) == [
        ("id00012", "_cd", {"gender": "f"}),
        ("id10001", "aB-1", {"gender": "m"}),
    ]


def test_tidigits_in_either_case_keeps_repeated_codes_apart(tmp_path, placeholders):
    placeholders(tmp_path, "TRAIN/MAN/AE/1Z9A.WAV", "test/woman/ae/o2b.wav")
    assert labels(read_corpus(tmp_path)) == [
        ("train/man/ae", "", {"group": "man", "digits": "1z9"}),
        ("test/woman/ae", "", {"group": "woman", "digits": "o2"}),
    ]
