"""Splitting files, sorting their documents and extracting by class, in one command."""

import csv
import json
import re
import stat
import zlib
from pathlib import Path

import openpyxl
import pypdfium2
import pytest
from PIL import Image, ImageChops, ImageStat

from docgraph import load
from docgraph.errors import DocgraphError
from docgraph.inference.opening import open_model
from docgraph.inference.pipeline import Pipeline
from docgraph.inference.pipeline_file import read_pipeline_file
from tests.drawing import write_pdf
from tests.reading.making import mail, raw_pdf, shown, zipped


@pytest.fixture
def predict(docgraph, mail_room, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = mail_room / "pipeline.yaml"
    return lambda *more, **options: docgraph("predict", model, *more, "--workers=1", **options)


def pages_of(record):
    return [value.pop("page") for values in record["fields"].values() for value in values]


def test_a_records_pages_map_back_to_the_files(predict, docgraph, mail_room):
    form, contract, letter = records = predict(mail_room / "packet.pdf", "--parts=parts").records
    assert [record["page_range"] for record in records] == [[1, 1], [2, 2], [3, 3]]
    assert (form["label"], "fields" in form, letter["label"]) == ("form", False, "letter")
    [alone] = docgraph("predict", mail_room / "contracts", contract["part"], "--workers=1").records
    assert (set(pages_of(contract)), set(pages_of(alone))) == ({2}, {1})
    assert contract["fields"] == alone["fields"]
    # So few training pages vouch for no cut.
    assert contract["review"] and "cut" in [reason["code"] for reason in contract["reasons"]]


def test_a_file_of_one_document_is_not_cut(mail_room, contracts):
    longest = max(contracts.rglob("*.pdf"), key=lambda path: len(pypdfium2.PdfDocument(path)))
    with load(mail_room / "sorter", split=True, workers=1) as model:
        [record] = model.predict(longest.read_bytes())
    assert record.page_range == (1, record.pages) and record.pages > 1


def test_a_stopped_run_goes_on_within_an_e_mail(predict, mail_room, monkeypatch):
    packet, seen = (mail_room / "packet.pdf").read_bytes(), []
    members = {"a.pdf": packet, "b.pdf": b"junk", "c.txt": "Dear Sir", "d.txt": "Dear Madam"}
    Path("mail.eml").write_bytes(bytes(mail(("scans.zip", zipped(members)))))

    def noting(pipeline, reading, *rest, records=Pipeline.records):
        seen.append(reading.source.path.name)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return records(pipeline, reading, *rest)

    monkeypatch.setattr(Pipeline, "records", noting)
    predict(*(line := (".", "--parts=parts", "--out=out.csv")), status=130)
    next(Path("parts").glob("c-*.txt")).unlink()
    predict(*line, status=1)
    assert seen == ["a.pdf", "c.txt", "d.txt", "c.txt", "d.txt"]
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["file"].rpartition("/")[2], row["page_range"]) for row in rows] == [
        *(("a.pdf", f"[{page}, {page}]") for page in (1, 2, 3)),
        *(("b.pdf", ""), ("c.txt", "[1, 1]"), ("d.txt", "[1, 1]")),
    ]
    assert (rows[0]["label"], rows[0]["party_a"], rows[1]["party_a.page"]) == ("form", "", "2")
    assert sorted(row["part"] for row in rows if row["part"]) == sorted(
        map(str, Path("parts").iterdir())
    )


def test_given_cuts_hold_and_each_kind_of_file_gives_parts(predict):
    write_pdf(Path("a.pdf"), ["One"], ["Two"], ["Three"], password="sesame")
    first, *rest = (Image.new("L", (300, 300 + 10 * number), 255) for number in range(3))
    first.save("a.tif", save_all=True, append_images=rest)
    Path("a.txt").write_text("One\fTwo\fThree")
    documents = [{"page_range": [2, 3], "label": "memo"}, {"page_range": [1, 1]}]
    names = ["a.pdf", "a.tif", "a.txt"]
    lines = [json.dumps({"file": name, "documents": documents}) for name in names]
    Path("cuts.jsonl").write_text("\n".join(lines))
    options = "--cuts=cuts.jsonl", "--parts=parts", "--password=sesame", "--out=out.xlsx"
    predict(Path.cwd(), *options)
    header, *rows = openpyxl.load_workbook("out.xlsx").active.values
    pdf, tif, txt = seconds = [dict(zip(header, row, strict=True)) for row in rows[1::2]]
    assert {(row["page_range"], row["label"], row["confidence"]) for row in seconds} == {
        ("[2, 3]", "memo", 1)
    }
    texts = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf["part"])]
    assert (texts, stat.S_IMODE(Path(pdf["part"]).stat().st_mode)) == (["Two", "Three"], 0o600)
    heights = [page.get_height() * 300 / 72 for page in pypdfium2.PdfDocument(tif["part"])]
    assert heights == pytest.approx([310, 320])
    assert Path(txt["part"]).read_text() == "Two\fThree"

    Path("a.txt").write_text("One\fTwo\fThree\fFour")
    assert "file has 4" in predict("a.txt", options[0], status=1).records[0]["error"]
    Path("cuts.jsonl").write_text(f"\n{lines[0].replace('[2, 3]', '[3, 3]')}")
    assert "line 2: [3, 3] should be a range from page 2" in predict(".", options[0], status=2).err


@pytest.mark.parametrize("borrows", [False, True])
def test_a_part_has_its_own_pictures_and_not_those_of_other_pages(predict, borrows):
    shared = (
        "/MediaBox[0 0 400 300]/Resources<</Font<</F1 5 0 R>>/XObject<</A 6 0 R/B 7 0 R/C 8 0 R>>>>"
    )
    form = "/Subtype/Form/BBox[0 0 400 300]"
    forms = [
        (form, "/C Do" if borrows else "0 0 9 9 re f"),
        (form, "%Secret"),
        (form, "0 0 9 9 re f"),
    ]
    second = f"<</Type/Page/Parent 2 0 R/Contents 10 0 R{shared}>>", ("", shown("Two") + "/B Do")
    pages = f"/Kids[3 0 R 9 0 R]/Count 2{shared}"
    raw_pdf(Path("a.pdf"), shown("One") + "/A Do", pages=pages, objects=[*forms, *second])
    documents = [{"page_range": [page, page]} for page in (1, 2)]
    Path("cuts.jsonl").write_text(json.dumps({"file": "a.pdf", "documents": documents}))
    part = Path(predict("a.pdf", "--cuts=cuts.jsonl", "--parts=parts").records[0]["part"])
    own, original = (pypdfium2.PdfDocument(path)[0].render().to_pil() for path in (part, "a.pdf"))
    # A part whose form borrows from the shared list is made of pictures.
    apart = ImageChops.difference(own.resize(original.size), original)
    assert max(ImageStat.Stat(apart).mean) <= (0.1 if borrows else 0)
    assert part.read_bytes().count(b"/Subtype/Form") == (0 if borrows else 1)
    streams = re.findall(rb"FlateDecode[^>]*>>stream\r\n(.*?)endstream", part.read_bytes(), re.S)
    assert b"Secret" not in b"".join(map(zlib.decompress, streams))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("classify: lost", "line 1: {0}/lost is no model folder"),
        ("classify: contracts", "line 1: {0}/contracts is for extraction"),
        ("classify: sorter\nextract:\n  memo: lost", "line 3: {0}/lost is no model folder"),
        ("classify: sorter\nextract:\n  memo: sorter", "line 3: {0}/sorter is for classification"),
        ("classify: sorter\nextract:\n  memo: builtin:memos", "line 3: There is no model"),
        ("classify: sorter\nextract:\n  no: contracts", "no class 'no'. Choose from form, invoice"),
        ("classify: sorter\nextract:\n  memo: a\n  memo: b", "line 4: 'memo' is in line 3 too"),
        ("classify: sorter\nextract:\n  memo:", "line 3: Name one model folder"),
        ("classify: sorter\nextract: contracts", "line 2: Lines like `name: value`"),
        ("classify: sorter\nextract:\nmemo: contracts", "line 3: 'memo' is none of classify"),
        ("classify: sorter\nsplit: maybe", "line 2: `split` is true or false"),
        ("classify: sorter\nextract:\n  memo: builtin: invoices", "line 3: This is not YAML"),
        ("", "names no classifier"),
    ],
)
def test_a_wrong_pipeline_stops_before_any_reading(mail_room, text, message):
    (path := mail_room / "wrong.yaml").write_text(text)
    with pytest.raises(DocgraphError) as caught:
        open_model(path, split=False, cuts=None, trust_code=False, device=None)
    assert message.format(mail_room) in str(caught.value)


def test_a_wrong_call_names_its_remedy(docgraph, predict, mail_room):
    assert "holds the input" in predict("parts/a.pdf", "--parts=parts", status=2).err
    refused = docgraph("predict", mail_room / "contracts", ".", "--split", status=2)
    assert "takes a classifier" in refused.err


def test_a_pipeline_as_windows_saves_it(tmp_path):
    text = "# Büro\r\nclassify: runs\\mail\r\nsplit: No\r\nextract:\r\n\t2024: builtin:invoices\r\n"
    (tmp_path / "p.yml").write_text(text, "utf-16")
    file = read_pipeline_file(tmp_path / "p.yml")
    assert (file.classify.model, file.split) == (tmp_path / "runs/mail", False)
    assert file.extract["2024"].model == "builtin:invoices"
