"""Telling pages by their likeness to a class's own."""

import torch

from docgraph.nn.exemplars import Exemplars

LOOKS = 8**0.5 * torch.eye(8)


def test_a_page_gains_only_for_a_class_that_has_its_like():
    exemplars = Exemplars(classes=2, count=3, width=8)
    places = exemplars.learn(LOOKS[:3], [0, 1, 0], keep=False)
    assert places.tolist() == [[0, 2, -1], [1, -1, -1]]
    known, unknown, unseen = exemplars(torch.stack([LOOKS[2], LOOKS[7], torch.zeros(8)]))
    assert known[0] > 0 > known[1]
    assert (unknown < 0).all() and not unseen.any()
    assert torch.equal(exemplars(LOOKS[2:3], places == 2)[0], unknown)


def test_earlier_looks_are_kept_only_on_request_and_leave_room_for_new_ones():
    exemplars = Exemplars(classes=2, count=4, width=8)
    exemplars.learn(LOOKS[:5], [0, 0, 0, 0, 1], keep=False)
    exemplars.learn(LOOKS[5:], [0, 0, 0], keep=True)
    gains = exemplars(LOOKS) > 0
    assert (gains[:4, 0].sum(), gains[5:, 0].sum(), gains[4, 1]) == (2, 2, True)
    exemplars.learn(LOOKS[5:], [0, 0, 0], keep=False)
    assert (exemplars(LOOKS) > 0).nonzero().tolist() == [[5, 0], [6, 0], [7, 0]]


def test_a_class_of_plain_text_neither_gains_nor_loses():
    exemplars = Exemplars(classes=2, count=1, width=8)
    places = exemplars.learn(LOOKS[:3] * torch.tensor([[0], [0], [1]]), [0, 1, 1], keep=False)
    assert places.tolist() == [[-1], [2]]
    assert exemplars(LOOKS[2:3]).sign().tolist() == [[0, 1]]
