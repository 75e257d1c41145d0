import pytest
import torch

from docgraph.fields.schema import Field, Schema
from docgraph.fields.tokens import Tokens
from docgraph.inference import spans
from docgraph.inference.decoding import decode
from docgraph.inference.evidence import PRIOR_SELECTION, weigh
from docgraph.inference.spans import windows
from docgraph.nn.crf import FieldCrfs, span_tags
from tests.drawing import page_of_lines, reading_of


def decoded(tokens, scored, crf=True, **field):
    """Decode one field, whose spans (start, stop) have the given scores."""
    emissions = torch.full((1, 1, len(tokens), 5), -30.0)
    emissions[..., 0] = 0
    for (start, stop), score in scored.items():
        emissions[0, 0, range(start, stop), span_tags(stop - start)] = score / (stop - start)
    schema = Schema(fields=[Field(name="field", **field)])
    chains = FieldCrfs(1).as_arrays() if crf else []
    scores = ((emissions[0, :, slice(*each.seen)].numpy(), each) for each in windows(len(tokens)))
    return decode(scores, tokens, schema, chains)["field"]


def tokens_of(text):
    return Tokens(reading_of(page_of_lines(text)).document)


def values(text, scored, crf=True, **field):
    return [each.read.text for each in decoded(tokens_of(text), scored, crf, **field).candidates]


def test_a_single_field_pools_the_evidence_of_repeats():
    assert values("10 9 9", {(0, 1): 3.0, (1, 2): 2.7, (2, 3): 2.6}, type="amount") == ["9"]


def test_no_value_is_given_when_none_is_likely():
    assert values("10 9", {(0, 1): -7.0}) == []


@pytest.mark.parametrize("crf", [True, False])
def test_a_repeating_field_gives_every_value_once_however_many(crf):
    numbers = [str(number) for number in range(100, 300)]
    scored = {(index, index + 1): 5.0 for index in range(201)}
    assert sorted(values(" ".join([*numbers, "100"]), scored, crf, repeats=True)) == numbers


def test_of_two_readings_of_one_place_the_one_of_the_right_type_wins():
    assert values("TOTAL 9", {(0, 2): 4.0, (1, 2): 3.0}, type="amount") == ["9"]
    assert values("TOTAL 9", {(0, 1): 4.0}, type="amount") == ["TOTAL"]


@pytest.mark.parametrize("crf", [True, False])
def test_a_value_across_the_edge_of_a_window_is_given_whole_and_once(monkeypatch, crf):
    monkeypatch.setattr(spans, "WINDOW", 4)
    monkeypatch.setattr(spans, "MARGIN", 3)
    text, scored = "a b c d e f g h i j k", {(2, 6): 8.0, (7, 9): 5.0, (10, 11): 6.0}
    assert values(text, scored, crf, repeats=True) == ["c d e f", "k", "h i"]
    assert values(text, scored, crf) == ["c d e f"]


def test_a_judge_can_learn_that_second_values_come_in_several_fields_at_once():
    tokens = tokens_of("Dam 10 Road 20")
    amounts = decoded(tokens, {(1, 2): 3.0, (3, 4): 2.0}, repeats=True)

    def of_second_amount(projects):
        fields = {"project": decoded(tokens, projects, repeats=True), "amount": amounts}
        return weigh(fields, tokens, set())["amount"].candidates[1].evidence

    one, two = of_second_amount({(0, 1): 3.0}), of_second_amount({(0, 1): 3.0, (2, 3): 3.0})
    selection = PRIOR_SELECTION.fitted([one, two] * 100, [False, True] * 100)
    assert selection.confidence(one) < 0.3 < 0.7 < selection.confidence(two)


@pytest.mark.parametrize(("stop", "is_open"), [(1, False), (3, True), (4, False)])
def test_a_value_that_ends_inside_brackets_shows_it(stop, is_open):
    tokens = tokens_of("Dam （north）")
    found = weigh({"project": decoded(tokens, {(0, stop): 3.0})}, tokens, set())
    assert found["project"].candidates[0].evidence["open_bracket"] == is_open
