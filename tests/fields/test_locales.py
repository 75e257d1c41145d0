import datetime
import runpy
from pathlib import Path

import pytest
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_currency

from docgraph.fields.schema import Field
from docgraph.fields.values.locales import months_named, table

LOCALES = """ar_EG bg ca cs da de de_CH el en en_IN es et fi fr ga he hi hr hu id is it ja ko lt lv
    ms nb nl pl pt ro ru sk sl sr sv sw ta th tr uk vi zh"""


def test_the_table_is_what_babel_gives():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "make_locale_table.py"))
    locales = [Locale.parse(name) for name in script["localedata"].locale_identifiers()]
    for name, expected in script["currency_tables"](locales).items():
        assert table(name) == expected
    assert table("months") == script["months"](locales)


@pytest.mark.parametrize("locale", LOCALES.split())
def test_dates_and_amounts_as_each_locale_prints_them(read, locale):
    language = Locale.parse(locale).language
    for month in range(1, 13):
        date = datetime.date(2024, month, 14)
        name = Locale.parse(locale).months["format"]["wide"][month]
        if len(months_named(name, None)) > 1:
            assert months_named(name, language) == [month]
        else:
            assert read("date", f"‹{format_date(date, 'long', locale)}›").value == str(date)
    for code in ("EUR", "USD"):
        text = format_currency(1234567.5, code, locale=locale)
        assert Field(name="x", type="amount").read(text) == "1234567.50"
