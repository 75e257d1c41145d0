"""F1 by the number of labels, in the order that `label` offers documents and in a random one.

python benchmarks/labelling_curve.py ROOT [--seeds 0 1 2] [--test]

A data set's labels stand in for the user, and only its fields are used.
Everything stays in one process, so fields are typed once, from the whole pool, for both orders.
"""

import argparse
import logging
import time
from dataclasses import replace
from random import Random
from statistics import fmean

import torch

from docgraph.datasets.examples import Splits
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.labelling.lesson import BATCHES, steps_for
from docgraph.labelling.order import doubt_of, layout_vector, most_teaching
from docgraph.nn.base_model import load_base
from docgraph.nn.models import TorchExtractor
from docgraph.nn.tagger import TaggerSettings
from docgraph.training.course import batches_of, started, train_steps
from docgraph.training.extraction_data import ExtractionData
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.extraction_scores import ExtractionScores
from docgraph.training.optimiser import Schedule
from docgraph.training.start import Start

Items = list[ExtractionItem]
SCORED_SHARE = 0.4


def loaded(root: str, on_test: bool, seed: int) -> ExtractionData:
    """The pool is in a random order. Unless `on_test`, a part of it is taken out to be scored."""
    data = ExtractionData(root=root, held_out=0, calibrate_on_ocr=False, workers=1, **BATCHES)
    found = data.find_examples()
    pool, test = (
        [replace(example, rows={}) for example in split]
        for split in (found.train + found.val, found.test)
    )
    Random(seed).shuffle(pool)
    kept = round(len(pool) * (1 - SCORED_SHARE))
    data.splits = Splits(pool, test) if on_test else Splits(pool[:kept], pool[kept:])
    data.start = Start(load_base())
    data.load_training(LineGraphBuilder())
    return data


def fitted(data: ExtractionData, items: Items, seed: int) -> TorchExtractor:
    torch.manual_seed(seed)
    loss, schedule = started(data, TaggerSettings(members=1), items), Schedule()
    schedule = replace(schedule, learning_rate=schedule.learning_rate * schedule.tuning_share)
    train_steps(loss, batches_of(data, items), data.made_up(items), schedule, steps_for(len(items)))
    return loss.model


def answers(model: TorchExtractor, item: ExtractionItem):
    return model.judge.answers(model.schema, model.findings(item.graph, item.tokens), item.tokens)


def f1(model: TorchExtractor, items: Items) -> float:
    scores = ExtractionScores(model.schema)
    for item in items:
        scores.count(item, answers(model, item))
    return 100 * float(scores.conclude()["f1"])


def offered(pool: Items, chosen: list[int], size: int, model: TorchExtractor | None) -> list[int]:
    """`chosen`, which the model has learned, and those that are offered until there are `size`."""
    layouts = [layout_vector(item.layout_marks) for item in pool]
    left = {
        at: doubt_of(model.record(item.reading, item.tokens, answers(model, item))) if model else 1
        for at, item in enumerate(pool)
        if at not in chosen
    }
    added: list[int] = []
    while len(chosen + added) < size:
        candidates, learned, waiting = ([layouts[at] for at in e] for e in (left, chosen, added))
        added.append(list(left)[most_teaching(candidates, [*left.values()], learned, waiting)])
        del left[added[-1]]
    return chosen + added


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--offered", type=int, nargs="+", default=[10, 20, 30], help="the rounds")
    parser.add_argument("--random", type=int, nargs="+", default=[30, 50])
    parser.add_argument("--test", action="store_true", help="score the test split")
    options = parser.parse_args()
    logging.disable(logging.WARNING)

    figures: dict[tuple[str, int], list[float]] = {}
    for seed in options.seeds:
        data, model = loaded(options.root, options.test, seed), None
        rounds = [("offered", n) for n in options.offered] + [("random", n) for n in options.random]
        chosen: list[int] = []
        for order, size in rounds:
            chosen = (
                offered(data.whole, chosen, size, model) if order == "offered" else [*range(size)]
            )
            model = fitted(data, [data.whole[at] for at in chosen], seed)
            figures.setdefault((order, size), []).append(figure := f1(model, data.whole_val))
            print(
                f"seed {seed}, {size} {order}: {figure:.1f} ({time.process_time():.0f} s)",
                flush=True,
            )
        data.close()
    for (order, size), own in figures.items():
        print(f"{size} {order}: {fmean(own):.1f}, from {min(own):.1f} to {max(own):.1f}")


if __name__ == "__main__":
    main()
