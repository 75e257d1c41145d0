"""Cross-validate the default classifier without each of its parts, on its training documents.

    python benchmarks/classifier_parts.py ROOT [PART...] [--config FILE]

A validation split is too small to show what a part gains, and a whole fit for each fold is slow.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from sklearn.model_selection import StratifiedKFold
from torch import Tensor
from torch.nn.functional import cross_entropy

from docgraph.configs import Call
from docgraph.features.edges import with_loops
from docgraph.features.regions import Vocabularies
from docgraph.graphs.region_graph import RegionGraph, RegionGraphBuilder
from docgraph.graphs.topology import Topology
from docgraph.inference.model import Reading
from docgraph.nn.linear_readout import class_weights
from docgraph.nn.sorter import Sorter, SorterSettings
from docgraph.training.classification_module import ClassificationModule
from docgraph.training.optimiser import Schedule, make_optimiser
from docgraph.training.settings import Settings

FOLDS, EPOCHS, BATCH = 5, 12, 32
WITHOUT = {
    "Nothing": {},
    "Edges": {},
    "The start from the readout": {},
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


def without_edges(graph: RegionGraph) -> RegionGraph:
    count = len(graph.layout)
    loops = with_loops(np.zeros((0, 2), np.int64), count)
    return replace(graph, topology=Topology.from_edges(loops, count))


def train(network: Sorter, graphs: Sequence[RegionGraph], labels: Tensor, taught: bool) -> None:
    network.initialise([RegionGraph.batch(graphs)], labels.tolist())
    if not taught:
        network.regions.take_in(-network.linear.weights, -network.linear.bias)
    batches = [some for _ in range(EPOCHS) for some in torch.randperm(len(graphs)).split(BATCH)]
    optimiser, rates = make_optimiser(network, Schedule(), len(batches), fused=True)
    for some in batches:
        scores = network(RegionGraph.batch([graphs[place] for place in some])).choice
        optimiser.zero_grad()
        cross_entropy(scores, labels[some], class_weights(labels), label_smoothing=0.1).backward()
        optimiser.step()
        rates.step()
    network.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root")
    parser.add_argument("parts", nargs="*", help="by default all")
    parser.add_argument("--config", default="classify.yaml", help="for its reader")
    arguments = parser.parse_args()
    flags = ["--task=classification", "-c", arguments.config, "--data.root", arguments.root]
    data = Settings(Call("fit", flags)).datamodule
    data.builder = default = ClassificationModule().builder
    read = data.read("train") + data.read("val")
    readings = [each.result.get() for each in read]
    classes = sorted({each.example.label for each in read})
    labels = torch.tensor([classes.index(each.example.label) for each in read])
    right = defaultdict(lambda: torch.zeros(len(read)))
    for seen, held in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(labels, labels):
        learned = default.learn([readings[place].document for place in seen])
        usual = [graph_of(reading, default, learned) for reading in readings]
        for name in ["Nothing", *arguments.parts] if arguments.parts else WITHOUT:
            torch.manual_seed(0)
            builder, graphs = replace(default, **WITHOUT[name]), usual
            if WITHOUT[name]:
                graphs = [graph_of(reading, builder, learned) for reading in readings]
            elif name == "Edges":
                graphs = list(map(without_edges, usual))
            terms = len(learned.tfidf) if builder.tfidf else 0
            network = Sorter(SorterSettings(exemplars=0), builder, terms, len(classes))
            taught = name != "The start from the readout"
            train(network, [graphs[place] for place in seen], labels[seen], taught)
            unseen = RegionGraph.batch([graphs[place] for place in held])
            scores = {name: network(unseen).choice}
            if name == "Nothing":
                scores["Graph network"] = network(unseen).support
            if not WITHOUT[name]:
                network.linear = None
                alone = "Linear readout" if name == "Nothing" else f"{name}, and the readout"
                scores[alone] = network(unseen).choice
            for part, each in scores.items():
                right[part][held] = (each.argmax(1) == labels[held]).float()
    print("| Without | Accuracy | Change, and its standard error |\n|---|--:|--:|")
    for part, each in right.items():
        change = 100 * (each - right["Nothing"])
        error = change.std() / len(read) ** 0.5
        print(f"| {part} | {100 * each.mean():.1f} | {change.mean():+.1f} ± {error:.1f} |")


if __name__ == "__main__":
    main()
