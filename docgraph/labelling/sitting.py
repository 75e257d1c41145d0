"""One `docgraph label`: all that the page can ask of it, with no word of HTTP."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from docgraph.datasets.classification import LABEL_COLUMNS
from docgraph.datasets.matching import fold
from docgraph.datasets.tables.cells import tidy
from docgraph.errors import DataError, DocumentError, ModelError
from docgraph.features.lines import LineFeatures
from docgraph.fields.schema import Field
from docgraph.fields.tokens import Tokens
from docgraph.inference.classifier import Classifier
from docgraph.inference.extractor import Extractor
from docgraph.inference.model import Model
from docgraph.labelling.folder import Folder
from docgraph.labelling.label_run import LabelRun
from docgraph.labelling.learner import Learner
from docgraph.labelling.library import Adviser, Library
from docgraph.labelling.names import add_names, class_column, tidy_names
from docgraph.labelling.scout import Scout
from docgraph.labelling.shown import Shown, shown_class, shown_extraction
from docgraph.labelling.tables.contents import NO_LABEL, UNKNOWN, Label, is_row
from docgraph.labelling.tables.ledger import Ledger, Overtaken
from docgraph.labelling.task import Task
from docgraph.labelling.values import remark_on, settled, spans_of
from docgraph.reading.options import ReadOptions
from docgraph.records import Place
from docgraph.review.report_pages import describe_pages

_LAST_DOCUMENTS = 10


class Entry(BaseModel):
    text: str
    # Whether a person has just typed it, or taken it from this place.
    fresh: bool = False
    place: Place | None = None


class Change(BaseModel):
    rows: list[list[Entry]]
    whole: bool
    # The label that the page last heard of.
    known: Label


class Sitting:
    def __init__(
        self,
        folder: Folder,
        ledger: Ledger,
        run: LabelRun,
        options: ReadOptions,
        load: Callable[[Path], Model],
        model: Model | None,
        kind: str | None,
    ) -> None:
        self.folder, self.ledger = folder, ledger
        self.library = Library(folder, options, Adviser(model))
        self.learner = Learner(run, folder.path, self.library, load)
        self.names = [source.name for source in folder.documents]
        self.scout = Scout(self.library, self.names, self._is_done)
        self._task = Task(ledger.contents, model, self.names, model.task if model else kind)
        self._named_classes: list[str] = []
        # By document, in the order of checking: how many suggestions were right, and of how many.
        self._tallies: dict[int, tuple[int, int]] = {}
        self._begin(model)

    def _begin(self, model: Model | None) -> None:
        contents = self.ledger.contents
        if self.task.kind == "classification" and not class_column(contents):
            if contents.tables:
                raise DataError(f"{contents.tables[0].place} has no `label` column for classes.")
            self.name_classes(model.classes if isinstance(model, Classifier) else [], not model)
        elif isinstance(model, Extractor) and not contents.tables:
            for field in model.schema.fields:
                self.ledger.add_field(field.name)
            for group in model.schema.groups:
                self.ledger.add_group(group.name, [cell.name for cell in group.cells])
        lesson = self.learner.run.last_lesson()
        if lesson and self.task.parts and lesson.sorts == self.task.lesson.sorts:
            try:
                self.learner.take_up(lesson)
            except ModelError as error:
                self.learner.problem = f"A new model will be fitted. {error}"

    @contextmanager
    def working(self) -> Iterator[None]:
        """Reads ahead and learns for the length of the block."""
        stop = threading.Event()
        threads = [
            threading.Thread(
                target=self.scout.run, args=(lambda: bool(self.learner.learning), stop)
            ),
            threading.Thread(
                target=self.learner.work,
                args=(lambda: (self.task.lesson, len(self.task.checked)), stop),
            ),
        ]
        try:
            for thread in threads:
                thread.start()
            yield
        finally:
            stop.set()
            self.library.close()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()

    @property
    def task(self) -> Task:
        task, contents, model = self._task, self.ledger.contents, self.library.adviser.model
        if task.contents is not contents or task.model is not model:
            task = self._task = replace(task, contents=contents, model=model)
        return task

    def _is_done(self, name: str) -> bool:
        return name in self.task.checked or bool(self.task.fault_of(name))

    def state(self, open_: int | None = None) -> Shown:
        """All that may change under the page. `documents` has those of which anything is known."""
        problem = self.learner.problem
        try:
            self.ledger.refresh()
        except (DataError, OSError) as error:
            problem = f"Nothing can be saved until the table is mended: {error}"
        task, notes, adviser = self.task, dict(self.library.notes), self.library.adviser
        documents = {}
        for number, name in enumerate(self.names):
            note, begun = notes.get(number), name in task.contents.labels
            fault = task.fault_of(name)
            if note or begun or fault:
                documents[number] = {
                    "checked": name in task.checked,
                    "begun": begun and not task.class_column,
                    "label": task.class_of.get(name) or (note and note.label),
                    "confidence": note and note.doubt is not None and round(1 - note.doubt, 2),
                    "error": fault or (note and note.error),
                }
        last = list(self._tallies.values())[-_LAST_DOCUMENTS:]
        return task.about() | {
            "classes": task.classes(self._named_classes),
            "documents": documents,
            "saved": None if open_ is None else task.labels(self.names[open_]),
            "table": ", ".join(path.name for path in task.contents.files.paths),
            "round": adviser.round,
            "suggests": bool(adviser.model),
            "learned": len(adviser.learned),
            "learning": self.learner.learning,
            "tally": [len(last), *map(sum, zip((0, 0), *last, strict=True))],
            "problem": problem,
        }

    def document(self, number: int) -> Shown:
        if fault := self.task.fault_of(self.names[number]):
            return {"error": fault}
        adviser = self.library.adviser
        try:
            document, found = self.library.examine(number, adviser)
        except DocumentError as error:
            return {"error": str(error)}
        task = self.task
        labels = task.labels(self.names[number])
        if task.class_column:
            record = shown_class(task.class_column, found)
        else:
            record = shown_extraction(task.schema, labels, found, Tokens(document))
        pages = describe_pages(
            document, adviser.model.features if adviser.model else LineFeatures()
        )
        for index, page in enumerate(pages):
            plain = document.pages[index].origin == "plain text"
            page |= {"note": "plain text"} if plain else {"picture": f"pictures/{number}/{index}"}
        shapes = [round(page.height / page.width, 4) for page in document.pages]
        record |= {"pages": len(pages), "shapes": shapes}
        return {"record": record, "pages": pages, "saved": labels, "round": adviser.round}

    def save(
        self, number: int, changes: Mapping[str, Change], tally: tuple[int, int] | None
    ) -> Shown:
        """All of the changes or none. `settled` has each fresh text as it was understood."""
        task, name = self.task, self.names[number]
        labels, readings = {}, dict[str, Any]()
        for part, change in changes.items():
            columns = task.parts.get(part, ())
            if not columns or any(len(row) != len(columns) for row in change.rows):
                raise Overtaken(f"The table no longer has {part} as this page does.")
            readings[part] = [
                [self._settled(number, *pair) for pair in zip(columns, row, strict=True)]
                for row in change.rows
            ]
            rows = [tuple(text for text, _ in row) for row in readings[part]]
            known = list(
                filter(is_row, rows if part in task.contents.groups else dict.fromkeys(rows))
            )
            labels[part] = Label(tuple(known), change.whole and all(map(is_row, rows)))
        heard = {part: change.known for part, change in changes.items()}
        if column := task.class_column:
            # The page hears of an empty cell as of no label, which is what it means for a class.
            if heard == task.labels(name):
                heard = {column: task.contents.label(name, column)}
            if name not in task.contents.labels and labels.get(column, NO_LABEL).whole:
                # Its other columns are remarks, which need no `?`.
                labels = dict.fromkeys(task.contents.fields, Label(whole=True)) | labels
        self.ledger.relabel({name: labels}, {name: heard})
        if tally and tally[1]:
            self._tallies[number] = tally
        saved = self.task.labels(name)
        return {"saved": {part: saved.get(part, NO_LABEL) for part in changes}, "settled": readings}

    def _settled(self, number: int, field: Field, entry: Entry) -> tuple[str, str | None]:
        if not (entry.fresh and tidy(entry.text)) or self.task.class_column:
            return tidy(entry.text), None
        tokens = self.library.tokens(number)
        text = settled(field, entry.text, tokens, entry.place)
        is_found = text == UNKNOWN or bool(entry.place) or bool(spans_of(field, text, tokens))
        return text, remark_on(field, text, is_found)

    def name_values(self, fields: Sequence[str], group: str, cells: Sequence[str]) -> None:
        if self.task.class_column:
            raise Overtaken("This table holds classes.")
        add_names(self.ledger, fields, group, cells)

    def name_classes(self, names: Sequence[str], from_folders: bool) -> None:
        """A table decides alone, so the classes that folders gave are written into a new one."""
        names, column = tidy_names(names), LABEL_COLUMNS[0]
        if not self.task.class_column:
            if self.ledger.contents.tables:
                raise Overtaken("This table holds fields.")
            folders = self.folder.class_folders()
            if not from_folders and set(map(fold, names)).isdisjoint(map(fold, folders.values())):
                folders = {}
            self.ledger.add_field(column, {name: tidy(top) for name, top in folders.items()})
        self._named_classes += names
