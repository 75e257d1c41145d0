"""The cuts and classes that a person has settled, as the report downloads them."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, Field, ValidationError

from docgraph.errors import ConfigError, DocumentError
from docgraph.formats.plain_text import read_text
from docgraph.inference.model import Reading

_EXAMPLE = '{"file": "a.pdf", "documents": [{"page_range": [1, 2], "label": "invoice"}]}'


class GivenDocument(BaseModel):
    page_range: tuple[int, int]
    label: str | None = None


class _Line(BaseModel):
    file: str
    # With it, the line is for that content under any name, and for no other.
    sha256: str | None = None
    documents: list[GivenDocument] = Field(min_length=1)


@dataclass(frozen=True)
class GivenCuts:
    """Each file's documents in order, by its digest or by the end of its path."""

    files: dict[str | PurePosixPath, list[GivenDocument]] = field(default_factory=dict)

    def of(self, reading: Reading) -> list[GivenDocument]:
        steps, document = PurePosixPath(reading.source.name).parts, reading.document
        keys = document.digest, *(PurePosixPath(*steps[start:]) for start in range(len(steps)))
        given = next((self.files[key] for key in keys if key in self.files), [])
        if given and (last := given[-1].page_range[1]) != len(document.pages):
            raise DocumentError(
                f"Its --cuts end at page {last}, but the file has {len(document.pages)}; "
                "mend its line, or remove it."
            )
        return given


def read_cuts(path: Path, classes: list[str]) -> GivenCuts:
    try:
        lines = read_text(path).split("\n")
    except (OSError, DocumentError) as error:
        raise ConfigError(f"Cannot read the cuts in {path}: {error}") from None
    cuts = GivenCuts()
    for number, text in enumerate(lines, 1):
        if not text.strip():
            continue
        try:
            line = _Line.model_validate_json(text)
            given = _checked(line, classes)
            if cuts.files.setdefault(line.sha256 or PurePosixPath(line.file), given) != given:
                raise ValueError("An earlier line cuts the same file otherwise; remove one.")
        except ValidationError:
            raise ConfigError(f"{path}, line {number}: Write it like {_EXAMPLE}.") from None
        except ValueError as error:
            raise ConfigError(f"{path}, line {number}: {error}") from None
    return cuts


def _checked(line: _Line, classes: list[str]) -> list[GivenDocument]:
    documents, due = sorted(line.documents, key=lambda document: document.page_range), 1
    for document in documents:
        first, last = document.page_range
        if not due == first <= last:
            raise ValueError(
                f"[{first}, {last}] should be a range from page {due}. Give each page to exactly "
                "one document."
            )
        if document.label not in (None, *classes):
            raise ValueError(f"{document.label!r} is no class; choose from {', '.join(classes)}.")
        due = last + 1
    return documents
