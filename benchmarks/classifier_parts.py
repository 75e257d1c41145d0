"""Cross-validate the default classifier without each of its parts, on its training documents.

    python benchmarks/classifier_parts.py ROOT

A validation split is too small to show what a part gains, and a whole fit for each fold is slow.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import torch
from sklearn.model_selection import StratifiedKFold
from torch import Tensor
from torch.nn.functional import cross_entropy

from docgraph.features.regions import Vocabularies
from docgraph.graphs.region_graph import RegionGraph, RegionGraphBuilder
from docgraph.inference.model import Reading
from docgraph.nn.linear_readout import class_weights
from docgraph.nn.sorter import Sorter, SorterSettings
from docgraph.training.classification_data import ClassificationData
from docgraph.training.classification_module import ClassificationModule
from docgraph.training.optimiser import Schedule, make_optimiser

FOLDS, EPOCHS, BATCH = 5, 12, 32
WITHOUT = {
    "Nothing": {},
    "Image encoder": {"image_encoder": None},
    "TF-IDF": {"tfidf": None},
    "word2vec": {"word2vec": None},
    "Page node": {"page_node": False},
}


def graph_of(reading: Reading, builder: RegionGraphBuilder, learned: Vocabularies) -> RegionGraph:
    """From a reading that has the default's image features, where each page's own come first."""
    if not builder.page_node:
        kept = [
            wanted
            for page in reading.document.pages
            for wanted in [builder.has_page_node(page), *[True] * len(page.regions)]
        ]
        reading = replace(reading, image_features=reading.image_features[kept])
    own = Vocabularies(builder.word2vec and learned.word_vectors, builder.tfidf and learned.tfidf)
    return builder.build(reading, own)


def train(network: Sorter, graphs: Sequence[RegionGraph], labels: Tensor) -> None:
    network.initialise([RegionGraph.batch(graphs)], labels.tolist())
    batches = [some for _ in range(EPOCHS) for some in torch.randperm(len(graphs)).split(BATCH)]
    optimiser, rates = make_optimiser(network, Schedule(), len(batches), fused=True)
    for some in batches:
        scores = network(RegionGraph.batch([graphs[place] for place in some])).choice
        optimiser.zero_grad()
        cross_entropy(scores, labels[some], class_weights(labels), label_smoothing=0.1).backward()
        optimiser.step()
        rates.step()
    network.eval()


def main(root: str) -> None:
    data = ClassificationData(root=root)
    data.builder = default = ClassificationModule().builder
    read = data.read("train") + data.read("val")
    readings = [each.result.get() for each in read]
    classes = sorted({each.example.label for each in read})
    labels = torch.tensor([classes.index(each.example.label) for each in read])
    right = defaultdict(lambda: torch.zeros(len(read)))
    for seen, held in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(labels, labels):
        learned = default.learn([readings[place].document for place in seen])
        for name, change in WITHOUT.items():
            torch.manual_seed(0)
            builder = replace(default, **change)
            graphs = [graph_of(reading, builder, learned) for reading in readings]
            terms = len(learned.tfidf) if builder.tfidf else 0
            network = Sorter(SorterSettings(), builder, terms, len(classes))
            train(network, [graphs[place] for place in seen], labels[seen])
            unseen = RegionGraph.batch([graphs[place] for place in held])
            scores = {name: network(unseen).choice}
            if not change:
                scores["Graph network"] = network(unseen).support
                network.linear = None
                scores["Linear readout"] = network(unseen).choice
            for part, each in scores.items():
                right[part][held] = (each.argmax(1) == labels[held]).float()
    print("| Without | Accuracy | Change, and its standard error |\n|---|--:|--:|")
    for part, each in right.items():
        change = 100 * (each - right["Nothing"])
        error = change.std() / len(read) ** 0.5
        print(f"| {part} | {100 * each.mean():.1f} | {change.mean():+.1f} ± {error:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
