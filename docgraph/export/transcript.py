"""The record that `docgraph read` gives for one document."""

from typing import Self

from pydantic import BaseModel, Field

from docgraph.document import Document


class PageText(BaseModel):
    number: int
    origin: str
    text: str
    doubt: str | None = Field(default=None, exclude_if=lambda doubt: doubt is None)


class Transcript(BaseModel):
    file: str
    pages: list[PageText]

    @classmethod
    def of(cls, file: str, document: Document) -> Self:
        pages = []
        for number, page in enumerate(document.pages, 1):
            text = "\n".join(" ".join(segment.text for segment in line) for line in page.lines)
            pages.append(PageText(number=number, origin=page.origin, text=text, doubt=page.doubt))
        return cls(file=file, pages=pages)
