"""The migration of a calibration that was saved in format 1."""

import hashlib

from earmark.decision.pairing import Pairing
from earmark.packing import Arrays, Header, prefixed, within

# It had these terms, in this order, without their names.
_TERMS = (
    "constant",
    "reference_shortness",
    "probe_shortness",
    "joint_shortness",
    "shared_degradation",
    "unequal_degradation",
    "reference_cohort_mean",
    "reference_cohort_deviation",
    "probe_cohort_mean",
    "probe_cohort_deviation",
    "reference_brevity",
    "probe_brevity",
)
# It did not mark the shipped calibrations either, so they are known by their digests.
_SHIPPED = {
    "8541374b010b1073",  # campplus
    "ead8290933f7034a",  # builtin
    "6d64f36421995419",  # vq
    "bff86077156aa78d",  # sphericity
}


def migrated(header: Header, arrays: Arrays) -> tuple[Header, Arrays]:
    """As `Calibration.from_parts` takes them now."""
    moved = {
        name: part for name, part in arrays.items() if name.startswith(("references", "probes"))
    }
    if "shifts" in arrays:
        moved["compensation/shifts"] = arrays["shifts"]
    terms = {}
    for pairing in Pairing:
        if thresholds := within(f"boundaries{pairing.value}", arrays):
            moved |= prefixed(pairing.label, thresholds)
            terms[pairing.label] = _TERMS
    telling = (arrays[name] for name in ("boundaries0/margins", "probes/quality") if name in arrays)
    digest = hashlib.sha256(b"".join(array.tobytes() for array in telling)).hexdigest()[:16]
    return {**header, "terms": terms, "loosening": 1.0, "shipped": digest in _SHIPPED}, moved
