"""What rows add to a prediction, and how that grows with their number."""

import math
from dataclasses import replace

import docgraph
from docgraph.inference.model import Reading
from docgraph.inference.model_folder import load_model
from docgraph.reading.files import find_documents
from timed.materials import Materials
from timed.table import compare, seconds, seconds_each


def rows(materials: Materials) -> None:
    sources = list(find_documents([materials.invoice_folder() / "test"]))[: materials.size(30, 2)]
    with docgraph.load(materials.rows_folder()) as predictor:
        model, outcomes = predictor.model, list(predictor.examine(sources))
    readings = [Reading(each.source, each.document) for each in outcomes]
    ours = seconds_each(model.predict, readings)
    fields_alone = seconds_each(load_model(materials.extractor_folder()).predict, readings)
    compare("An invoice's words to a record with rows", ours, "With fields alone", fields_alone)

    counts = [sum(map(len, each.record.rows.values())) for each in outcomes]
    longest, few = readings[counts.index(max(counts))], materials.size(500, 5)
    copies = math.ceil(few / max(*counts, 1))

    def time_for(copies: int) -> float:
        document = replace(longest.document, pages=longest.document.pages * copies)
        return seconds(model.predict, replace(longest, document=document))

    size = copies * max(counts)
    compare(f"{10 * size} rows", time_for(10 * copies), f"{size} rows", time_for(copies))
