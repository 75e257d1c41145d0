"""What the server makes of a value, of a name, and of the documents that are left."""

import numpy as np
import pytest

from docgraph.document import Box, Document, Page
from docgraph.errors import DataError
from docgraph.fields.schema import Field
from docgraph.fields.tokens import Tokens
from docgraph.formats.segments import segment_from_text
from docgraph.labelling.lesson import Lesson
from docgraph.labelling.names import add_names
from docgraph.labelling.order import layout_vector, most_teaching
from docgraph.labelling.values import remark_on, settled, spans_of
from docgraph.records import Place
from tests.labelling.test_ledger import opened

LINE = Box(0.1, 0.1, 0.9, 0.12)
DATE, AMOUNT = (Field(name="", type=kind, habit_from="none") for kind in ("date", "amount"))


def tokens_of(text):
    return Tokens(Document("", (Page(600, 800, ((segment_from_text(text, LINE),),)),)))


@pytest.mark.parametrize(
    ("field", "habit", "typed", "saved"),
    [
        (DATE, {}, "4 March 2018", "2018-03-04"),
        (DATE, {}, "03/04/2018", "03/04/2018"),
        (DATE, {"date_order": "MDY", "habit_from": "all"}, "03/04/2018", "2018-03-04"),
        (AMOUNT, {"decimal_mark": ",", "habit_from": "all"}, "1.250", "1250"),
        (AMOUNT, {"habit_from": "all"}, "1.250", "1.2500"),
        (AMOUNT, {}, " RM  9.00", "RM 9.00"),
        (Field(name=""), {}, "1.250", "1.250"),
    ],
)
def test_a_typed_value_is_saved_so_that_it_has_one_meaning(field, habit, typed, saved):
    assert settled(field.model_copy(update=habit), typed, tokens_of("x")) == saved


def test_words_from_the_page_are_read_with_the_rest_of_it():
    place = Place(page=1, boxes=[LINE])
    assert settled(DATE, "03/04/2018", tokens_of("03/04/2018 to 03/28/2018"), place) == "2018-03-04"
    assert settled(DATE, "03/04/2018", tokens_of("03/04/2018"), place) == "03/04/2018"


def test_a_date_is_found_before_its_field_has_a_type():
    assert spans_of(Field(name="due"), "2018-03-04", tokens_of("Due 4 March 2018"))


def test_a_slip_gets_a_remark():
    assert "letter" in remark_on(AMOUNT, settled(AMOUNT, "12o00", tokens_of("x")), True)
    assert "like a date" in remark_on(DATE, "31/02/2018", True)


@pytest.mark.parametrize(
    "names",
    [
        (["total", "File Name"], "", []),
        (["total", "label"], "", []),
        (["total"], "../lines", ["sum"]),
        (["total"], "notes", ["sum"]),
        (["total"], "lines", ["Total"]),
        (["total"], "lines", []),
    ],
)
def test_names_that_fit_would_misread_are_refused_together(names, tmp_path):
    with pytest.raises(DataError):
        add_names(opened(tmp_path), *names)
    assert not list(tmp_path.iterdir())


def test_a_class_waits_for_its_second_document():
    classes = {"a": "memo", "b": "Memo", "c": "form", "d": "letter"}
    assert not Lesson.of_classes(classes).lines
    assert Lesson.of_classes(classes | {"e": "form"}).lines.keys() == {"a", "b", "c", "e"}


def test_doubt_and_new_layouts_come_first():
    chance = np.random.default_rng(0)
    common, rare, odd = (layout_vector(chance.integers(2**16, size=150)) for _ in range(3))
    pool = [layout_vector(np.zeros(0, int)), odd, rare, rare, common, common, common, common]
    alike = [1] * len(pool)
    assert most_teaching(pool, alike, [], []) == 4
    assert most_teaching(pool, alike, [], [common]) == 2
    assert most_teaching(pool, alike, [], [common, rare]) == 1
    assert most_teaching(pool, [1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.6, 0.1], [common, rare], []) == 6
