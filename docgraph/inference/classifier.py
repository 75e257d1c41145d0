"""A model that sorts documents into classes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

from docgraph.components import describe, rebuild
from docgraph.graphs.builder import Reading
from docgraph.graphs.region_graph import RegionGraph, RegionGraphBuilder, Vocabularies
from docgraph.inference.calibration import Evidence, Promise, Regression, squash
from docgraph.inference.familiarity import Familiarity
from docgraph.inference.model import Model
from docgraph.inference.reasons import document_reasons, shortfall
from docgraph.nn.baselines import Baseline
from docgraph.nn.sorter import ClassNetwork, Sorter, SorterSettings
from docgraph.reading.reader import Reader
from docgraph.records import Classification, Reason

PRIOR = Regression(weights={"odds": 1})


class Opinion(NamedTuple):
    """One document's class scores: those that choose its label, and those behind its confidence."""

    scores: Tensor
    support: Tensor

    @property
    def best(self) -> int:
        return int(self.scores.argmax())

    @property
    def evidence(self) -> Evidence:
        """The log odds of the label against the other classes together."""
        others = self.support.index_fill(0, self.scores.argmax(), -torch.inf)
        return {"odds": squash(float(self.support[self.best] - others.logsumexp(0))), "constant": 1}


class Classifier(Model):
    task = "classification"
    builder_type = RegionGraphBuilder
    builder: RegionGraphBuilder
    network: ClassNetwork

    def __init__(
        self,
        reader: Reader,
        builder: RegionGraphBuilder,
        settings: SorterSettings | Baseline,
        classes: Sequence[str],
        vocabularies: Vocabularies,
    ) -> None:
        self.reader, self.builder = reader, builder
        self.classes, self.vocabularies = list(classes), vocabularies
        self.settings = settings
        if isinstance(settings, Baseline):
            self.network = settings.network(builder, vocabularies, len(classes))
        else:
            self.network = Sorter(settings, builder, len(vocabularies.tfidf or ()), len(classes))
        self.calibration, self.promise = PRIOR, Promise()
        self.familiarity = dict.fromkeys(self.classes, Familiarity())

    @property
    def promises(self) -> dict[str, Promise]:
        return {"labels": self.promise}

    def predict(self, reading: Reading) -> Classification:
        return self.record(reading, self.opinion(reading))

    def opinion(self, reading: Reading) -> Opinion:
        return self.opinion_of(self.builder.build(reading, self.vocabularies))

    @torch.no_grad()
    def opinion_of(self, graph: RegionGraph) -> Opinion:
        graph = graph.to(self.device)
        return self.opinions(graph, self.network(graph))[0]

    def opinions(self, graph: RegionGraph, scores: Tensor) -> list[Opinion]:
        return list(map(Opinion, scores.cpu(), self.network.support(graph, scores).cpu()))

    def record(self, reading: Reading, opinion: Opinion) -> Classification:
        scores, best = opinion.scores, opinion.best
        confidence = self.calibration.confidence(opinion.evidence)
        label = self.classes[best]
        reasons = document_reasons(reading.document, self.familiarity[label])
        if self.promise.needs_review(confidence):
            message = shortfall(f"The class {label}", confidence, self.promise)
            reasons.append(Reason(code="doubtful", message=message))
        # The other classes share the chance that is left, and none may pass the label.
        others = scores.index_fill(0, scores.argmax(), -torch.inf).softmax(0)
        confidence = max(confidence, round(float(others.max() / (1 + others.max())) + 1e-4, 4))
        chances = [round(chance * (1 - confidence), 4) for chance in others.tolist()]
        chances[best] = confidence
        return Classification(
            file=reading.source.name,
            pages=len(reading.document.pages),
            label=label,
            confidence=confidence,
            review=bool(reasons),
            reasons=reasons,
            scores=dict(sorted(zip(self.classes, chances, strict=True), key=lambda pair: -pair[1])),
        )

    def save(self, folder: Path) -> dict[str, Any]:
        self.vocabularies.save(folder)
        return {
            "classes": self.classes,
            "network": describe(self.settings),
            "calibration": self.calibration.model_dump(),
            "promise": self.promise.model_dump(),
            "familiarity": {name: each.model_dump() for name, each in self.familiarity.items()},
        }

    @classmethod
    def restore(
        cls, folder: Path, manifest: dict[str, Any], reader: Reader, builder: Any, trust_code: bool
    ) -> Self:
        kind: Any = Baseline if "class_path" in manifest["network"] else SorterSettings
        settings = rebuild(kind, manifest["network"], trust_code)
        vocabularies = manifest.get("vocabularies") or builder.load_vocabularies(folder)
        model = cls(reader, builder, settings, manifest["classes"], vocabularies)
        model.calibration = Regression(**manifest["calibration"])
        model.promise = Promise(**manifest["promise"])
        for name, each in manifest["familiarity"].items():
            model.familiarity[name] = Familiarity(**each)
        return model
