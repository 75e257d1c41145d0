"""Kleister as published: documents/, and in.tsv.xz with expected.tsv in each split."""

import lzma
from dataclasses import replace
from pathlib import Path

from docgraph.datasets.examples import Example, Findings
from docgraph.datasets.splitting import Parts
from docgraph.datasets.tables.text import check_file, read_text
from docgraph.errors import DataError
from docgraph.reading.files import find_documents

# The labels of test-A are not public.
FOLDERS = {"train": "train", "test": "dev-0"}


def is_kleister(root: Path) -> bool:
    return (root / "train" / "in.tsv.xz").is_file()


def read_kleister(root: Path, words: Path | None, findings: Findings) -> Parts:
    documents = root / "documents"
    if not documents.is_dir():
        raise DataError(f"There is no {documents}. Put Kleister's PDFs there.")
    sources = {source.path.name: source for source in find_documents([documents], words)}
    parts: Parts = {}
    for split, folder in FOLDERS.items():
        if not (root / folder).is_dir():
            continue
        parts[split] = []
        for number, (name, line) in enumerate(_labelled_names(root / folder), 1):
            where = f"{root / folder / 'expected.tsv'} line {number}"
            if name in sources:
                origin = f"{folder}/expected.tsv line {number}"
                parts[split].append(Example(sources[name], _values(line, where), origin=origin))
            else:
                findings.missing.append(f"{where}: there is no document {documents / name}.")

    # A line leaves out the fields that its document lacks.
    absent = dict.fromkeys(sorted({name for e in parts["train"] for name in e.values}), ())
    return {
        split: [replace(example, values=absent | example.values) for example in examples]
        for split, examples in parts.items()
    }


def _labelled_names(folder: Path) -> list[tuple[str, str]]:
    check_file(folder / "in.tsv.xz")
    try:
        with lzma.open(folder / "in.tsv.xz", "rt", encoding="utf-8", newline="\n") as lines:
            names = [line.partition("\t")[0].strip() for line in lines if line.strip()]
    except (OSError, EOFError, lzma.LZMAError, UnicodeDecodeError) as error:
        raise DataError(
            f"{folder / 'in.tsv.xz'} cannot be read: {error}. Fetch it again."
        ) from None
    expected = read_text(folder / "expected.tsv").splitlines()
    if len(expected) < len(names) or any(expected[len(names) :]):
        raise DataError(
            f"{folder} has {len(names)} documents in in.tsv.xz and {len(expected)} lines in "
            "expected.tsv. Give each document one line."
        )
    return list(zip(names, expected, strict=False))


def _values(line: str, where: str) -> dict[str, tuple[str, ...]]:
    values: dict[str, tuple[str, ...]] = {}
    for pair in line.split():
        name, _, value = pair.partition("=")
        if not name or not value:
            raise DataError(f"{where} has {pair!r}. Write field=value, with _ for a space.")
        values[name] = (*values.get(name, ()), value.replace("_", " "))
    return values
