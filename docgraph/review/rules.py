"""What the report's script must do as Python does. It is handed these, and keeps no copy."""

from docgraph.fields.values.dates import FIRST_TWO_DIGIT_YEAR, YEARS
from docgraph.spreadsheets import FORMULA_START, SPREADSHEET_ERROR

RULES = {
    "formula_start": FORMULA_START,
    "spreadsheet_error": SPREADSHEET_ERROR.pattern,
    "years": [YEARS.start, YEARS.stop],
    "first_two_digit_year": FIRST_TWO_DIGIT_YEAR,
}
