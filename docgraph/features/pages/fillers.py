"""Pages that say nothing of their own: blank backs, and the sheets put between documents."""

import regex

from docgraph.document import Page, Word

# Dust and punched holes are read as a few letters.
_MOST_STRAY_LETTERS = 3
_SURE = 0.6
_MOST_WORDS = 30
_LEFT_BLANK = regex.compile(
    r"\b(?:(?:intentionally|deliberately) (?:been )?(?:left )?blank|left blank|blank page"
    r"|leerseite|absichtlich leer|page blanche|laissée (?:blanche|vide)|en blanco|em branco"
    r"|pagina bianca)\b|空白页|此页留空"
)
# A page that is only partly blank belongs to its document like any other.
_PARTLY = regex.compile(r"\b(?:remainder|rest|balance|signatures?)\b")
_SEPARATOR = regex.compile(
    r"\b(?:(?:document|batch|job|scan|file|page) (?:separat(?:or|ion)|divider)"
    r"|(?:separat(?:or|ion)|divider|slip|patch) (?:sheet|page|code)|patch ?(?:t|ii|iii|[1-6])"
    r"|trenn(?:blatt|seite)|intercalaire|(?:feuille|page) de séparation|hoja separadora"
    r"|foglio separatore|scheidings(?:blad|vel))\b|分隔页|隔页纸"
    r"|^\W*(?:separator|divider|séparateur|separador|separatore|(?:new|next) document)\W*$",
    regex.MULTILINE,
)
_PRICE = regex.compile(r"\d[.,]\d\d(?![.,]?\d)")


def is_blank(page: Page) -> bool:
    text = _short_text(page) or ""
    if _LEFT_BLANK.search(" ".join(text.split())):
        return not _PARTLY.search(text) and len(text.split()) <= _MOST_WORDS / 2
    # Tesseract takes grey paper for a figure. It is its doubt that tells of marks.
    pictured = page.origin != "ocr" and any(each.kind == "figure" for each in page.regions)
    return is_wordless(page) and not (page.doubt or pictured)


def is_wordless(page: Page) -> bool:
    """It may be blank, a dirty back, a patch code or a photograph."""
    words = (word for segment in page.segments for word in segment.words)
    sure = (letter for word in words if _is_sure(word) for letter in word.text)
    return _short_text(page) is not None and sum(map(str.isalnum, sure)) <= _MOST_STRAY_LETTERS


def is_separator(page: Page) -> bool:
    text = _short_text(page) or ""
    # A short bill may be for a box of them.
    return bool(_SEPARATOR.search(text)) and not _PRICE.search(text)


def _is_sure(word: Word) -> bool:
    return word.confidence is None or word.confidence >= _SURE


def _short_text(page: Page) -> str | None:
    segments = page.segments
    if sum(len(segment.words) for segment in segments) > _MOST_WORDS:
        return None
    return "\n".join(segment.text for segment in segments).casefold()
