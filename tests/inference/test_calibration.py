import numpy as np
import pytest

from docgraph.inference.calibration import CERTAINTY, Promise, Rated, Regression


def threshold(*groups, precision=0.98):
    """Each group is a count and a prediction."""
    return Promise.kept_by(precision, [each for n, each in groups for _ in range(n)]).threshold


def test_an_overconfident_network_is_brought_to_its_true_chances():
    chance = np.random.default_rng(0)
    odds = chance.normal(2, 2, 4000)
    right = chance.random(4000) < 1 / (1 + np.exp(-odds))
    evidence = [{"odds": 3 * each + 2, "constant": 1} for each in odds]
    fitted = Regression(weights={"odds": 1}).fitted(evidence, right.tolist())
    assert fitted.confidence({"odds": 2, "constant": 1}) == pytest.approx(0.5, abs=0.03)


def test_a_threshold_keeps_its_precision_on_new_predictions():
    chance = np.random.default_rng(0)
    population = 1 / (1 + np.exp(-chance.normal(3, 2, 50_000)))
    kept = []
    for _ in range(200):
        sample = chance.choice(population, 600)
        rated = list(map(Rated, sample, chance.random(600) < sample))
        least = Promise.kept_by(0.98, rated).threshold
        kept.append(least is None or population[population >= least].mean() >= 0.98)
    assert np.mean(kept) >= CERTAINTY - 0.05


def test_too_few_predictions_promise_nothing():
    assert threshold((79, Rated(0.99, True))) is None
    assert threshold((80, Rated(0.99, True))) == 0.99
    assert Promise.kept_by(0.98, []).needs_review(1.0)


def test_reading_the_same_documents_twice_promises_no_more():
    assert threshold((50, Rated(0.99, True)), (50, Rated(0.99, True, repeated=True))) is None


def test_good_readings_do_not_vouch_for_bad_ones():
    clean = (100, Rated(0.99, True)), (500, Rated(0.9, True))
    by_ocr = (100, Rated(0.99, True, repeated=True)), (5, Rated(0.9, False, repeated=True))
    assert threshold(*clean) == 0.9
    assert threshold(*clean, *by_ocr) == 0.99


def test_a_doubtful_prediction_does_not_pass_on_the_strength_of_the_others():
    assert threshold((200, Rated(0.99, True)), (1, Rated(0.6, True))) == 0.9


def test_a_threshold_never_splits_equal_confidences():
    assert (
        threshold((99, Rated(0.99, True)), (5, Rated(0.95, True)), (5, Rated(0.95, False))) == 0.99
    )
