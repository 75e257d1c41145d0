import csv
import json
import re
import shutil
import subprocess
import sys

import pypdfium2
import pytest

from tests.reading.test_legibility import FOREIGN, printed


@pytest.fixture
def data(few_contracts, tmp_path):
    return shutil.copytree(few_contracts, tmp_path / "data")


@pytest.fixture
def check(docgraph):
    def run(root, *options, config="kie.yaml", status=0):
        out = docgraph(
            "check", "--config", config, "--data.root", root, *options, status=status
        ).out
        return re.sub(r"[ \n]+", " ", out)

    return run


def edit_labels(data, change):
    table = data / "train/labels.csv"
    rows = list(csv.DictReader(table.read_text().splitlines()))
    before = [dict(row) for row in rows]
    change(rows)
    with table.open("w") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return before


def test_clean_data_shows_its_fields_and_loads_no_encoder(check, few_contracts):
    encoder = "docgraph.encoders.timm_crops.TimmCrops"
    out = check(
        few_contracts, f"--model.image_encoder={encoder}", "--model.image_encoder.name=none"
    )
    assert "party_a text 4 of 4 (100%) 1 of 1 (100%) 1 of 1 (100%)" in out
    assert "contract_amount amount" in out
    assert "consortium_members text, repeats" in out
    assert "Errors: 0." in out


def test_a_miss_is_shown_with_its_row_and_the_nearest_text(check, data):
    def mistype(rows):
        third = len(rows[1]["party_a"]) // 3
        rows[1]["party_a"] = rows[1]["party_a"][:-third] + "z" * third
        rows[2]["party_b"] = rows[2]["party_b"][:3] + "x" + rows[2]["party_b"][3:]
        rows[3]["party_b"] = "\u202eNobody \u2066at all"

    before = edit_labels(data, mistype)
    out = check(data)
    assert "party_a text 3 of 4 (75%)" in out
    nearest = before[1]["party_a"].split()[0]
    assert re.search(rf"002.pdf \(labels.csv row 3\): '.*zzz'; the nearest text is '{nearest}", out)
    assert f"the page has {before[2]['party_b']!r}" in out
    assert out.isprintable()


def test_rows_and_their_cells_are_counted(check, data):
    labels = list(csv.DictReader((data / "train/labels.csv").read_text().splitlines()))
    with (data / "train/labels.deals.csv").open("w") as file:
        rows = [(each["file"], each["party_a"], "") for each in labels]
        rows[0] = (*rows[0][:2], "987654")
        csv.writer(file).writerows([("file", "buyer", "lot"), *rows])
    out = check(data, "--data.fields.deals.lot.type", "amount")
    assert "deals whole rows 3 of 4 (75%) no values" in out
    assert "deals.buyer text 4 of 4 (100%)" in out
    assert "deals.lot amount 0 of 1 (0%)" in out
    assert "(labels.csv row 2; labels.deals.csv row 2): '987654'" in out


def test_every_kind_of_file_trouble_is_listed_at_once(check, data):
    train = data / "train"
    (train / "contract-002.pdf").write_text("junk")
    (train / "contract-003.pdf").rename(train / "stray\x1b[2J.pdf")
    shutil.copy(train / "contract-001.pdf", data / "val/contract-005.pdf")
    with pypdfium2.PdfDocument(train / "contract-004.pdf") as pdf:
        pdf.new_page(200, 200)
        pdf.save(data / "test/contract-006.pdf")
    out = check(data, status=2)
    for finding in (
        r"Error: Labels without a file \(1\).* row 4: there is no document 'contract-003.pdf'",
        r"Files without a label \(1\).*stray\\u001b\[2J.pdf",
        r"Unreadable files \(1\).*contract-002.pdf: The file is not a PDF",
        r"blank pages \(1\).*contract-006.pdf: page (\d) of \1",
        r"Copies of one file are in both train and val",
        r"same text in two splits \(1\).*contract-006.pdf \(test\) and .*contract-004.pdf",
        r"hold none of their values.*contract-005.pdf",
    ):
        assert re.search(finding, out), finding


def no_value_is_in_the_text(data):
    def replace_all(rows):
        for row in rows:
            row.update({name: "qqq" for name in row if name != "file"})

    edit_labels(data, replace_all)


def every_cell_has_a_value_too_many(data):
    def add_one(rows):
        for row in rows:
            both = json.dumps([row["party_a"], "qqq"])
            row.update({name: both for name in row if name != "file"})

    edit_labels(data, add_one)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: (data / "train/labels.csv").unlink(), "has no label table"),
        (lambda data: (data / "val/contract-005.pdf").write_text("junk"), "No val document"),
        (lambda data: [path.write_text("") for path in data.glob("train/*.pdf")], "No train doc"),
        (no_value_is_in_the_text, "No training document holds"),
        (every_cell_has_a_value_too_many, "No training document holds"),
    ],
)
def test_it_fails_where_fit_does(check, docgraph, data, tmp_path, spoil, cause):
    spoil(data)
    assert cause in check(data, status=2)
    options = ["--data.root", data, "--run_dir", tmp_path / "run"]
    docgraph("fit", "--config", "kie.yaml", *options, status=2)


def test_warnings_and_refusals_about_fields_are_findings(check, few_contracts):
    assert "labels are no date" in check(few_contracts, "--data.fields={party_a: {type: date}}")
    out = check(few_contracts, "--data.fields={nobody: {type: date}}", status=2)
    assert "Error: data.fields names nobody" in out


def test_long_lists_say_what_they_leave_out(check, data):
    for number in range(12):
        (data / f"train/extra-{number:02}.pdf").touch()
    assert "extra-09.pdf and 2 more; --all lists them" in check(data)
    assert "extra-11.pdf" in check(data, "--all")


def test_classes_are_counted(check, pages, tmp_path):
    out = check(pages, config="classify.yaml")
    assert "Class train val test form 4 1 1 invoice 4 1 1" in out
    data = shutil.copytree(pages, tmp_path / "pages")
    for number, path in enumerate(data.glob("train/memo/*")):
        path.write_text(f"junk {number}")
    out = check(data, config="classify.yaml", status=2)
    assert re.search(r"Error: Classes with no readable training file \(1\).*: memo", out)


def test_a_classifiers_page_in_another_script_is_named(check, pages, tmp_path):
    data = shutil.copytree(pages, tmp_path / "pages")
    printed(FOREIGN["russian"]).save(data / "train/memo/russian.png")
    out = check(data, "--data.reader.ocr.enlarge_to=0", config="classify.yaml")
    assert re.search(r"set data.reader.language to its own: \S*russian.png", out)


def test_it_imports_no_torch_unless_there_are_training_settings_to_judge(docgraph, few_contracts):
    line = ["check", "-c", "kie.yaml", "--data.root", few_contracts, "--data.batch_size=2", "--all"]
    command = [sys.executable, "-X", "importtime", "-m", "docgraph", *line]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "party_a" in done.stdout and "docgraph.datasets.checks" in done.stderr
    assert "torch" not in done.stderr and "lightning" not in done.stderr
    assert "colour" in docgraph(*line, "--model.colour=red", status=2).err
    assert "colour" in docgraph(*line, "--data.colour=red", status=2).err


def test_it_takes_every_option_of_fit(check, few_contracts, tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "seed_everything: 3\ndata: {fields: {party_a: {type: date}}}"
    )
    options = [
        "-c",
        tmp_path / "mine.yaml",
        "--run_dir=run",
        "--wandb.mode=disabled",
        "--password=1",
    ]
    assert "party_a date" in check(few_contracts, *options, "--data.reader.ocr=Tesseract")
