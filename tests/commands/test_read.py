import json
import subprocess
import sys

import pytest

from tests.reading.making import LINES, scan, write_pdf


def test_read_prints_each_pages_text_and_imports_no_torch(tmp_path):
    def two_columns(canvas):
        canvas.drawString(40, 250, "Total")
        canvas.drawString(300, 250, "9.00")
        canvas.drawString(40, 230, "Cash 10.00")

    write_pdf(tmp_path / "a.pdf", [two_columns, ["Thanks"]])
    (tmp_path / "b.pdf").touch()
    command = [sys.executable, "-X", "importtime", "-m", "docgraph", "read", str(tmp_path)]
    done = subprocess.run(command, capture_output=True, text=True)
    good, bad = map(json.loads, done.stdout.splitlines())
    assert good == {
        "file": str(tmp_path / "a.pdf"),
        "pages": [
            {"number": 1, "origin": "text layer", "text": "Total 9.00\nCash 10.00"},
            {"number": 2, "origin": "text layer", "text": "Thanks"},
        ],
    }
    assert (bad["error"], bad["review"], done.returncode) == ("The file is empty.", True, 1)
    assert "docgraph.reading.pool" in done.stderr
    assert "torch" not in done.stderr


def test_read_takes_the_readers_settings(docgraph, tmp_path):
    path = write_pdf(tmp_path / "a.pdf")
    settings = ["--ocr=Tesseract", "--language=en", "--text_layer=false", "--dpi=150"]
    [page] = docgraph("read", path, *settings).records[0]["pages"]
    assert (page["origin"], page["text"].splitlines()) == ("ocr", LINES)


@pytest.mark.parametrize(
    ("option", "named"), [("--ocr=abacus", "tesseract"), ("--dpi=x", "--dpi"), ("--dpi=0", "dpi")]
)
def test_a_wrong_setting_is_named(docgraph, tmp_path, option, named):
    scan().save(tmp_path / "a.png")
    assert named in docgraph("read", tmp_path, option, status=2).err
