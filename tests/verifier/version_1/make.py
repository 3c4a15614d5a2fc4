"""How the two fixtures here were made. They stand for users' old files: do not remake them."""

from pathlib import Path

from earmark import Verifier, examples

HERE = Path(__file__).parent

if __name__ == "__main__":
    with Verifier(HERE / "store.sqlite", method="sphericity") as voices:
        voices.enroll("Zoë", examples.probes("cori")[0], consent="a synthetic voice")
        voices.enroll("john", examples.probes("john")[0])
        voices.export(HERE / "export.jsonl")
        voices.store.voiceprints.rotate_key("version 1")
