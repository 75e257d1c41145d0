"""What the confidence of an extracted value, or of a value's absence, is worked out from."""

import math
from typing import NamedTuple

from docgraph.fields.tokens import Tokens
from docgraph.inference.calibration import Evidence, Regression, squash
from docgraph.inference.decoding import Candidate, Decoded

# The weights until held-out predictions move them. Networks are overconfident.
PRIOR_SELECTION = Regression(
    weights={
        "local_odds": 0.25,
        "global_odds": 0.25,
        "unreadable": -0.5,
        "on_path": 0.5,
        "runner_up": -0.5,
        "log_path_values": 0.5,
    }
)
PRIOR_CALIBRATION = Regression(weights=PRIOR_SELECTION.weights | {"ocr_doubt": -1})
PRIOR_ABSENCE = Regression(weights={"left_out_odds": -0.4})


class Weighed(NamedTuple):
    candidate: Candidate
    evidence: Evidence


class Finding(NamedTuple):
    """All that a document has to say about one field."""

    candidates: list[Weighed]
    rival: Candidate | None
    # The log odds of the best value at any other place.
    next_odds: float


def weigh(decoded: dict[str, Decoded], tokens: Tokens) -> dict[str, Finding]:
    """Give the evidence for each candidate of one document."""
    strongest: dict[str, float] = {}
    for each in (each for found in decoded.values() for each in found.candidates):
        key = each.read.key
        strongest[key] = max(each.odds, strongest.get(key, -math.inf))
    findings = {}
    for name, (candidates, rival, next_odds) in decoded.items():
        path_values = sum(each.on_path for each in candidates)
        weighed = []
        for rank, each in enumerate(candidates):
            evidence = {
                "constant": 1.0,
                "local_odds": squash(each.local_odds),
                "global_odds": squash(each.global_odds),
                "unreadable": each.read.value is None,
                "log_occurrences": math.log(each.occurrences),
                "on_path": each.on_path,
                # Whether the field has a better value, and if so, how many its tagged path holds.
                "runner_up": rank > 0,
                "log_path_values": (rank > 0) * math.log1p(path_values),
                # Whether another field has a stronger claim to the same value.
                "claimed": strongest[each.read.key] > each.odds,
                f"field/{name}": 1.0,
                **_ocr_evidence(name, tokens.confidences(each.read.span)),
            }
            weighed.append(Weighed(each, evidence))
        findings[name] = Finding(weighed, rival, next_odds)
    return findings


def _ocr_evidence(field: str, confidences: list[float]) -> Evidence:
    if not confidences:
        return {}
    doubt = sum(max(1 - sure, 0) for sure in confidences)
    return {
        "log_ocr_words": math.log1p(len(confidences)),
        "ocr_doubt": math.sqrt(doubt),
        # Most misread words have a confidence over 0.9, so the last hundredths matter.
        "log_ocr_doubt": math.log1p(doubt / 0.003) / 2,
        f"ocr/{field}": 1.0,
    }


def absence_evidence(field: str, finding: Finding, given: list[Candidate]) -> Evidence:
    """For "the document has no value but those given"."""
    taken = {each.read.key for each in given}
    left_out = [each.odds for each, _ in finding.candidates if each.read.key not in taken]
    return {
        "constant": 1.0,
        "left_out_odds": squash(max([*left_out, finding.next_odds])),
        "log_given": math.log1p(len(given)),
        f"{'more' if given else 'empty'}/{field}": 1.0,
    }
