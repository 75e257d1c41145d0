"""What the report's script must do as Python does. It is handed these, and keeps no copy."""

import unicodedata

import regex

from docgraph.fields.values.amounts import SCALE_LETTERS, SCALE_WORDS
from docgraph.fields.values.currencies import currency_names
from docgraph.fields.values.dates import FIRST_TWO_DIGIT_YEAR, YEARS
from docgraph.fields.values.numerals import NUMBER_WORDS
from docgraph.spreadsheets import FORMULA_START, SPREADSHEET_ERROR


def _amount_words() -> str:
    """The words that may stand beside an amount's digits, or in their place."""
    names = [*currency_names(), *SCALE_WORDS, *SCALE_LETTERS, *NUMBER_WORDS, "and only cr dr"]
    words = regex.findall(r"[\p{L}\p{M}]+", unicodedata.normalize("NFKC", " ".join(names)))
    return " ".join(sorted(set(words)))


# A slip, which settling would hide: 2o18-03-04 holds 18-03-04. `fit` takes 12o00 for 12000.
LETTER_FOR_DIGIT = r"\d[a-su-z]\d|(?<!\p{L})(?:(?<=\d[.,/-]?)[oil]+|[oil]+(?=[.,/-]?\d))(?!\p{L})"

RULES = {
    "letter_for_digit": LETTER_FOR_DIGIT,
    "formula_start": FORMULA_START,
    "spreadsheet_error": SPREADSHEET_ERROR.pattern,
    "years": [YEARS.start, YEARS.stop],
    "first_two_digit_year": FIRST_TWO_DIGIT_YEAR,
    "amount_words": _amount_words(),
}
