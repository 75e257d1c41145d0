"""What a prediction gives for one document."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

from docgraph.document import Box


def _optional() -> Any:
    """A key that is left out of the JSON when it has nothing to say."""
    return Field(default=None, exclude_if=lambda value: value is None)


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Place(_Frozen):
    page: int
    boxes: list[Box]


class Value(_Frozen):
    """One value of a field. `value` is None where `text` can't be read as the field's type."""

    text: str
    value: str | None
    currency: str | None = _optional()
    currency_code: str | None = _optional()
    confidence: float
    review: bool
    page: int
    boxes: list[Box]
    # The rest of a value that runs over a page break.
    continued: list[Place] | None = _optional()


class Row(_Frozen):
    """One row of a group. `confidence` is the chance that all its cells are right, empty or not."""

    cells: dict[str, Value | None]
    confidence: float
    review: bool


ReasonCode = Literal[
    "doubtful",
    "missing",
    "rival",
    "ambiguous",
    "invalid",
    "inconsistent",
    "unfamiliar",
    "cut",
    "illegible",
    "error",
]


class Reason(_Frozen):
    """Why a person should look at a document. A program goes by `code`."""

    code: ReasonCode
    # A field, or a group of rows.
    field: str | None = _optional()
    # Within that group, from 1.
    row: int | None = _optional()
    page: int | None = _optional()
    message: str


class _Record(_Frozen):
    file: str
    # Of a document that was found in a file: its first and last page, and where it was written.
    page_range: tuple[int, int] | None = _optional()
    part: str | None = _optional()


class _Prediction(_Record):
    pages: int
    # Of the least sure choice to cut, or not to, at its ends or between its pages.
    cut_confidence: float | None = _optional()


class Extraction(_Prediction):
    fields: dict[str, list[Value]]
    # By group, in page order. A model that has no groups leaves it out.
    rows: dict[str, list[Row]] = Field(default={}, exclude_if=lambda groups: not groups)
    # For each field with no value, and group with no row, the chance that there really is none.
    absent: dict[str, float] = {}
    review: bool = True
    reasons: list[Reason] = []


class Classification(_Prediction):
    label: str
    confidence: float
    review: bool
    reasons: list[Reason] = []
    scores: dict[str, float]


class ClassifiedExtraction(Extraction, Classification):
    """A pipeline's record for a class that has an extractor. `confidence` is that of the class."""


class Failure(_Record):
    error: str
    review: Literal[True] = True

    @computed_field  # type: ignore[prop-decorator]
    @property
    def reasons(self) -> list[Reason]:
        return [Reason(code="error", message=self.error)]


Record = ClassifiedExtraction | Extraction | Classification | Failure
