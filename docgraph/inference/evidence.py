"""What the confidence of an extracted value, or of a value's absence, is worked out from."""

import math
from collections.abc import Set
from typing import NamedTuple

from docgraph.features.terms import hashed
from docgraph.fields.text import BRACKETS
from docgraph.fields.tokens import Span, Tokens
from docgraph.inference.arithmetic import PRIOR_WEIGHTS
from docgraph.inference.calibration import SOFT_LIMIT, Evidence, Regression, squash
from docgraph.inference.captions import words_before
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
        "chosen_by_rule": 2.5,
        "owed": 2.0,
    }
)
PRIOR_CALIBRATION = Regression(
    weights=PRIOR_SELECTION.weights
    | PRIOR_WEIGHTS
    | {"ocr_doubt": -1, "chosen_by_rule": 0, "owed": 0, "known_spelling": -0.5}
)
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


def value_hash(field: str, key: str) -> int:
    return hashed(f"{field} {key}")


def about_place(evidence: Evidence) -> Evidence:
    """Without what is learned by heart or by rules: no new layout or wrong sum loses values."""
    aside = "known", "rule_", "new_layout"
    return {name: each for name, each in evidence.items() if not name.startswith(aside)}


def weigh(
    decoded: dict[str, Decoded],
    tokens: Tokens,
    known: Set[int],
    new_layout: bool = False,
    usual: Set[str] = frozenset(),
) -> dict[str, Finding]:
    """Give the evidence for each candidate of one document.

    `known` are hashes of values, and `usual` the fields that nearly every document has.
    """
    strongest: dict[str, float] = {}
    for each in (each for found in decoded.values() for each in found.candidates):
        key = each.read.key
        strongest[key] = max(each.odds, strongest.get(key, -math.inf))
    on_paths = {
        name: sum(each.on_path for each in found.candidates) for name, found in decoded.items()
    }
    log_listed = {name: math.log(max(count, 1)) for name, count in on_paths.items()}
    findings = {}
    for name, (candidates, rival, next_odds) in decoded.items():
        listed_elsewhere = sum(log_listed.values()) - log_listed[name]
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
                "log_path_values": (rank > 0) * math.log1p(on_paths[name]),
                # Whether another field has a stronger claim to the same value.
                "claimed": strongest[each.read.key] > each.odds,
                f"field/{name}": 1.0,
                "odds": squash(each.odds) / 2,
                "next_odds": squash(max(next_odds, -SOFT_LIMIT)) / 2,
                "open_bracket": _has_open_bracket(each.read.key),
                **_shape_evidence(name, tokens, each.read.span),
                **_known_evidence(name, tokens, each, known),
                **ocr_evidence(name, tokens.confidences(each.read.span)),
                **each.by_rules,
            }
            if rank:
                # A second amount is likelier a value in a document that names two projects.
                evidence |= {f"runner_up/{name}": 1.0, "listed_elsewhere": listed_elsewhere / 2}
            if new_layout:
                evidence |= {
                    "new_layout": 1.0,
                    f"new_layout/{name}": 1.0,
                    "new_layout_odds": evidence["global_odds"] / 2,
                    "new_layout_lead": squash(each.odds - max(next_odds, -1.5 * SOFT_LIMIT)) / 4,
                    # There a network still ranks well, but errs towards no value at all.
                    "owed": not rank and name in usual,
                }
            weighed.append(Weighed(each, evidence))
        findings[name] = Finding(weighed, rival, next_odds)
    return findings


def _has_open_bracket(key: str) -> bool:
    """A span's two ends are scored apart, so the network cannot tell."""
    return any(key.count(opening) != key.count(closing) for opening, closing in BRACKETS.items())


def _shape_evidence(field: str, tokens: Tokens, span: Span) -> Evidence:
    """Most wrong values are in the right place, with a word too many or too few."""
    segments, (start, stop) = tokens.segments, span
    return {
        f"log_tokens/{field}": math.log(stop - start),
        f"starts_segment/{field}": not start or bool(segments[start - 1] != segments[start]),
        f"ends_segment/{field}": stop == len(tokens) or bool(segments[stop] != segments[stop - 1]),
        "several_segments": bool(segments[start] != segments[stop - 1]),
    }


def _known_evidence(field: str, tokens: Tokens, candidate: Candidate, known: Set[int]) -> Evidence:
    """The words before it, which tell its layout, and whether labels have had this very value."""
    words = words_before(tokens, candidate.read.span.start)
    evidence = {f"known_caption/{field}/{hashed(' '.join(words[-n:]))}": 1.0 for n in (1, 2)}
    if value_hash(field, candidate.read.key) in known:
        evidence |= {"known_value": 1.0, f"known_value/{field}": 1.0}
    return evidence


def ocr_evidence(field: str, confidences: list[float]) -> dict[str, float]:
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
