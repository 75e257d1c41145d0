"""The whole check. It loads and reads as `fit` does, and goes on where `fit` would stop."""

from collections import Counter
from collections.abc import Iterator

from docgraph.datasets.checks.classes import check_classes
from docgraph.datasets.checks.findings import Checkup
from docgraph.datasets.checks.values import check_values
from docgraph.datasets.data_set import SPLITS, DataSet, ExtractionSet, Read
from docgraph.document import Document
from docgraph.errors import ConfigError, DataError
from docgraph.storage.cache import cache_key

# Short texts, such as a cover sheet's, are alike without being copies.
_SHORTEST_COPY = 100


def check_data_set(data: DataSet) -> Checkup:
    checkup = Checkup()
    with checkup.collecting_warnings():
        if not _check_labels(data, checkup):
            return checkup
        read = {split: data.read(split) for split in SPLITS if getattr(data.splits, split)}
        _check_documents(data, read, checkup)
        if not read["train"]:
            return checkup
        try:
            if isinstance(data, ExtractionSet):
                check_values(data, read, checkup)
            else:
                check_classes(data.splits, read, checkup)
        except (DataError, ConfigError) as error:
            checkup.refuse(str(error))
    return checkup


def _check_labels(data: DataSet, checkup: Checkup) -> bool:
    """Match the labels to files. Return whether there is a data set to go on with."""
    missing: list[str] = []
    try:
        data.splits = data.find_examples(missing)
    except (DataError, ConfigError) as error:
        checkup.refuse(str(error))
        return False
    finally:
        checkup.list_cases(
            "Labels without a file",
            "Correct the names, add the files or remove the labels:",
            missing,
            stops_fit=True,
        )
    for note in data.splits.notes:
        checkup.warn(note)
    place = "a row in the table" if isinstance(data, ExtractionSet) else "a class"
    checkup.list_cases(
        "Files without a label",
        f"They are not trained on. To use them, give each {place}:",
        [str(path) for path in data.splits.unlabelled],
    )
    return True


def _check_documents(
    data: DataSet, read: dict[str, list[Read[Document]]], checkup: Checkup
) -> None:
    rows = [["Split", "Documents", "Unreadable", "Pages", "Read by OCR"]]
    for split, done in read.items():
        origins = Counter(page.origin for each in done for page in each.result.get().pages)
        failed = len(data.failures[split])
        rows.append(
            [split, *map(str, (len(done) + failed, failed, origins.total(), origins["ocr"]))]
        )
        if not done and split != "test":
            checkup.refuse(f"No {split} document can be read. Mend or replace the files listed.")
    checkup.add_table(rows)
    checkup.list_cases(
        "Unreadable files", "They are left out until you mend them:", data.left_out(*SPLITS)
    )
    checkup.list_cases(
        "Documents with blank pages",
        "No text was found there. If a page does have some, scan it again, or check "
        "data.reader.language:",
        list(_blank_pages(read)),
    )
    checkup.list_cases(
        "Different files with the same text in two splits",
        "That flatters the figures. Remove one of each pair:",
        list(_same_texts(read)),
    )


def _blank_pages(read: dict[str, list[Read[Document]]]) -> Iterator[str]:
    for done in read.values():
        for _, example, kept in done:
            pages = kept.get().pages
            blank = [str(number) for number, page in enumerate(pages, 1) if not page.lines]
            if len(blank) == len(pages):
                yield f"{example.source.name}: no text at all"
            elif blank:
                which = f"page{'s' * (len(blank) > 1)} {', '.join(blank)}"
                yield f"{example.source.name}: {which} of {len(pages)}"


def _same_texts(read: dict[str, list[Read[Document]]]) -> Iterator[str]:
    """Copies that were saved again. The loader has reported those that match byte for byte."""
    first: dict[str, tuple[str, str, str]] = {}
    for split, done in read.items():
        for _, example, kept in done:
            document, name = kept.get(), example.source.name
            text = "".join(word for part in document.segments for word in part.text.split())
            if len(text) < _SHORTEST_COPY:
                continue
            side, key, other = first.setdefault(cache_key(text), (split, document.key, name))
            if side != split and key != document.key:
                yield f"{name} ({split}) and {other} ({side})"
