from itertools import product

import pytest
import torch

from docgraph.inference.spans import BEGIN, END, OUTSIDE, SINGLE, Shortlist, WindowScores, windows
from docgraph.nn.crf import FieldCrfs, admitted_tags, span_tags
from docgraph.nn.spans import Occurrences, SpanScores, span_loss


def random_emissions(*shape, seed=0, scale=2):
    emissions = scale * torch.randn(*shape, 5, generator=torch.Generator().manual_seed(seed))
    return emissions.index_fill(-1, torch.tensor(OUTSIDE), 0)


def every_span(emissions):
    length = len(emissions)
    return {
        (start, stop): float(emissions[range(start, stop), span_tags(stop - start)].sum())
        for start in range(length)
        for stop in range(start + 1, length + 1)
    }


def shortlist(emissions, chains=()):
    found, [window] = Shortlist(), windows(emissions.shape[2])
    WindowScores(emissions[0].numpy(), window).add_to([found], chains, [bool(chains)])
    return found


def occurrences(*rows):
    """From (value, start, stop), in the one field of one document."""
    return Occurrences(*torch.tensor([(0, 0, *row) for row in rows]).long().reshape(-1, 5).T)


@pytest.fixture
def crfs():
    torch.manual_seed(0)
    crfs = FieldCrfs(2)
    for weights in crfs.parameters():
        weights.data += 0.3 * torch.randn_like(weights)
    return crfs


@pytest.mark.parametrize("length", [1, 2, 3, 9])
def test_span_totals_and_best_spans_match_enumeration(length):
    emissions = random_emissions(1, 1, length, seed=length)
    spans, expected = SpanScores(emissions), every_span(emissions[0, 0])
    total = torch.tensor([0.0, *expected.values()]).logsumexp(0)
    assert float(spans.log_total()) == pytest.approx(float(total), abs=1e-4)
    found = shortlist(emissions)
    assert found.log_total == pytest.approx(float(total), abs=1e-4)
    assert next(iter(found.best)) == max(expected, key=expected.get)
    assert found.best == pytest.approx({span: expected[span] for span in found.best}, abs=1e-4)


def test_the_span_loss_pools_occurrences_and_spares_other_values():
    emissions = random_emissions(1, 1, 6)
    odds = {span: torch.tensor(score).exp() for span, score in every_span(emissions[0, 0]).items()}
    first, second = odds[0, 2] + odds[4, 6], odds[2, 3]
    wrong = 1 + sum(odds.values()) - first - second
    expected = -(first / (first + wrong)).log() - (second / (second + wrong)).log()
    found = occurrences((0, 0, 2), (0, 4, 6), (1, 2, 3))
    loss = span_loss(SpanScores(emissions), found, torch.tensor([[True]]))
    torch.testing.assert_close(loss, expected)


def test_an_absent_field_adds_loss_and_an_unknown_one_none(crfs):
    emissions = random_emissions(1, 2, 6).requires_grad_()
    spans, known = SpanScores(emissions), torch.tensor([[True, False]])
    loss = span_loss(spans, occurrences(), known)
    (loss + crfs.loss(emissions, torch.tensor([6]), spans, occurrences(), known)).backward()
    assert (emissions.grad[0, 0, :, SINGLE] > 0).all()
    assert not emissions.grad[0, 1].any()


@pytest.mark.parametrize("lengths", [(5, 5), (37, 8), (1500, 6)])
def test_the_likelihood_of_a_full_path_is_pytorch_crfs(crfs, lengths):
    emissions = random_emissions(2, 2, max(lengths)).requires_grad_()
    mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    tags = torch.zeros(2, max(lengths), dtype=torch.long)
    tags[:, :5] = torch.tensor([*span_tags(3), OUTSIDE, SINGLE])
    allowed = torch.nn.functional.one_hot(tags, 5).bool()[:, None].expand_as(emissions)
    ours = crfs.log_likelihood(emissions, mask, allowed)[:, 1]
    chain = crfs.chains[1]
    theirs = chain.double()(emissions[:, 1].double(), tags, mask, reduction="none").float()
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(x.sum(), emissions) for x in (ours, theirs)))


def test_a_partial_labelling_sums_the_paths_it_admits(crfs):
    emissions, mask = random_emissions(1, 2, 4), torch.ones(1, 4, dtype=torch.bool)
    allowed = admitted_tags(
        emissions.shape, occurrences((0, 0, 1), (0, 2, 4)), torch.tensor([2, 1])
    )
    choices = [row.nonzero().flatten().tolist() for row in allowed[0, 0]]
    assert choices == [[SINGLE], [OUTSIDE], [OUTSIDE, BEGIN], [OUTSIDE, END]]
    paths = [crfs.chains[0](emissions[:, 0], torch.tensor([p]), mask) for p in product(*choices)]
    ours = crfs.log_likelihood(emissions, mask, allowed)[0, 0]
    torch.testing.assert_close(ours, torch.stack(paths).logsumexp(0))


@pytest.mark.parametrize("seed", range(5))
def test_decoding_only_hopeful_stretches_gives_viterbis_path(crfs, seed):
    emissions = random_emissions(1, 1, 200, seed=seed, scale=3)
    emissions[..., 1:] -= 12
    for start, length in [(0, 1), (20, 4), (24, 2), (197, 3)]:
        emissions[0, 0, range(start, start + length), span_tags(length)] = 3
    [expected] = crfs.chains[0].decode(emissions[0], torch.ones(1, 200, dtype=torch.bool))
    tags = [OUTSIDE] * 200
    for start, stop in shortlist(emissions, crfs.as_arrays()).tagged:
        tags[start:stop] = span_tags(stop - start)
    assert tags == expected
    assert any(tags)


@pytest.mark.parametrize("seed", range(5))
def test_leaving_out_hopeless_stretches_changes_neither_loss_nor_gradient(crfs, seed):
    emissions = random_emissions(2, 2, 80, seed=seed)
    emissions[..., 1:] -= 18
    emissions[0, 0, 30:33, 1:] += 18
    emissions[1, 1, 50:, 1:] += 15
    emissions.requires_grad_()
    counts, found = torch.tensor([80, 60]), occurrences((0, 0, 2), (0, 31, 32), (1, 78, 80))
    spans, mask = SpanScores(emissions), torch.arange(80) < counts[:, None]
    allowed = admitted_tags(emissions.shape, found, spans.of(0, 0, found.start, found.stop))
    whole = -crfs.log_likelihood(emissions, mask, allowed).sum()
    short = crfs.loss(emissions, counts, spans, found, torch.ones(2, 2))
    torch.testing.assert_close(short, whole, atol=1e-2, rtol=0)
    gradients = (torch.autograd.grad(each, emissions)[0][..., 1:] for each in (short, whole))
    torch.testing.assert_close(*gradients, atol=1e-2, rtol=0)
