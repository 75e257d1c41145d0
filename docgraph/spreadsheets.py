"""What a spreadsheet makes of a cell's text. The report's script is handed these patterns too."""

import re

SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|#{3,})")
FORMULA_START = r"\s*[=+\-@]"

_NEEDED, _PRESENT = re.compile(f"^(?={FORMULA_START})"), re.compile(f"^'(?={FORMULA_START})")


def guarded(text: str) -> str:
    """With an apostrophe before what would run as a formula."""
    return _NEEDED.sub("'", text)


def unguarded(cell: str) -> str:
    return _PRESENT.sub("", cell)
