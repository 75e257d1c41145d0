"""Which document teaches most: one that the model doubts, and that is like many such others."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from docgraph.records import Classification, Extraction, Record

_WIDTH = 1024
# Any two layouts are about so alike by chance.
_BY_CHANCE = 0.15
# What a labelled document takes off the need of its twin, once the model's doubt reflects it too.
_LEARNED_SHARE = 0.5


def layout_vector(marks: np.ndarray) -> np.ndarray:
    """The product of two is about the share of `layout_marks` that they have in common."""
    signs = np.where(marks // _WIDTH % 2, 1, -1)
    vector = np.bincount(marks % _WIDTH, signs, _WIDTH).astype(np.float32)
    return vector / max(float(np.linalg.norm(vector)), 1)


def doubt_of(record: Record) -> float:
    """The share of its fields, groups or class that is likely to be wrong."""
    if isinstance(record, Classification):
        return 1 - record.confidence
    if not isinstance(record, Extraction):
        return 0
    return fmean(
        1 - (fmean(each.confidence for each in found) if found else record.absent.get(name, 0))  # type: ignore[attr-defined]
        for name, found in (*record.fields.items(), *record.rows.items())
    )


def most_teaching(
    candidates: Sequence[np.ndarray],
    doubts: Sequence[float],
    learned: Sequence[np.ndarray],
    waiting: Sequence[np.ndarray],
) -> int:
    """The index of the best. Documents are given as their layout vectors.

    The model behind `doubts` has `learned` some labelled documents, and others are `waiting`.
    """
    own = np.array(candidates)
    need = np.array(doubts) * (1 - _LEARNED_SHARE * _likeness(own, learned).max(1, initial=0))
    need *= (1 - _likeness(own, waiting)).prod(1)
    # The root keeps a common layout that is nearly learned from hiding a rare one that is not.
    return int((need * np.sqrt(_likeness(own, own) ** 2 @ need)).argmax())


def _likeness(own: np.ndarray, others: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    cosines = own @ np.array(others, np.float32).reshape(-1, _WIDTH).T
    return np.where(cosines > _BY_CHANCE, cosines.clip(max=0.99), 0)
